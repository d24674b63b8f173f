import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Refusal } from '../../system/errors';
import { readText } from '../../system/files';
import { askGit, git } from '../../system/git';
import { systemProgram } from '../../system/programs';
import type { Checkout } from '../git/checkout';
import { commitOf, readLog, treeOf } from '../git/history';
import { hooksFolder, withStagedCommit } from '../landing/hooks';
import { withoutStorage } from '../storage/objects';
import type { Worktrees } from '../worktrees/worktrees';
import {
  type BranchNames,
  type NetworkAccess,
  pushTargetOf,
  type RemoteBranch,
  remoteGit,
  remotesOf,
  trackingRef,
} from './remotes';

const PUSH_S = 30 * 60;
const DRY_RUN_S = 30;

/** `git hook run` can give a hook its input only from git 2.40 on. An alias runs in git's own shell. */
const RUN_HOOK =
  'alias.vis-pre-push=!f() { test -x "$1" || return 0; echo "$2" | GIT_LFS_SKIP_PUSH=1 "$1" "$3" "$4"; }; f';

/** Refuses where it is not clear which remote is meant. */
export async function requirePushTarget(
  checkout: Checkout,
  branch: BranchNames,
): Promise<RemoteBranch> {
  const target = await pushTargetOf(checkout, branch);
  if (target) return target;
  if ((await remotesOf(checkout)).length === 0)
    throw new Refusal('The repository has no remote to push to.');
  throw new Refusal('The repository has several remotes.', {
    hint: 'Say which one to push to',
    command: 'git config remote.pushDefault NAME',
  });
}

/** Why the user may not push there, or `null`. It sends nothing, and runs no hook. */
export function whyNoPush(
  checkout: Checkout,
  { remote, name }: RemoteBranch,
  access: NetworkAccess,
): Promise<string | null> {
  // With `+`, commits that others have pushed do not count as a lack of rights.
  const refspec = `+refs/heads/${name}:refs/heads/${name}`;
  const args = ['push', '--dry-run', '--no-verify', '--', remote, refspec];
  return remoteGit(checkout, args, DRY_RUN_S, access);
}

/** The commits that no remote has, and that are not the branch's own work by Vis. Each is one line. */
export async function unpushedOwnCommits(
  checkout: Checkout,
  { name, base }: BranchNames,
): Promise<string[]> {
  // The first push to a new remote is meant to publish the history.
  if ((await git(checkout, ['for-each-ref', '--count=1', 'refs/remotes'])) === '') return [];
  const unpushed = (...args: string[]): Promise<string[]> =>
    readLog(checkout, '%h %s', ...args, '--not', '--remotes', '--');
  const ref = `refs/heads/${name}`;
  const start =
    base === null ? undefined : await askGit(checkout, ['merge-base', ref, `refs/heads/${base}`]);
  const byHand = await unpushed('--invert-grep', '--grep=^Vis-Todo: ', ref);
  return [...new Set([...byHand, ...(start ? await unpushed(start) : [])])];
}

/** Pushes the branch, never by force. Its `pre-push` hook judges the branch, and not the user's files. */
export async function pushBranch(
  worktrees: Worktrees,
  checkout: Checkout,
  target: RemoteBranch,
  access: NetworkAccess,
): Promise<void> {
  const { remote, name } = target;
  const ref = `refs/heads/${name}`;
  const tip = await commitOf(checkout, ref);
  if (!tip) throw new Refusal(`There is no branch ${name}.`);
  const pushed = await commitOf(checkout, trackingRef(target));
  const hook = join(await hooksFolder(checkout), 'pre-push');
  const run = async (...args: string[]): Promise<void> => {
    const failure = await remoteGit(checkout, args, PUSH_S, access);
    if (failure !== null) throw new Refusal(`git push failed: ${failure}`);
  };
  if (existsSync(hook) && pushed !== tip) {
    const update = `${ref} ${tip} ${ref} ${pushed ?? '0'.repeat(tip.length)}`;
    const url = await git(checkout, ['remote', 'get-url', '--push', '--', remote]);
    const runHook = [systemProgram('git'), '-c', RUN_HOOK, 'vis-pre-push'] as const;
    const draft = { branch: name, parent: tip, tree: await treeOf(checkout, tip) };
    const { passed, output } = await withStagedCommit(
      worktrees,
      checkout,
      draft,
      access.signal,
      ({ run }) => run([...runHook, hook, update, remote, url]),
    );
    if (!passed) throw new Refusal(`The pre-push hook failed.\n${output}`);
    // The hook ran without the user's credentials, so its upload is made here.
    if (/\bgit[ -]lfs\b/.test(readText(hook) ?? '')) await run('lfs', 'push', remote, ref);
  }
  await run('push', '--no-verify', '--set-upstream', '--', remote, `${ref}:${ref}`);
  // In a clone of a single branch, git makes no such ref by itself.
  if (!(await commitOf(checkout, trackingRef(target))))
    await git(withoutStorage(checkout), ['update-ref', trackingRef(target), tip]);
}
