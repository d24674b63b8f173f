import type { Forks } from '../forks/forks';
import { branchOf, landingsOf, type Run } from '../runs/view';
import type { RUN_OFFERS } from './labels';

/** How a run's branch stands to the one that is checked out. `empty` is also for a run with none. */
export type BranchState = 'empty' | 'unmerged' | 'checked-out' | 'merged' | 'deleted';

export type RunOffer = keyof typeof RUN_OFFERS;

/**
 * By what git has now, since the user may have merged, squashed or deleted the branch by hand. It
 * also holds the work of those `runs` that this one went on from.
 */
export async function branchState(
  run: Run,
  runs: Iterable<Run>,
  forks: Forks,
): Promise<BranchState> {
  const { name = '', landings = [] } = branchOf(run, runs) ?? {};
  const [first, last] = [landings[0], landings.at(-1)];
  if (!first || !last?.commit) return 'empty';
  if ((await forks.currentBranch()) === name) return 'checked-out';
  if (await forks.contains(null, last.commit)) return 'merged';
  const isSquashed =
    (await forks.presenceOf(last)) === 'in' && (await forks.presenceOf(first)) !== 'out';
  if (isSquashed) return 'merged';
  return (await forks.contains(name, `refs/heads/${name}`)) ? 'unmerged' : 'deleted';
}

/** What can be done with a run's work. Each would be refused where it is left out. */
export function offersFor(
  { jobs, ended, pullRequest }: Run,
  standing: BranchState,
  hasRemote: boolean,
): RunOffer[] {
  const isOpened = pullRequest !== null && 'url' in pullRequest;
  const canPush = hasRemote && (standing === 'unmerged' || standing === 'checked-out');
  const offers: (RunOffer | false)[] = [
    jobs.some((job) => landingsOf(job).length > 0) && 'review',
    ended !== null && standing === 'unmerged' && 'merge',
    isOpened ? 'show-pull-request' : ended !== null && canPush && 'open-pull-request',
  ];
  return offers.filter((offer) => offer !== false);
}
