import { branchActions, type BranchStatus } from '../branches/wording';
import type { RunView } from '../runs/view';
import type { RUN_OFFERS } from './labels';

export type RunOffer = keyof typeof RUN_OFFERS;

/** What can be done with a run's work, the likeliest first. Each would be refused where it is left out. */
export function offersFor({ jobs }: RunView, branch: BranchStatus | null): RunOffer[] {
  const hasDiff = jobs.some(({ stage, landed }) => stage === 'landed' && !!landed?.count);
  const review: RunOffer[] = hasDiff ? ['review'] : [];
  if (!branch) return review;
  const actions: RunOffer[] = branchActions(branch).flatMap((action) =>
    action === 'pr' ? pullRequestOffers(branch) : action,
  );
  const show: RunOffer[] = branch.url === null ? [] : ['show-pull-request'];
  const stop: RunOffer[] = branch.isWatched ? ['unwatch'] : [];
  const urgent = actions.splice(0, actions[0] === 'sync' ? 1 : 0);
  if (actions.length > 0) actions.splice(-1, 0, 'try');
  return [...urgent, ...show, ...review, ...stop, ...actions];
}

function pullRequestOffers({ url, isClosed, push, isWatched }: BranchStatus): RunOffer[] {
  if (url === null || isClosed) return ['open-pull-request'];
  return [
    ...(push === 'done' ? [] : (['push'] as const)),
    ...(isWatched ? [] : (['watch'] as const)),
  ];
}
