import { allLandings, type Job, type LandedChange, type PullRequestResult, type Run } from './run';

/** What the user reviews and merges, however many runs added to it. */
export interface Branch {
  readonly name: string;
  /** The branch that it started from. */
  readonly base: string | null;
  /** Oldest first. */
  readonly runs: readonly Run[];
  readonly jobs: readonly Job[];
  /** The changes that stand on it, oldest first. */
  readonly landings: readonly LandedChange[];
  readonly pullRequest: PullRequestResult | null;
}

/** The branch of `run` as that run left it, with the work of the `runs` that it went on from. */
export function branchOf(run: Run, runs: Iterable<Run>): Branch | null {
  if (run.target.to !== 'branch') return null;
  const name = run.target.branch;
  const own = [...runs]
    .filter(({ target, id }) => target.to === 'branch' && target.branch === name && id < run.id)
    .sort((a, b) => a.started - b.started)
    .concat(run);
  const jobs = own.flatMap((each) => each.jobs);
  return {
    name,
    base: run.from,
    runs: own,
    jobs,
    landings: allLandings(jobs),
    pullRequest: own.findLast(({ pullRequest }) => pullRequest !== null)?.pullRequest ?? null,
  };
}
