import { existsSync } from 'node:fs';
import { Refusal } from '../system/errors';
import { sha256 } from '../system/hash';
import { type CheckWorktree, withCheckWorktree } from './commands/check-worktree';
import { runCommand } from './commands/command';
import { stampOfBrought } from './dependencies/bring';
import { describeBrought, findBrought } from './dependencies/find';
import type {
  CheckOptions,
  CheckResult,
  EarlierLanding,
  FinalLandResult,
  Fork,
  Forkable,
  ForkRequest,
  ForksOptions,
  LandOptions,
  Proposal,
  Refused,
  Span,
  Target,
} from './fork';
import { GitFork } from './git-fork';
import { mergeBranch, type MergeResult } from './git/branches';
import type { Obstacle } from './git/obstacle';
import { WorkspaceGit } from './git/workspace-git';
import { ownRepositoryProblems } from './isolation/own-repository';
import { applySpan } from './landing/apply-span';
import { destinationOf } from './landing/choose-destination';
import { assertClear, readTarget, type TargetState } from './landing/destination';
import { missingIn } from './landing/earlier-landings';
import type { DraftCommit } from './landing/hooks';
import { UserCommit } from './landing/user-commit';
import { pushBranch } from './remote/push';
import type { NetworkAccess, RemoteBranch } from './remote/remotes';
import { SharedFork } from './shared-fork';
import { migrateRefs } from './storage/migrate-refs';
import { expireSnapshots, withStorage } from './storage/objects';
import { Worktrees } from './worktrees/worktrees';

/** The forks of one workspace. Any number of these, in any processes, may serve the same one. */
export class Forks extends WorkspaceGit implements Forkable {
  private readonly worktrees: Worktrees;

  constructor(private readonly options: ForksOptions) {
    super(options.root);
    this.worktrees = new Worktrees(options);
  }

  /** Throws the `Refusal` that `create` would, for a workspace that cannot be forked just now. */
  async assertForkable(): Promise<void> {
    const checkout = await this.findCheckout();
    if (checkout) await this.worktrees.files(withStorage(checkout)).read();
  }

  /** What a fork for `target` has to wait for just now. Cheap enough to ask every second. */
  async obstacle(target: Target): Promise<Obstacle | null> {
    const checkout = await this.findCheckout();
    return checkout && destinationOf(this.worktrees, checkout, target).obstacle();
  }

  /** The tree that `checkBase` would check. `null` outside git. May throw `Blocked`. */
  async baseTree(target: Target): Promise<string | null> {
    return (await this.isolates()) ? (await this.readTarget(target)).tree : null;
  }

  /** Runs the set-up and `command` on the untouched target. May throw `Blocked`. */
  async checkBase(
    target: Target,
    command: string,
    options: CheckOptions = {},
  ): Promise<CheckResult> {
    const { root, settings } = this.options;
    if (!(await this.isolates())) return runCommand(command, root, await settings(), options);
    const { tree, history: parent } = await this.readTarget(target);
    const request = { tree, parent, ofBranch: target.to === 'branch', recurring: true };
    const checkout = await this.repository();
    return withCheckWorktree(this.worktrees, checkout, request, options, ({ run }) => run(command));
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
  async tryCommit(branch: string, signal?: AbortSignal): Promise<Refused | null> {
    const { tree, position: parent } = await this.readTarget({ to: 'branch', branch });
    return (await this.userCommit({ branch, parent, tree }, signal)).tryCommit();
  }

  async userCommit(draft: DraftCommit, signal?: AbortSignal): Promise<UserCommit> {
    return new UserCommit(this.worktrees, await this.repository(), draft, signal);
  }

  /** Changes when the files that are brought into forks, or the set-up command, do. */
  async dependencyStamp(): Promise<string> {
    const checkout = await this.findCheckout();
    const { bring, install, setup } = await this.options.settings();
    const brought =
      checkout && (await stampOfBrought((await findBrought(checkout, bring)).paths, checkout));
    return sha256(JSON.stringify([brought, install, setup]));
  }

  /** What the user should hear at the start of a run about what its forks get. */
  async notes(): Promise<string[]> {
    const checkout = await this.findCheckout();
    if (!checkout) return [];
    const { bring } = await this.options.settings();
    const brought = describeBrought(await findBrought(checkout, bring));
    return [...brought, ...(await ownRepositoryProblems(checkout)), ...this.worktrees.problems()];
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

  /**
   * Lands the change between two trees, or changes nothing. Where the branch is checked out, those
   * files move with it. May throw `Blocked`.
   */
  async apply(span: Span, target: Target, options: LandOptions = {}): Promise<FinalLandResult> {
    const checkout = await this.repository();
    const destination = destinationOf(this.worktrees, checkout, target, { followed: true });
    return applySpan(destination, checkout, span, options);
  }

  /** Takes a landing back out. */
  undo({ before, after }: Span, target: Target, options?: LandOptions): Promise<FinalLandResult> {
    return this.apply({ before: after, after: before }, target, options);
  }

  /** Those landings that are no longer in the files. */
  async missing(landings: readonly EarlierLanding[]): Promise<EarlierLanding[]> {
    if (landings.length === 0) return [];
    const checkout = await this.repository();
    return missingIn(checkout, await this.worktrees.files(checkout).read(), landings);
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

  private async readTarget(target: Target): Promise<TargetState> {
    const checkout = await this.repository();
    // Reading a branch is safe while it is checked out.
    return readTarget(destinationOf(this.worktrees, checkout, target, { followed: true }));
  }

  private madeBefore(id: string | undefined): Fork | undefined {
    if (id === undefined) return undefined;
    if (!/^[a-z\d][a-z\d-]{0,63}$/.test(id)) throw new Refusal(`${id} is not the id of a fork.`);
    return this.find(id);
  }
}
