import type { Forks } from '../forks/forks';
import { deleteBranch } from '../forks/git/branches';
import { localSource } from '../forks/remote/behind';
import { someOf } from '../inspection/finding';
import type { Environment } from '../resources/environment';
import { Refusal } from '../system/errors';
import { counted } from '../system/text';
import { branchStatuses } from './status';
import type { BranchStatus } from './wording';

const NAMED_FILES = 10;

export type MergeOutcome =
  | { readonly status: 'merged'; readonly into: string; readonly note: string }
  /** Nothing was merged. `remedy` gets past the cause. */
  | {
      readonly status: 'blocked';
      readonly reason: string;
      readonly remedy: 'sync' | 'sync-local' | 'stash';
    };

/** Refuses a branch that has nothing to merge, push or discard, or that a run is still adding to. */
export function assertIdle({ name, standing, isRunning }: BranchStatus): void {
  if (isRunning) throw new Refusal(`A run is under way on ${name}. Let it end, or stop it.`);
  const reasons = {
    merged: `${name} has been merged already.`,
    deleted: `The branch ${name} has been deleted.`,
    empty: `Nothing has landed on ${name}.`,
  };
  if (standing !== 'unmerged') throw new Refusal(reasons[standing]);
}

/** The branch that a merge would go into. It is the base, unless that is gone. */
export async function mergeTargetOf({ name, base }: BranchStatus, forks: Forks): Promise<string> {
  const current = await forks.currentBranch();
  const into = (await localSource(await forks.repository(), base))?.name ?? current;
  if (into !== null && into === current && into !== name) return into;
  const wanted = into === name ? null : into;
  const reason = `${name} belongs in ${wanted ?? 'another branch'}, and you are on ${current ?? 'no branch'}.`;
  throw new Refusal(reason, {
    hint: 'Switch to it first',
    command: `git switch ${wanted ?? 'BRANCH'}`,
  });
}

/** Merges the branch in the user's checkout, and deletes it. `stash` first sets aside the edits that are in the way. */
export async function mergeIntoBase(
  branch: BranchStatus,
  forks: Forks,
  { stash = false } = {},
): Promise<MergeOutcome> {
  const { name, incoming, against, conflicts, behind } = branch;
  assertIdle(branch);
  const into = await mergeTargetOf(branch, forks);
  if (incoming > 0) {
    const reason = `Others have pushed ${counted(incoming, 'commit')} to ${name}.`;
    return { status: 'blocked', reason, remedy: 'sync' };
  }
  const result = await forks.mergeBranch(name, { stash });
  switch (result.status) {
    case 'refused':
      throw new Refusal(`Git refused the merge, so nothing has changed:\n${result.output}`);
    case 'conflict': {
      const reason = `${name} conflicts with ${into} in ${someOf(result.conflicts, NAMED_FILES)}.`;
      const isLocalOnly = against !== into && conflicts.length === 0;
      return { status: 'blocked', reason, remedy: isLocalOnly ? 'sync-local' : 'sync' };
    }
    case 'in-the-way': {
      const reason = `Your uncommitted changes to ${someOf(result.paths, NAMED_FILES)} are in the way.`;
      return { status: 'blocked', reason, remedy: 'stash' };
    }
    case 'merged': {
      const isDeleted = await deleteBranch(await forks.repository(), name);
      const notes = [
        !isDeleted && `${name} is checked out elsewhere, and was not deleted.`,
        behind > 0 && `${into} had moved on, so the check has not run on this very result.`,
        result.stashed &&
          'Your changes that were in the way are stashed. To get them back: git stash pop',
      ];
      return { status: 'merged', into, note: notes.filter(Boolean).join(' ') };
    }
  }
}

/** Deletes Vis's branches whose base has all their work. One that is checked out stays. */
export async function deleteMergedBranches(environment: Environment, forks: Forks): Promise<void> {
  for (const { name, base, standing, isRunning } of await branchStatuses(environment)) {
    if (standing !== 'merged' || isRunning) continue;
    const checkout = await forks.repository();
    if (await localSource(checkout, base)) await deleteBranch(checkout, name);
  }
}
