import { existsSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { stemOf } from '../../record/resource';
import { readText, writeText } from '../../system/files';
import { claimsFolder, filesIn } from '../../workflow/run-claims';
import { type Branch, branchOf } from '../model/branch';
import { claimsOf } from '../model/claims';
import type { RunEvent } from '../model/events';
import type { Job } from '../model/job';
import { reduce } from '../model/reduce';
import type { Run } from '../model/run';
import { appendToRunLog, DamagedLog, readRunLog, writeRunLog } from './run-log';

export function activeRunsFolder(state: string): string {
  return join(state, 'runs', 'active');
}

export function activeRunFiles(state: string): string[] {
  return filesIn(activeRunsFolder(state), '.jsonl');
}

/** Oldest first. Those that cannot be read are left out, and `damagedRuns` names them. */
export function activeRuns(state: string): Run[] {
  return activeRunFiles(state)
    .map(readRunLog)
    .filter((run): run is Run => run !== undefined && !(run instanceof DamagedLog));
}

export function damagedRuns(state: string): DamagedLog[] {
  return activeRunFiles(state)
    .map(readRunLog)
    .filter((each) => each instanceof DamagedLog);
}

/** Every run of the workspace, the newest first. Each is read only when it is reached. */
export function* allRuns(state: string): Generator<Run> {
  const active = activeRuns(state).reverse();
  yield* active;
  for (const path of filesIn(join(state, 'runs', 'ended'), '.jsonl').reverse()) {
    const run = readRunLog(path);
    if (run && !(run instanceof DamagedLog) && !active.some(({ id }) => id === run.id)) yield run;
  }
}

export function findRun(state: string, test: (run: Run) => boolean): Run | undefined {
  for (const run of allRuns(state)) if (test(run)) return run;
  return undefined;
}

/** `null` for a run that lands in the user's files. */
export function findBranch(state: string, run: Run): Branch | null {
  return branchOf(run, allRuns(state));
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

/** Stores a whole run: a new one, a migrated one, or one that has just ended. */
export function saveRun(state: string, run: Run): void {
  writeRunLog(logOf(state, run), run);
  if (run.ended === null) return writeClaims(state, run);
  rmSync(logOf(state, { ...run, ended: null }), { force: true });
  dropStaleClaims(state);
}

/** Stores one change to a run, and gives the run after it. Only the engine's owner may call it. */
export function saveEvents(state: string, run: Run, events: readonly RunEvent[]): Run {
  if (run.ended === null && events.some(({ type }) => type === 'Ended')) {
    const ended = events.reduce(reduce, run);
    saveRun(state, ended);
    return ended;
  }
  return appendToRunLog(logOf(state, run), events);
}

export function writeClaims(state: string, run: Run): void {
  const path = join(claimsFolder(state), `${run.id}.json`);
  const text = JSON.stringify(claimsOf(run));
  if (readText(path) !== text) writeText(path, text, { durable: true });
}

/** Frees the to-dos of runs that have ended, or whose log the user has deleted. */
export function dropStaleClaims(state: string): void {
  for (const path of filesIn(claimsFolder(state), '.json')) {
    const id = basename(path, '.json');
    if (!existsSync(logOf(state, { id, ended: null }))) rmSync(path, { force: true });
  }
}

/** The whole output of a job's last check, or with no job that of the run's preflight. */
export function checkLogOf(
  state: string,
  run: Pick<Run, 'id'>,
  job?: Pick<Job, 'todo' | 'attempts'>,
  attempt = job?.attempts.at(-1),
): string {
  const name = attempt?.rival ? attempt.fork : job ? stemOf(job.todo) : 'preflight';
  return join(state, 'runs', 'logs', run.id, `${name}.log`);
}

function logOf(state: string, { id, ended }: Pick<Run, 'id' | 'ended'>): string {
  return join(state, 'runs', ended === null ? 'active' : 'ended', `${id}.jsonl`);
}
