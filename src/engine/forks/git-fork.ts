import { Refusal } from '../system/errors';
import { allEnded } from '../system/git';
import { systemProgram } from '../system/programs';
import { withCheckWorktree } from './commands/check-worktree';
import {
  type CheckOptions,
  type CheckResult,
  type EarlierLanding,
  type Fork,
  type ForkRequest,
  type Landed,
  type LandOptions,
  type LandResult,
  type Proposal,
  type ProposeResult,
  SetupFailed,
} from './fork';
import { type Checkout, workspaceOf, workspacePaths } from './git/checkout';
import { commitOf } from './git/history';
import { forgetSnapshot } from './git/known-snapshots';
import { unfinishedIn } from './git/obstacle';
import { checkOutSubmodules } from './git/submodules';
import {
  baseOn,
  commit,
  conflictIn,
  differences,
  fileChanges,
  isOfSubmodule,
  merge,
  mergeCommits,
  type Merged,
  withMarkers,
  withoutRecord,
} from './git/trees';
import { moveHead } from './isolation/head';
import { foreignMerge, ownCommits } from './isolation/own-commits';
import { gitVariables } from './isolation/own-repository';
import { ownWork, type OwnWork } from './isolation/own-work';
import { destinationOf } from './landing/choose-destination';
import {
  type Destination,
  type LandingCallbacks,
  readTarget,
  REWRITING,
  type TargetState,
  unblocked,
} from './landing/destination';
import { assertUnstashed, readWith } from './landing/earlier-landings';
import { LandingLog, NEWER_WORK } from './landing/landing-log';
import { KeptWorkStore } from './storage/kept-work';
import { preserve, withStorage } from './storage/objects';
import { isWithin } from './worktrees/disk';
import { portFor, portVariables } from './worktrees/ports';
import type { Worktree } from './worktrees/registry';
import type { WorkingTree } from './worktrees/working-tree';
import type { Worktrees } from './worktrees/worktrees';

/** A fork of a git repository. Its state is in the registry, so several instances can share a fork. */
export class GitFork implements Fork {
  readonly id: string;
  readonly folder: string;
  readonly isolated = true;
  private readonly files: WorkingTree;
  private readonly parent: Checkout;
  private readonly log: LandingLog;
  private readonly keptWork: KeptWorkStore;
  private readonly found: Worktree;

  constructor(
    private readonly worktrees: Worktrees,
    found: Worktree,
  ) {
    this.id = found.id;
    this.folder = workspaceOf(found.checkout);
    this.parent = withStorage(found.parent);
    this.found = { ...found, parent: this.parent, checkout: withStorage(found.checkout) };
    this.files = worktrees.files(this.found.checkout);
    this.log = new LandingLog(worktrees.registry, found.id);
    this.keptWork = new KeptWorkStore(worktrees.files(this.parent));
  }

  static async of(parent: Checkout, worktrees: Worktrees, request: ForkRequest): Promise<GitFork> {
    request.signal?.throwIfAborted();
    const destination = destinationOf(worktrees, parent, request.target);
    const { tree, history } = await readWith(parent, request.needed ?? [], destination);
    const base = await baseOn(parent, await destination.forFork(tree), history);
    // What the user has only staged is among git's objects, where `git gc` may take it.
    if (request.durable && history === undefined) await preserve(parent, [tree]);
    const worktree = await worktrees.add(parent, base, { ...request, history });
    return new GitFork(worktrees, worktree).setUp(request);
  }

  static async forReview(
    parent: Checkout,
    worktrees: Worktrees,
    proposal: Proposal,
    request: ForkRequest,
  ): Promise<GitFork> {
    const [onto, tree] = await allEnded([
      withoutRecord(parent, proposal.onto),
      withoutRecord(parent, proposal.merged),
    ]);
    const before = await baseOn(parent, onto, proposal.history);
    const base = { tree, commit: await commit(parent, tree, 'The work', before.commit) };
    const { history } = proposal;
    const asked = { ...request, history, durable: true, ofBranch: history !== undefined };
    const fork = new GitFork(worktrees, await worktrees.add(parent, base, asked));
    fork.update({ throwaway: true });
    return fork.setUp({ signal: request.signal });
  }

  create(request: ForkRequest): Promise<Fork> {
    return GitFork.of(this.found.checkout, this.worktrees, request);
  }

  async work(): Promise<string> {
    return (await this.ownWork()).tree;
  }

  propose(earlier: readonly EarlierLanding[] = []): Promise<ProposeResult> {
    return unblocked(this.destination, async () => {
      const [{ tree: onto, conflicts: open = [], ...reading }, own] = await allEnded([
        this.destination.read(),
        this.ownWork(),
      ]);
      await assertUnstashed(this.parent, onto, earlier);
      if (await this.adoptMerge(own.merged)) return this.propose(earlier);
      const { tree: merged, conflicts: clashes } = await this.merge(onto, own);
      const conflicts = [
        ...new Set([...clashes, ...(await withMarkers(this.parent, merged, open))]),
      ];
      if (conflicts.length > 0) return conflictIn(this.parent, conflicts);
      const changes = await fileChanges(this.parent, { before: onto, after: merged });
      const work = own.tree;
      return { status: 'proposed', proposal: { work, onto, merged, ...reading, changes } };
    });
  }

  async mergeOnto({ work }: Proposal, onto: string): Promise<string | null> {
    const { tree, conflicts } = await this.merge(onto, { tree: work, conflicts: [] });
    return conflicts.length > 0 ? null : tree;
  }

  check(proposal: Proposal, command: string, options: CheckOptions = {}): Promise<CheckResult> {
    const { merged: tree, history: parent } = proposal;
    const { checkout, keptFor } = this.found;
    const request = { tree, parent, ofBranch: checkout.ofBranch, recurring: keptFor !== null };
    return withCheckWorktree(this.worktrees, this.parent, request, options, ({ run }) =>
      run(command),
    );
  }

  async land(proposal: Proposal, options: LandOptions = {}): Promise<LandResult> {
    if (this.state.throwaway) throw new Refusal(`The fork ${this.id} is only to be looked at.`);
    const { destination } = this;
    forgetSnapshot(this.found.checkout);
    const land = async (callbacks: LandingCallbacks): Promise<LandResult> => {
      const made = await unblocked(destination, () =>
        destination.land(proposal, callbacks, options),
      );
      if (made.status === 'landed') await allEnded([this.dropKept(), this.dropResumed()]);
      return made.status === 'rewritten' ? this.takeRewrite(proposal, made.tree) : made;
    };
    return this.log.once(proposal.work, () => this.work(), land);
  }

  async ownMessage(): Promise<string | null> {
    return this.state.message ?? ((await ownCommits(this.state)).messages[0] || null);
  }

  variables(): Record<string, string> {
    return {
      ...portVariables(this.found.port ?? portFor(this.id)),
      ...gitVariables(this.found.checkout),
    };
  }

  resumed(): boolean {
    return this.state.resumedFrom !== undefined;
  }

  landed(): Landed | null {
    return this.log.landed();
  }

  async catchUp(): Promise<string[]> {
    await this.adoptMerge((await ownCommits(this.state)).merged);
    const reading = await readTarget(this.destination);
    return this.rebase(reading, (theirs, work) => this.merge(theirs, work));
  }

  async keep(): Promise<string | null> {
    if (this.state.throwaway) return null;
    await this.abortOperations();
    await this.log.recover();
    const { base, landing, resumedFrom } = this.state;
    const landed = this.landed();
    if (!landed) forgetSnapshot(this.found.checkout);
    const span = { before: (landed && landing?.work) || base.tree, after: await this.work() };
    if (span.before === span.after) {
      await this.dropKept();
      if (!landed) return resumedFrom ?? null;
      await this.dropResumed();
      return null;
    }
    this.update({ kept: true });
    const history = landed?.commit ?? (await commitOf(this.parent, `${base.commit}^`));
    const kept = await this.keptWork.save(this.id, span, history);
    await this.dropResumed();
    return kept;
  }

  remove(): Promise<void> {
    return this.worktrees.remove(this.state);
  }

  leave(): Promise<void> {
    return this.worktrees.forget(this.state);
  }

  private get state(): Worktree {
    const { parent, checkout } = this.found;
    return { ...(this.worktrees.registry.find(this.id) ?? this.found), parent, checkout };
  }

  private get destination(): Destination {
    return destinationOf(this.worktrees, this.parent, this.state.target);
  }

  /** If the child has merged one of the user's branches, its work lands as that merge, with both parents. */
  private async adoptMerge(merged: readonly string[] = []): Promise<boolean> {
    const { target, base } = this.state;
    if (target?.to !== 'branch' || target.merge !== undefined || merged.length === 0) return false;
    const history = (await commitOf(this.parent, `${base.commit}^`)) ?? base.commit;
    const merge = await foreignMerge(this.parent, merged, history);
    if (merge === undefined) return false;
    const { tree } = await mergeCommits(this.parent, [history, merge]);
    await this.rebase({ tree, history }, (_, work) => Promise.resolve(work), {
      target: { ...target, merge },
    });
    return true;
  }

  /** What a hook made of the work becomes the work, and so is proposed and checked like any other. */
  private async takeRewrite({ work, onto, history }: Proposal, tree: string): Promise<LandResult> {
    if (this.state.rewritten === work) return REWRITING;
    const rewritten = await this.destination.forFork(tree);
    await this.rebase({ tree: onto, history }, (_, now) =>
      merge(this.parent, { tree: work }, rewritten, now.tree),
    );
    this.update({ rewritten: await this.work() });
    return NEWER_WORK;
  }

  /** Makes `onto` the fork's base, and what `combine` gives its work. Returns the conflicts. */
  private async rebase(
    onto: Omit<TargetState, 'position'>,
    combine: (theirs: string, work: Merged) => Promise<Merged>,
    also: Partial<Worktree> = {},
  ): Promise<string[]> {
    const { parent, checkout } = this.found;
    const theirs = await this.destination.forFork(onto.tree);
    return this.files.locked(async () => {
      const files = await this.files.snapshot();
      const work = await ownWork(this.state, this.files, files);
      const { tree, conflicts } = await combine(theirs, work);
      const inTheWay = await this.replaceWork(files, work.tree, tree);
      if (inTheWay.length > 0) return workspacePaths(parent, inTheWay);
      const base = await baseOn(parent, theirs, onto.history);
      const message = (await this.ownMessage()) ?? undefined;
      const earlierBases = [...(this.state.earlierBases ?? []), this.state.base.commit];
      const marked = await withMarkers(parent, tree, conflicts);
      // In this order, a crash between the two leaves `HEAD` at a base that the fork knows.
      this.update({ ...also, base, earlierBases, message, marked });
      await moveHead(this.files, base, await commitOf(parent, `${base.commit}^`));
      if (checkout.ofBranch) await checkOutSubmodules(parent.top, checkout);
      return workspacePaths(parent, conflicts);
    });
  }

  /** Changes the fork's `files` so that `tree` replaces `work`. Returns the paths that block this. */
  private async replaceWork(files: string, work: string, tree: string): Promise<string[]> {
    const { parent, checkout, setUp } = this.state;
    const news = new Set((await differences(parent, work, tree)).map(({ path }) => path));
    const extras = new Set([...setUp.map(({ path }) => path), ...(checkout.brought ?? [])]);
    const changes = (await differences(parent, files, tree)).filter(
      (change) =>
        (news.has(change.path) || !isWithin(change.path, extras)) &&
        !(checkout.ofBranch && isOfSubmodule(change)),
    );
    return this.files.apply(changes);
  }

  private async resume(ref: string, files: string): Promise<void> {
    const { parent, base } = this.found;
    const kept = await this.keptWork.read(KeptWorkStore.idIn(ref));
    if (!kept) return;
    const { tree } = await merge(parent, { tree: kept.before }, base.tree, kept.after);
    const inTheWay = await this.files.locked(() => this.replaceWork(files, base.tree, tree));
    if (inTheWay.length > 0) return;
    // The kept work may hold markers of its own.
    const changed = (await differences(parent, base.tree, tree)).map(({ path }) => path);
    this.update({ resumedFrom: ref, marked: await withMarkers(parent, tree, changed) });
  }

  private async setUp({ signal, resume }: Pick<ForkRequest, 'signal' | 'resume'>): Promise<this> {
    const { checkout, base, keptFor } = this.found;
    const commands = this.worktrees.commands(this.found);
    try {
      // The child can fix a failed install, and its check reports one.
      const installed = await commands.install({ signal });
      const result = await commands.setUp({ signal });
      if (result?.passed === false) throw new SetupFailed(result);
      const tree = installed || result ? await this.files.read() : base.tree;
      if (tree !== base.tree) this.update({ setUp: await differences(checkout, base.tree, tree) });
      if (resume !== undefined) await this.resume(resume, tree);
      this.update({ unfinished: false });
    } catch (error) {
      await this.remove();
      throw error;
    }
    if (keptFor !== null) this.worktrees.registry.disown(this.id);
    return this;
  }

  private ownWork(): Promise<OwnWork> {
    return this.files.locked(async () =>
      ownWork(this.state, this.files, await this.files.snapshot()),
    );
  }

  /** Markers that an earlier `catchUp` left count as conflicts still. */
  private async merge(ours: string, work: Merged): Promise<Merged> {
    const { base, marked } = this.state;
    const { tree, conflicts } = await merge(this.parent, base, ours, work.tree);
    const unresolved = await withMarkers(this.parent, work.tree, marked);
    return { tree, conflicts: [...new Set([...conflicts, ...work.conflicts, ...unresolved])] };
  }

  /** Nobody is left to finish a merge or a rebase, which a snapshot would refuse. */
  private async abortOperations(): Promise<void> {
    const { checkout } = this.found;
    if (!(await unfinishedIn(checkout))) return;
    const gitDir = checkout.ownGitDir ?? checkout.gitDir;
    const git = [
      systemProgram('git'),
      `--git-dir=${gitDir}`,
      `--work-tree=${checkout.top}`,
    ] as const;
    // They obey the child's config, and so are run like its other code.
    const commands = this.worktrees.commands(this.state);
    await commands.run([...git, 'rebase', '--abort']);
    await commands.run([...git, 'reset', '--quiet']);
  }

  private async dropKept(): Promise<void> {
    if (this.state.kept) await this.keptWork.drop(this.id);
  }

  private async dropResumed(): Promise<void> {
    const id = this.state.resumedFrom && KeptWorkStore.idIn(this.state.resumedFrom);
    if (id && (id !== this.id || this.landed())) await this.keptWork.drop(id);
  }

  private update(changes: Partial<Worktree>): void {
    this.worktrees.registry.save({ ...this.state, ...changes });
  }
}
