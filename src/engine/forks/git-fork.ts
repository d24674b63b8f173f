import { Refusal } from '../system/errors';
import { allEnded, git, tryGit } from '../system/git';
import { type Checkout, workspaceOf } from './checkout';
import { type Destination, type Reading, REWRITING, unblocked } from './destination';
import { destinationOf } from './destinations';
import type { CheckOptions, CheckResult, Fork, ForkRequest, Landed, Landing } from './fork';
import type { LandOptions, Needed, Proposal, Proposing } from './fork';
import { LandingLog, NEWER_WORK } from './landing-log';
import { assertUnstashed, readWith } from './needed';
import { pin, pinsOf } from './pins';
import type { Worktree } from './register';
import { withIndex } from './snapshot';
import { checkOutSubmodules } from './submodules';
import { type Base, baseOn, commit, conflictIn, differences, fileChanges } from './trees';
import { isOfSubmodule, merge, type Merged, withMarkers, without, withoutRecord } from './trees';
import { inTrial } from './trial';
import type { WorkingTree } from './working-tree';
import type { Worktrees } from './worktrees';

/** A fork that is a git worktree. Its state is in the register, so any number may stand for one. */
export class GitFork implements Fork {
  readonly id: string;
  readonly folder: string;
  readonly isolated = true;
  private readonly files: WorkingTree;
  private readonly parent: Checkout;
  private readonly destination: Destination;
  private readonly log: LandingLog;

  constructor(
    private readonly worktrees: Worktrees,
    private readonly found: Worktree,
  ) {
    this.id = found.id;
    this.folder = workspaceOf(found.checkout);
    this.files = worktrees.files(found.checkout);
    this.parent = found.parent;
    this.destination = destinationOf(worktrees, found.parent, found.target);
    this.log = new LandingLog(worktrees.register, found.id);
  }

  static async of(parent: Checkout, worktrees: Worktrees, request: ForkRequest): Promise<GitFork> {
    request.signal?.throwIfAborted();
    const destination = destinationOf(worktrees, parent, request.target);
    const { tree, history } = await readWith(parent, request.needed ?? [], () =>
      unblocked(destination, () => destination.read()),
    );
    const base = await baseOn(parent, await destination.forFork(tree), history);
    const worktree = await worktrees.add(parent, base, request);
    return new GitFork(worktrees, worktree).setUp(request.signal);
  }

  static async showing(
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
    const asked = { ...request, durable: true, ofBranch: proposal.history !== undefined };
    const fork = new GitFork(worktrees, await worktrees.add(parent, base, asked));
    fork.update({ throwaway: true });
    return fork.setUp(request.signal);
  }

  create(request: ForkRequest): Promise<Fork> {
    return GitFork.of(this.found.checkout, this.worktrees, request);
  }

  work(): Promise<string> {
    return this.files.locked(async () => this.workIn(await this.files.snapshot()));
  }

  propose(earlier: readonly Needed[] = []): Promise<Proposing> {
    return unblocked(this.destination, async () => {
      const [{ tree: onto, ...reading }, work] = await allEnded([
        this.destination.read(),
        this.work(),
      ]);
      await assertUnstashed(this.parent, onto, earlier);
      const { tree: merged, conflicts } = await this.merge(onto, work);
      if (conflicts.length > 0) return conflictIn(this.parent, conflicts);
      const [changes] = await allEnded([
        fileChanges(this.parent, { before: onto, after: merged }),
        this.isDurable && pin(this.parent, pinsOf(this.id), [work, onto, merged], reading.history),
      ]);
      return { status: 'proposed', proposal: { work, onto, merged, ...reading, changes } };
    });
  }

  check(proposal: Proposal, command: string, options: CheckOptions = {}): Promise<CheckResult> {
    const { ofBranch } = this.found.checkout;
    const result = {
      tree: proposal.merged,
      parent: proposal.history,
      ofBranch,
      recurring: this.isDurable,
    };
    return inTrial(this.worktrees, this.parent, result, options, ({ run }) => run(command));
  }

  async land(proposal: Proposal, options: LandOptions = {}): Promise<Landing> {
    if (this.state.throwaway) throw new Refusal(`The fork ${this.id} is only to be looked at.`);
    const { destination } = this;
    return this.log.once(
      proposal.work,
      () => this.work(),
      async (ledger) => {
        const made = await unblocked(destination, () =>
          destination.land(proposal, ledger, options),
        );
        if (made.status === 'landed') await this.dropKept();
        return made.status === 'rewritten' ? this.takeRewrite(proposal, made.tree) : made;
      },
    );
  }

  landed(): Landed | null {
    return this.log.landed();
  }

  async catchUp(): Promise<string[]> {
    const reading = await unblocked(this.destination, () => this.destination.read());
    return this.rebase(reading, (theirs, work) => this.merge(theirs, work));
  }

  async keep(): Promise<string | null> {
    if (this.state.throwaway) return null;
    // Nobody is left to finish a merge or a rebase, which a snapshot would refuse.
    await tryGit(this.found.checkout, ['rebase', '--abort']);
    await tryGit(this.found.checkout, ['reset', '--quiet']);
    const [work, start] = await allEnded([this.work(), this.startOfUnlanded()]);
    if (work === start.tree) return this.dropKept();
    const kept = await commit(this.parent, work, `The work of fork ${this.id}`, start.commit);
    this.update({ kept: true });
    await git(this.parent, ['update-ref', this.ref, kept]);
    return this.ref;
  }

  remove(): Promise<void> {
    return this.worktrees.remove(this.state);
  }

  leave(): Promise<void> {
    return this.worktrees.forget(this.state);
  }

  private get state(): Worktree {
    return this.worktrees.register.find(this.id) ?? this.found;
  }

  private get ref(): string {
    return `refs/vis/${this.id}`;
  }

  private get isDurable(): boolean {
    return this.found.keptFor !== null;
  }

  /** What a hook made of the work becomes the work, and so is proposed and checked like any other. */
  private async takeRewrite({ work, onto, history }: Proposal, tree: string): Promise<Landing> {
    if (this.state.rewritten === work) return REWRITING;
    const rewritten = await this.destination.forFork(tree);
    await this.rebase({ tree: onto, history }, (_, now) =>
      merge(this.parent, { tree: work }, rewritten, now),
    );
    this.update({ rewritten: await this.work() });
    return NEWER_WORK;
  }

  /** Makes `onto` the fork's base, and what `combine` gives its work. Returns the conflicts. */
  private async rebase(
    onto: Omit<Reading, 'position'>,
    combine: (theirs: string, work: string) => Promise<Merged>,
  ): Promise<string[]> {
    const { parent, checkout } = this.found;
    const theirs = await this.destination.forFork(onto.tree);
    return this.files.locked(async () => {
      const files = await this.files.snapshot();
      const work = await this.workIn(files);
      const { tree, conflicts } = await combine(theirs, work);
      const news = new Set((await differences(parent, work, tree)).map(({ path }) => path));
      const changes = (await differences(parent, files, tree)).filter(
        (change) => news.has(change.path) && !(checkout.ofBranch && isOfSubmodule(change)),
      );
      const inTheWay = await this.files.apply(changes);
      if (inTheWay.length > 0) return conflictIn(parent, inTheWay).conflicts;
      const base = await baseOn(parent, theirs, onto.history);
      this.update({ base, marked: await withMarkers(parent, tree, conflicts) });
      await git(checkout, ['reset', '--quiet', base.commit]);
      if (checkout.ofBranch) await checkOutSubmodules(parent.top, checkout);
      return conflictIn(parent, conflicts).conflicts;
    });
  }

  private async setUp(signal?: AbortSignal): Promise<this> {
    const { checkout, base, keptFor } = this.found;
    try {
      const result = await this.worktrees.setUp(this.found, { signal });
      if (result?.passed === false)
        throw new Refusal(`The set-up command failed.\n${result.output}`);
      const tree = result ? await this.files.locked(() => this.files.snapshot()) : base.tree;
      this.update({ setUp: await differences(checkout, base.tree, tree), unfinished: false });
    } catch (error) {
      await this.remove();
      throw error;
    }
    if (keptFor !== null) this.worktrees.register.disown(this.id);
    return this;
  }

  /** The fork's `files`, less what the set-up command did to them. */
  private async workIn(files: string): Promise<string> {
    const { checkout, base, setUp } = this.state;
    if (setUp.length === 0) return files;
    return withIndex(checkout, this.files.scratch, (place) =>
      without(place, base.tree, files, setUp),
    );
  }

  /** Markers that an earlier `catchUp` left count as conflicts still. */
  private async merge(ours: string, work: string): Promise<Merged> {
    const { base, marked } = this.state;
    const { tree, conflicts } = await merge(this.parent, base, ours, work);
    const unresolved = await withMarkers(this.parent, work, marked);
    return { tree, conflicts: [...new Set([...conflicts, ...unresolved])] };
  }

  private async startOfUnlanded(): Promise<Base> {
    await this.log.settle();
    const { base, landing } = this.state;
    if (!landing || !this.landed()) return base;
    const tree = landing.work;
    return { tree, commit: await commit(this.parent, tree, 'What landed', base.commit) };
  }

  private async dropKept(): Promise<null> {
    if (this.state.kept) await git(this.parent, ['update-ref', '-d', this.ref]);
    return null;
  }

  private update(changes: Partial<Worktree>): void {
    this.worktrees.register.save({ ...this.state, ...changes });
  }
}
