import { join } from 'node:path';
import type { Environment } from '../../resources/environment';
import { readJsonOrSkip, writeJson } from '../../system/files';
import { sha256 } from '../../system/hash';
import type { WorkWarning } from '../model/attempt';
import type { Run } from '../model/run';
import { findBranch } from '../store/run-files';
import { landedWarnings } from './report';
import { type JobView, runView } from './run-view';

const MAX_REMEMBERED = 2000;

/** Notes that the user has been shown a job's warnings together with its diff. */
export function markWarningsSeen(state: string, job: JobView, warnings = job.warnings): void {
  if (warnings.length === 0) return;
  const keys = new Set([...readSeen(state), ...warnings.map((each) => keyOf(job, each))]);
  writeJson(pathOf(state), [...keys].slice(-MAX_REMEMBERED));
}

/** The warnings on a run's branch, from every run that added to it, that the user has not looked at. */
export function unseenWarnings(
  run: Run,
  environment: Environment,
): ReturnType<typeof landedWarnings> {
  const seen = new Set(readSeen(environment.state));
  return (findBranch(environment.state, run)?.runs ?? [])
    .flatMap((each) => landedWarnings(runView(each, environment.sibling(each.env))))
    .filter(({ job, warning }) => !warning.accepted && !seen.has(keyOf(job, warning)));
}

function keyOf({ todo }: JobView, warning: WorkWarning): string {
  return sha256(JSON.stringify([todo, warning])).slice(0, 16);
}

function readSeen(state: string): string[] {
  return readJsonOrSkip<string[]>(pathOf(state)) ?? [];
}

function pathOf(state: string): string {
  return join(state, 'runs', 'seen-warnings.json');
}
