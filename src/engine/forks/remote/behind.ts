import { Refusal } from '../../system/errors';
import { askGit, tryGit } from '../../system/git';
import type { Checkout } from '../git/checkout';
import { commitOf, isAncestor } from '../git/history';
import { preserve, withoutStorage } from '../storage/objects';
import {
  type BranchNames,
  defaultBranchOf,
  fetchBranch,
  type NetworkAccess,
  pushTargetOf,
  type RemoteBranch,
  trackingRef,
  upstreamOf,
} from './remotes';

// What a branch lacks: the newer commits of its base, and those that others have pushed to it.

/** A commit to merge into a branch. */
export interface MergeSource {
  readonly commit: string;
  /** As `main` or `origin/main`. */
  readonly name: string;
  readonly isRemote: boolean;
}

export async function remoteSource(
  checkout: Checkout,
  branch: RemoteBranch | undefined,
): Promise<MergeSource | undefined> {
  const commit = branch && (await commitOf(checkout, trackingRef(branch)));
  return commit ? { commit, name: `${branch.remote}/${branch.name}`, isRemote: true } : undefined;
}

export async function localSource(
  checkout: Checkout,
  branch: string | null,
): Promise<MergeSource | undefined> {
  const commit = branch && (await commitOf(checkout, `refs/heads/${branch}`));
  return commit ? { commit, name: branch, isRemote: false } : undefined;
}

/** The branch's counterparts on the remotes, as they were last fetched. */
export interface Counterparts {
  readonly target: RemoteBranch | undefined;
  /** The branch itself, if it has been pushed. */
  readonly pushed: MergeSource | undefined;
  readonly base: RemoteBranch | undefined;
}

export async function counterpartsOf(
  checkout: Checkout,
  branch: BranchNames,
): Promise<Counterparts> {
  const target = await pushTargetOf(checkout, branch);
  const pushed = await remoteSource(checkout, target);
  const upstream =
    branch.base === null ? undefined : await upstreamOf(checkout, branch.base, target?.remote);
  const base = upstream ?? (target && pushed && (await defaultBranchOf(checkout, target.remote)));
  const { pullRequestBase: name } = branch;
  const remote = base?.remote ?? target?.remote;
  return { target, pushed, base: name && remote ? { remote, name } : base };
}

/**
 * What the branch is measured against. Once it is pushed, that is the remote's base, as the user's
 * unpushed commits must not get into it. Before that, it is the user's own, unless that is merely older.
 */
export async function baseSource(
  checkout: Checkout,
  branch: BranchNames,
  { pushed, base }: Counterparts,
): Promise<MergeSource | undefined> {
  const [local, remote] = await Promise.all([
    localSource(checkout, branch.base),
    remoteSource(checkout, base),
  ]);
  if (!local || !remote) return local ?? remote;
  if (pushed) return remote;
  const isOlder =
    local.commit !== remote.commit && (await isAncestor(checkout, local.commit, remote.commit));
  return isOlder ? remote : local;
}

/**
 * Fetches the branch, and gives what others have pushed to it, if they have. A caller that is about
 * to push can give `mayFail`: the push then says why the remote cannot be reached.
 */
export async function fetchIncoming(
  checkout: Checkout,
  target: RemoteBranch,
  { mayFail = false, ...access }: NetworkAccess & { readonly mayFail?: boolean },
): Promise<MergeSource | undefined> {
  await fetchBranch(checkout, target, 'push', access).catch((error: unknown) => {
    if (!mayFail) throw error;
  });
  const pushed = await remoteSource(checkout, target);
  if (!pushed) return undefined;
  const ref = `refs/heads/${target.name}`;
  // By the reflog, this is the last commit of ours that the remote ever had.
  const shared = await askGit(checkout, ['merge-base', '--fork-point', trackingRef(target), ref]);
  if (shared && !(await isAncestor(checkout, shared, pushed.commit))) {
    await followRewrite(checkout, target.name, shared, pushed);
    // The branch has this commit now, so its job only runs the check.
    return pushed;
  }
  if (await isAncestor(checkout, pushed.commit, ref)) return undefined;
  if (!(await wasTipOf(checkout, target.name, pushed.commit))) return pushed;
  throw new Refusal(
    `You have rewritten ${target.name} since it was pushed, and Vis never pushes by force.`,
    {
      hint: 'To push it',
      command: `git push --force-with-lease ${target.remote} ${target.name}`,
    },
  );
}

/** Whether the local branch has ever stood at `commit`. */
export async function wasTipOf(
  checkout: Checkout,
  branch: string,
  commit: string,
): Promise<boolean> {
  const tips = await askGit(checkout, ['rev-list', '--walk-reflogs', `refs/heads/${branch}`]);
  return tips?.split('\n').includes(commit) ?? false;
}

/** A merge, or a push, would bring back what the rebase or the force-push took out. */
async function followRewrite(
  checkout: Checkout,
  branch: string,
  shared: string,
  { commit, name }: MergeSource,
): Promise<void> {
  if ((await commitOf(checkout, `refs/heads/${branch}`)) === shared) {
    await preserve(checkout, [shared]);
    const args = ['branch', '--force', '--no-track', '--', branch, commit];
    if ((await tryGit(withoutStorage(checkout), args)).code === 0) return;
  }
  throw new Refusal(`Someone has rewritten ${name}, and Vis cannot move ${branch} there safely.`, {
    hint: 'To put its newer commits on top',
    command: `git rebase --onto ${name} ${shared.slice(0, 12)} ${branch}`,
  });
}
