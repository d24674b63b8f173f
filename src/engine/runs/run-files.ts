import { rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { stemOf } from '../record/resource';
import { readJsonCached, writeJson, writeText } from '../system/files';
import { activeRunsFolder, jsonFilesIn } from '../workflow/run-claims';
import type { Job, Run } from './run';

/** Oldest first. */
export function activeRuns(state: string): Run[] {
  return runsIn(activeRunsFolder(state));
}

/** Every run of the workspace, the newest first. Each is read only when it is reached. */
export function* allRuns(state: string): Generator<Run> {
  const active = activeRuns(state).reverse();
  yield* active;
  for (const path of jsonFilesIn(endedFolder(state)).reverse()) {
    const run = readJsonCached<Run>(path);
    if (run && !active.some(({ id }) => id === run.id)) yield run;
  }
}

export function findRun(state: string, test: (run: Run) => boolean): Run | undefined {
  for (const run of allRuns(state)) if (test(run)) return run;
  return undefined;
}

/** The latest job of a to-do that passes `test`. */
export function findJob(
  state: string,
  env: string,
  todo: string,
  test: (job: Job) => boolean = () => true,
): { run: Run; job: Job } | undefined {
  for (const run of allRuns(state)) {
    const job = run.env === env && run.jobs.find((each) => each.todo === todo && test(each));
    if (job) return { run, job };
  }
  return undefined;
}

export function writeRun(state: string, run: Run): void {
  const active = join(activeRunsFolder(state), `${run.id}.json`);
  if (run.ended === null) return writeText(active, JSON.stringify(run));
  writeJson(join(endedFolder(state), `${run.id}.json`), run);
  rmSync(active, { force: true });
}

/** The whole output of a job's last check. */
export function checkLogOf(
  state: string,
  run: Pick<Run, 'id'>,
  { todo }: Pick<Job, 'todo'>,
): string {
  return join(state, 'runs', 'logs', run.id, `${stemOf(todo)}.log`);
}

function endedFolder(state: string): string {
  return join(dirname(activeRunsFolder(state)), 'ended');
}

function runsIn(folder: string): Run[] {
  return jsonFilesIn(folder).flatMap((path) => readJsonCached<Run>(path) ?? []);
}
