import { BranchDestination } from './branch-destination';
import type { Checkout } from '../git/checkout';
import type { Destination } from './destination';
import { FilesDestination } from './files-destination';
import type { Target } from '../fork';
import type { Worktrees } from '../worktrees/worktrees';

/** `followed` moves a checkout of the branch along, for a change that the user is asking for now. */
export function destinationOf(
  worktrees: Worktrees,
  checkout: Checkout,
  target: Target | undefined,
  { followed = false } = {},
): Destination {
  return target?.to === 'branch'
    ? new BranchDestination(worktrees, checkout, target, followed)
    : new FilesDestination(worktrees.files(checkout), target?.branch);
}
