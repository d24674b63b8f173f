import { open } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { readText, writeText } from '../../system/files';
import { gitFailure, type GitResult, tryGit } from '../../system/git';
import { type LandOptions, type Proposal, refused, type Refused } from '../fork';
import { type BranchTip, branchTip } from '../git/branch-tip';
import { type Checkout, gitDirsOf } from '../git/checkout';
import { commitOf, isAncestor } from '../git/history';
import type { Obstacle } from '../git/obstacle';
import { commit, differences, mergeCommits, SUBMODULE, withoutRecord } from '../git/trees';
import { copyToRepository, withoutStorage, withStorage } from '../storage/objects';
import type { Worktrees } from '../worktrees/worktrees';
import {
  assertClear,
  type Destination,
  type DestinationResult,
  type LandingCallbacks,
  MOVED,
  type Rewritten,
  type TargetState,
} from './destination';
import type { DraftCommit } from './hooks';
import { refusedBy, UserCommit } from './user-commit';

/** Where git notes the branch that a rebase or a bisect will return to. */
const RETURNS = ['rebase-merge/head-name', 'rebase-apply/head-name', 'BISECT_START'];

/** Lands work as one commit on a branch, and touches no checkout. */
export class BranchDestination implements Destination {
  private readonly branch: string;
  private readonly ref: string;
  private readonly merge: string | undefined;

  /** With `followed`, a checkout of the branch is no obstacle, and is moved along with it. */
  constructor(
    private readonly worktrees: Worktrees,
    private readonly checkout: Checkout,
    { branch, merge }: { readonly branch: string; readonly merge?: string },
    private readonly followed = false,
  ) {
    [this.branch, this.ref, this.merge] = [branch, `refs/heads/${branch}`, merge];
  }

  async obstacle(): Promise<Obstacle | null> {
    const { branch } = this;
    const { commit, folder: checkedOut } = await this.tip();
    if (!commit) {
      const last = readText(this.lastTip) ?? 'HEAD';
      // `git gc` may have taken its commits since.
      if (!(await commitOf(withoutStorage(this.checkout), last))) {
        await copyToRepository(withStorage(this.checkout), last, ['HEAD']);
      }
      return `The branch ${branch} is gone. To go on, run: git branch ${branch} ${last}`;
    }
    const folder = (!this.followed && checkedOut) || this.returningFolder();
    if (!folder) return null;
    return `The branch ${branch} is in use in ${folder}. Switch to another there to go on.`;
  }

  async read(): Promise<TargetState> {
    const { commit, tree } = await this.tip();
    if (!commit) await assertClear(this);
    if (readText(this.lastTip) !== commit) writeText(this.lastTip, commit);
    const merged = this.merge && (await mergeCommits(this.checkout, [commit, this.merge]));
    return {
      tree,
      ...(merged && { ...merged, merges: this.merge }),
      position: commit,
      history: commit,
    };
  }

  forFork(tree: string): Promise<string> {
    return withoutRecord(this.checkout, tree);
  }

  async land(
    proposal: Proposal,
    callbacks: LandingCallbacks,
    options: LandOptions,
  ): Promise<DestinationResult> {
    const { onto: before, merged: after, changes } = proposal;
    const { commit: parent } = await this.tip();
    if (parent !== proposal.position) return MOVED;
    const stopped = (await callbacks.veto()) ?? (await this.submoduleEdit(proposal));
    if (stopped) return stopped;
    const made = await this.commit(parent, proposal, options);
    if (made !== null && typeof made !== 'string') return made;
    // The hooks may have taken minutes.
    const vetoed = made && (await callbacks.veto());
    if (vetoed) return vetoed;
    const landed = { commit: made, before, after, changes };
    await callbacks.begin(landed);
    options.signal?.throwIfAborted();
    return (made && (await this.advance(parent, made, callbacks))) || { status: 'landed', landed };
  }

  /** The commit that the branch is to move to, or `null` if the work changes nothing. */
  private async commit(
    parent: string,
    { onto, merged: tree }: Proposal,
    { message, signal }: LandOptions,
  ): Promise<string | Refused | Rewritten | null> {
    const { worktrees, checkout, branch, merge } = this;
    const make = (parents?: DraftCommit['merge']): Promise<string | Refused | Rewritten> =>
      new UserCommit(worktrees, checkout, { branch, parent, tree, merge: parents }, signal).make(
        message,
      );
    if (merge === undefined || (await isAncestor(checkout, merge, parent)))
      return onto === tree ? null : make();
    if (onto === tree && (await isAncestor(checkout, parent, merge))) return merge;
    const automatic = await commit(checkout, onto, 'The merge as git made it', parent, merge);
    return make({ commit: merge, automatic });
  }

  /** Gives what kept the branch from moving, if anything did. */
  private async advance(
    from: string,
    to: string,
    { receipt }: LandingCallbacks,
  ): Promise<DestinationResult | null> {
    await assertClear(this);
    const now = await this.tip();
    if (now.commit !== from) return MOVED;
    await copyToRepository(this.checkout, to, [from, this.merge ?? from]);
    if (this.followed && now.folder) {
      const args = ['merge', '--ff-only', '--no-autostash', '--no-overwrite-ignore', to];
      const merged = await tryGit({ top: now.folder }, args);
      return merged.code === 0 ? null : refusedBy(merged);
    }
    const swapped = await this.swap(from, to, receipt);
    if (swapped.code === 0) {
      writeText(this.lastTip, to);
      return null;
    }
    if ((await this.tip()).commit !== from) return MOVED;
    throw gitFailure('update-ref', swapped);
  }

  /** Git itself writes the receipt, and only once it has moved the branch. */
  private async swap(from: string, to: string, receipt: string | undefined): Promise<GitResult> {
    const file = receipt === undefined ? undefined : await open(receipt, 'a');
    try {
      const input = `update ${this.ref} ${to} ${from}\ncommit\n`;
      const args = ['update-ref', '-m', 'vis: land', '--stdin'];
      return await tryGit(withoutStorage(this.checkout), args, { input, stdout: file?.fd });
    } finally {
      await file?.close();
    }
  }

  /** An edited submodule counts as plain files, which would take its place on the branch. */
  private async submoduleEdit({ onto, merged, changes }: Proposal): Promise<Refused | null> {
    if (changes.some(({ path }) => path.endsWith('.gitmodules'))) return null;
    const edited = (await differences(this.checkout, onto, merged)).find(
      ({ before, after }) => before?.mode === SUBMODULE && after?.mode !== SUBMODULE,
    );
    if (!edited) return null;
    const output = `${edited.path} is a submodule, and changes in it cannot land on a branch of this repository. Take them back, or land the work in the files.`;
    return refused('other', output);
  }

  private tip(): Promise<BranchTip> {
    return branchTip(this.checkout, this.branch);
  }

  /** A checkout that has left the branch only for a rebase or a bisect. */
  private returningFolder(): string | undefined {
    const names = [this.ref, this.branch];
    const gitDir = gitDirsOf(this.checkout).find((each) =>
      RETURNS.some((file) => names.includes(readText(join(each, file))?.trim() ?? '')),
    );
    return gitDir && dirname(readText(join(gitDir, 'gitdir'))?.trim() ?? gitDir);
  }

  /** Git forgets where a branch stood when it deletes it. */
  private get lastTip(): string {
    const { scratch } = this.worktrees.files(this.checkout);
    return join(scratch, 'tips', encodeURIComponent(this.branch.slice(-60)));
  }
}
