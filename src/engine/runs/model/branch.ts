import type { BranchNames } from '../../forks/remote/remotes';
import { allLandings, type Job, type LandedChange } from './job';
import type { PullRequestResult, Run } from './run';

/** What the user reviews and merges, however many runs added to it. */
export interface Branch {
  /** That of its first run. A later branch may have the same name. */
  readonly id: string;
  readonly name: string;
  /** The branch that it started from. */
  readonly base: string | null;
  /** Oldest first. */
  readonly runs: readonly Run[];
  readonly first: Run;
  readonly last: Run;
  readonly jobs: readonly Job[];
  /** The changes that stand on it, oldest first. */
  readonly landings: readonly LandedChange[];
  /** Any of its jobs has made a commit, even one that has been reverted since. */
  readonly hasCommits: boolean;
  /** The address of its pull request. */
  readonly url: string | null;
  /** What came of the last try to push it. */
  readonly published: PullRequestResult | null;
}

/** Every branch that these runs have made, the newest first. */
export function branchesOf(runs: Iterable<Run>): Branch[] {
  const chains: [Run, ...Run[]][] = [];
  const latest = new Map<string, Run[]>();
  for (const run of [...runs].sort((a, b) => a.started - b.started)) {
    if (run.target.to !== 'branch') continue;
    const chain = run.continues ? latest.get(run.target.branch) : undefined;
    if (chain) chain.push(run);
    else {
      const started: [Run] = [run];
      chains.push(started);
      latest.set(run.target.branch, started);
    }
  }
  return chains.map(branchFrom).reverse();
}

/**
 * The branch that `run` adds to. `runs` come as `allRuns` gives them, and are read no further back
 * than the branch's start. `run` counts in place of its version among them.
 */
export function branchOf(run: Run, runs: Iterable<Run>): Branch | null {
  if (run.target.to !== 'branch') return null;
  const own = [run];
  let began = run.continues ? -Infinity : run.started;
  for (const other of runs) {
    if (other.ended !== null && other.started < began) break;
    if (other.id === run.id || other.target.branch !== run.target.branch) continue;
    own.push(other);
    if (!other.continues && other.started < run.started) began = Math.max(began, other.started);
  }
  return branchesOf(own).find((each) => each.runs.includes(run)) ?? null;
}

/** The name of a run's branch, and that of its base. */
export function branchNamesOf({ target, from }: Pick<Run, 'target' | 'from'>): BranchNames {
  return { name: target.branch ?? '', base: from };
}

/** The run on it that has not ended, if there is one. */
export function runUnderWayOn({ runs }: Branch): Run | undefined {
  return runs.findLast(({ ended }) => ended === null);
}

/** The last run that the user started for to-dos of their own. Its options hold for the branch. */
export function leadingRunOf({ runs, first }: Branch): Run {
  return runs.findLast(({ purpose }) => purpose === undefined) ?? first;
}

function branchFrom(runs: [Run, ...Run[]]): Branch {
  const [first] = runs;
  const jobs = runs.flatMap((run) => run.jobs);
  const results = runs.flatMap(({ pullRequest }) => pullRequest ?? []);
  return {
    id: first.id,
    name: first.target.branch ?? '',
    base: first.from,
    runs,
    first,
    last: runs.at(-1) ?? first,
    jobs,
    landings: allLandings(jobs),
    hasCommits: jobs.some(({ landed }) => landed?.commit),
    url: results.findLast((result) => 'url' in result)?.url ?? null,
    published: results.at(-1) ?? null,
  };
}
