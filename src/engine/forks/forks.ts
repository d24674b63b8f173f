import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Refusal } from '../system/errors';
import { fileStamp } from '../system/files';
import { askGit, git, gitBytes, tryGit } from '../system/git';
import {
  commitOf,
  isAncestor,
  mergeBranch,
  type MergeResult,
  startBranch,
  type StartedBranch,
} from './git/branches';
import { branchTip } from './git/branch-tip';
import { type Checkout, findCheckout } from './git/checkout';
import { NOTHING_TO_RUN, runCommand } from './commands/command';
import { stampOfBrought } from './dependencies/bring';
import { describeBrought, findBrought } from './dependencies/find';
import { assertClear, type TargetState, unblocked } from './landing/destination';
import { destinationOf } from './landing/choose-destination';
import type {
  CheckOptions,
  CheckResult,
  EarlierLanding,
  FileChange,
  Fork,
  Forkable,
  ForkRequest,
  ForksOptions,
  LandOptions,
  Proposal,
  Refused,
  Span,
  Target,
  UndoResult,
} from './fork';
import { GitFork } from './git-fork';
import { gitStampOf } from './git/git-stamp';
import { ownRepositoryProblems } from './isolation/own-repository';
import { currentBranch, type Obstacle } from './git/obstacle';
import { type LandedSpan, type Presence, presenceIn } from './git/presence';
import { pushBranch } from './remote/push';
import type { NetworkAccess, RemoteBranch } from './remote/remotes';
import { SharedFork } from './shared-fork';
import { migrateRefs } from './storage/migrate-refs';
import { expireSnapshots, withStorage } from './storage/objects';
import { spansByTrailer } from './git/trailers';
import { fileChanges } from './git/trees';
import { missingIn } from './landing/earlier-landings';
import { type CheckWorktree, withCheckWorktree } from './commands/check-worktree';
import { identityOf, tryCommit } from './landing/user-commit';
import { applySpan } from './landing/apply-span';
import { Worktrees } from './worktrees/worktrees';

/** The forks of one workspace. Any number of these, in any processes, may serve the same one. */
export class Forks implements Forkable {
  private readonly worktrees: Worktrees;
  private readonly presences = new Map<string, { head: string; presence: Presence }>();
  /** `undefined` until git has been asked. */
  private checkout: Checkout | null | undefined;

  constructor(private readonly options: ForksOptions) {
    this.worktrees = new Worktrees(options);
  }

  /** Whether forks are worktrees. If not, children share the folder and run one at a time. */
  async isolates(): Promise<boolean> {
    return (await this.findCheckout()) !== null;
  }

  /** Throws the `Refusal` that `create` would, for a workspace that cannot be forked just now. */
  async assertForkable(): Promise<void> {
    const checkout = await this.findCheckout();
    const files = checkout && this.worktrees.files(withStorage(checkout));
    await files?.locked(() => files.snapshot());
  }

  /** What a fork for `target` has to wait for just now. Cheap enough to ask every second. */
  async obstacle(target: Target): Promise<Obstacle | null> {
    const checkout = await this.findCheckout();
    return checkout && destinationOf(this.worktrees, checkout, target).obstacle();
  }

  /** Changes whenever `obstacle` or the target's tip may have. Only its first call starts a process. */
  async gitStamp(target: Target): Promise<string> {
    const checkout = this.checkout === undefined ? await this.findCheckout() : this.checkout;
    return checkout ? gitStampOf(checkout, target) : fileStamp(join(this.options.root, '.git'));
  }

  /** The commit at the tip of a branch, if there is one. */
  async tip(branch: string): Promise<string | null> {
    const checkout = await this.findCheckout();
    return (checkout && (await branchTip(checkout, branch)).commit) || null;
  }

  /** The tree that `checkBase` would check. `null` outside git. May throw `Blocked`. */
  async baseTree(target: Target): Promise<string | null> {
    const checkout = await this.findCheckout();
    return checkout && (await this.readTarget(withStorage(checkout), target)).tree;
  }

  /** Runs the set-up, and `command` if there is one, on the untouched target. May throw `Blocked`. */
  async checkBase(
    target: Target,
    command: string | null,
    options: CheckOptions = {},
  ): Promise<CheckResult> {
    const checkout = await this.findCheckout();
    if (!checkout) {
      if (command === null) return NOTHING_TO_RUN;
      return runCommand(command, this.options.root, await this.options.settings(), options);
    }
    const { tree, history: parent } = await this.readTarget(withStorage(checkout), target);
    const request = { tree, parent, ofBranch: target.to === 'branch', recurring: true };
    return withCheckWorktree(
      this.worktrees,
      withStorage(checkout),
      request,
      options,
      async ({ run }) => (command === null ? NOTHING_TO_RUN : run(command)),
    );
  }

  /** Has `work` use a copy of a tree, with the project's dependencies. Gives the result of a set-up that fails. */
  async withCopy<T>(
    { tree, parent }: { readonly tree: string; readonly parent?: string },
    work: (copy: CheckWorktree) => Promise<T>,
    options: CheckOptions = {},
  ): Promise<T | CheckResult> {
    const request = { tree, parent, ofBranch: true, name: 'try' };
    return withCheckWorktree(this.worktrees, await this.repository(), request, options, work);
  }

  /** Whether the `pre-commit` hook, with nothing staged, and signing work at the branch's tip. */
  async tryCommit(
    branch: string,
    { signal }: Pick<LandOptions, 'signal'> = {},
  ): Promise<Refused | null> {
    const checkout = await this.repository();
    const { tree, position: parent } = await this.readTarget(checkout, { to: 'branch', branch });
    return tryCommit(this.worktrees, checkout, { branch, parent, tree }, signal);
  }

  /** Changes when the files that are brought into forks, or the set-up command, do. */
  async dependencyStamp(): Promise<string> {
    const checkout = await this.findCheckout();
    const { bring, install, setup } = await this.options.settings();
    const brought =
      checkout && (await stampOfBrought((await findBrought(checkout, bring)).paths, checkout));
    return createHash('sha256')
      .update(JSON.stringify([brought, install, setup]))
      .digest('hex');
  }

  /** What the user should hear at the start of a run about what its forks get. */
  async notes(): Promise<string[]> {
    const checkout = await this.findCheckout();
    if (!checkout) return [];
    const { bring } = await this.options.settings();
    const brought = describeBrought(await findBrought(checkout, bring));
    return [...brought, ...(await ownRepositoryProblems(checkout)), ...this.worktrees.problems()];
  }

  /** The subjects of the latest commits of `HEAD`, newest first and without merges. */
  async recentSubjects(count: number): Promise<string[]> {
    const checkout = await this.findCheckout();
    const args = ['log', '--no-merges', '--no-show-signature', '--format=%s', `-${count}`];
    const subjects = checkout && (await askGit(checkout, args));
    return subjects?.split('\n').filter(Boolean) ?? [];
  }

  /** `null` for a detached HEAD, or no git. */
  async currentBranch(): Promise<string | null> {
    const checkout = await this.findCheckout();
    return checkout && currentBranch(checkout);
  }

  async create(request: ForkRequest): Promise<Fork> {
    const made = this.madeBefore(request.id);
    if (made) return made;
    const checkout = await this.findCheckout();
    if (checkout) return GitFork.of(withStorage(checkout), this.worktrees, request);
    return SharedFork.acquire(this.options, null, request);
  }

  /** A durable fork that holds the merged result as its last commit. It never lands, nor is kept. */
  async createForReview(
    proposal: Proposal,
    request: Pick<ForkRequest, 'id' | 'name' | 'signal'>,
  ): Promise<Fork> {
    const made = this.madeBefore(request.id);
    return made ?? GitFork.forReview(await this.repository(), this.worktrees, proposal, request);
  }

  /** One side of a `FileChange`. */
  async read(content: string): Promise<Buffer> {
    return gitBytes(await this.repository(), ['cat-file', 'blob', '--end-of-options', content]);
  }

  /** A unified patch. It can be had for ever of what a durable fork landed. */
  async diff(span: Span): Promise<string> {
    const args = [
      'diff-tree',
      '--patch',
      '--find-renames',
      '--end-of-options',
      span.before,
      span.after,
    ];
    return (await gitBytes(await this.repository(), args)).toString();
  }

  /** The changes of the commits whose trailers name these to-dos. */
  async committedWork(todos: readonly string[]): Promise<Span[]> {
    return (await this.hasCommit()) ? spansByTrailer(await this.repository(), todos) : [];
  }

  async changes(span: Span): Promise<FileChange[]> {
    return fileChanges(await this.repository(), span);
  }

  /**
   * Takes a landing back out, or changes nothing. Where the branch is checked out, those files move
   * with it. May throw `Blocked`.
   */
  async undo(landed: Span, target: Target, options: LandOptions = {}): Promise<UndoResult> {
    return this.apply({ before: landed.after, after: landed.before }, target, options);
  }

  /** Lands again a change that was reset away. As for `undo`, success has the status `undone`. */
  restore(landed: Span, branch: string, options: LandOptions = {}): Promise<UndoResult> {
    return this.apply(landed, { to: 'branch', branch }, options);
  }

  /** Whether a commit is in the history of a branch, or with `null` of `HEAD`. */
  async contains(branch: string | null, commit: string): Promise<boolean> {
    const ref = branch === null ? 'HEAD' : `refs/heads/${branch}`;
    return isAncestor(await this.repository(), commit, ref);
  }

  /** Whether `commit` has a change, by whatever commit, as after a squash. A conflict can leave that unknown. */
  async presenceOf(change: LandedSpan, commit = 'HEAD'): Promise<Presence> {
    const checkout = await this.repository();
    const head = await git(checkout, ['rev-parse', commit]);
    const key = `${change.before} ${change.after}`;
    // Views ask again and again, and each answer leaves objects in git's store.
    const known = this.presences.get(key);
    if (known?.head === head) return known.presence;
    const presence = await presenceIn(checkout, head, change);
    this.presences.set(key, { head, presence });
    return presence;
  }

  async messageOf(commit: string): Promise<string> {
    return git(await this.repository(), [
      'log',
      '-1',
      '--no-show-signature',
      '--format=%B',
      commit,
    ]);
  }

  /** Those landings that are no longer in the files. */
  async missing(landings: readonly EarlierLanding[]): Promise<EarlierLanding[]> {
    if (landings.length === 0) return [];
    const checkout = await this.repository();
    const files = this.worktrees.files(checkout);
    return missingIn(checkout, await files.locked(() => files.snapshot()), landings);
  }

  async hasRemote(): Promise<boolean> {
    return (await git(await this.repository(), ['remote'])) !== '';
  }

  async hasGitIdentity(): Promise<boolean> {
    return Object.keys(await identityOf(await this.repository())).length === 0;
  }

  /** Git refuses, and the branch stays, if it is checked out or has a commit of its own. */
  async dropBranch(branch: string): Promise<void> {
    await tryGit(await this.repository(), ['branch', '--delete', '--', branch]);
  }

  async hasCommit(): Promise<boolean> {
    const checkout = await this.findCheckout();
    return checkout !== null && (await commitOf(checkout, 'HEAD')) !== undefined;
  }

  /** Makes a branch at `HEAD`, under a free name, and does not check it out. */
  async startBranch(name: string): Promise<StartedBranch> {
    return startBranch(await this.repository(), name);
  }

  /** Into the branch that is checked out. May throw `Blocked`. */
  async mergeBranch(branch: string, { stash = false } = {}): Promise<MergeResult> {
    const checkout = await this.repository();
    await assertClear(destinationOf(this.worktrees, checkout, undefined));
    return this.worktrees.files(checkout).locked(() => mergeBranch(checkout, branch, stash));
  }

  async push(target: RemoteBranch, access: NetworkAccess): Promise<void> {
    return pushBranch(this.worktrees, await this.repository(), target, access);
  }

  /** A durable fork, unless its files have been deleted. */
  find(id: string): Fork | undefined {
    const worktree = this.worktrees.registry.find(id);
    if (!worktree) return SharedFork.find(this.options, id);
    const { top, gitDir } = worktree.checkout;
    const whole = !worktree.unfinished && existsSync(top) && existsSync(gitDir);
    return whole ? new GitFork(this.worktrees, worktree) : undefined;
  }

  /**
   * Undoes the landings that a crash cut short, and removes the forks of dead processes. Durable
   * ones stay, but for those of this workspace that are no longer `wanted` and whose work could
   * be kept. The spare files that make a run's later forks quick go too.
   */
  async sweep(wanted: (id: string) => boolean = () => true): Promise<void> {
    await SharedFork.sweep(this.options, wanted);
    const checkout = await this.findCheckout();
    if (checkout) await this.worktrees.files(checkout).recover();
    if (checkout) await migrateRefs(this.worktrees, checkout);
    const unsaved = new Set<string>();
    for (const id of this.worktrees.registry.ids()) {
      if (this.worktrees.registry.find(id)?.keptFor !== this.options.root || wanted(id)) continue;
      await this.find(id)
        ?.keep()
        .catch(() => unsaved.add(id));
    }
    await this.worktrees.sweep((id) => unsaved.has(id) || wanted(id));
    if (checkout && !this.worktrees.registry.hasForksOf(checkout)) await expireSnapshots(checkout);
  }

  private async apply(span: Span, target: Target, options: LandOptions): Promise<UndoResult> {
    const checkout = await this.repository();
    const destination = destinationOf(this.worktrees, checkout, target, { followed: true });
    return applySpan(destination, checkout, span, options);
  }

  private readTarget(checkout: Checkout, target: Target): Promise<TargetState> {
    // Reading a branch is safe while it is checked out.
    const destination = destinationOf(this.worktrees, checkout, target, { followed: true });
    return unblocked(destination, () => destination.read());
  }

  private madeBefore(id: string | undefined): Fork | undefined {
    if (id === undefined) return undefined;
    if (!/^[a-z\d][a-z\d-]{0,63}$/.test(id)) throw new Refusal(`${id} is not the id of a fork.`);
    return this.find(id);
  }

  /** Where the trees of proposals can be read, and others made of them. */
  async repository(): Promise<Checkout> {
    const checkout = await this.findCheckout();
    if (!checkout) throw new Refusal(`${this.options.root} is not in git.`);
    return withStorage(checkout);
  }

  private async findCheckout(): Promise<Checkout | null> {
    return (this.checkout ??= await findCheckout(this.options.root));
  }
}
