import { Refusal } from '../system/errors';
import { readText, writeText } from '../system/files';
import { type Checkout, workspaceOf } from './checkout';
import { type Destination, unblocked } from './destination';
import { destinationOf } from './destinations';
import type { CheckOptions, CheckResult, Fork, ForkRequest, Landed, Landing } from './fork';
import type { LandOptions, Proposal, Proposing } from './fork';
import { allEnded, git, tryGit } from '../system/git';
import { LANDED, pin, pinsOf } from './pins';
import { withIndex } from './snapshot';
import { type Base, baseOn, commit, conflictIn, differences, fileChanges } from './trees';
import { merge, type Merged, undo, withMarkers } from './trees';
import type { WorkingTree } from './working-tree';
import type { Worktree, Worktrees } from './worktrees';

/** A fork that is a git worktree. Its state is in the register, so any number may stand for one. */
export class GitFork implements Fork {
  readonly id: string;
  readonly folder: string;
  readonly isolated = true;
  private readonly files: WorkingTree;
  private readonly parent: Checkout;
  private readonly destination: Destination;

  constructor(
    private readonly worktrees: Worktrees,
    private readonly found: Worktree,
  ) {
    this.id = found.id;
    this.folder = workspaceOf(found.checkout);
    this.files = worktrees.files(found.checkout);
    this.parent = found.parent;
    this.destination = destinationOf(worktrees.files(found.parent), found.target);
  }

  static async of(parent: Checkout, worktrees: Worktrees, request: ForkRequest): Promise<GitFork> {
    request.signal?.throwIfAborted();
    const destination = destinationOf(worktrees.files(parent), request.target);
    const { tree, history } = await unblocked(destination, () => destination.read());
    const worktree = await worktrees.add(parent, await baseOn(parent, tree, history), request);
    return new GitFork(worktrees, worktree).setUp(request.signal);
  }

  static async showing(
    parent: Checkout,
    worktrees: Worktrees,
    { onto, merged }: Proposal,
    request: ForkRequest,
  ): Promise<GitFork> {
    const before = await baseOn(parent, onto);
    const base = { tree: merged, commit: await commit(parent, merged, 'The work', before.commit) };
    const fork = new GitFork(
      worktrees,
      await worktrees.add(parent, base, { ...request, durable: true }),
    );
    fork.update({ throwaway: true });
    return fork.setUp(request.signal);
  }

  create(request: ForkRequest): Promise<Fork> {
    return GitFork.of(this.found.checkout, this.worktrees, request);
  }

  work(): Promise<string> {
    return this.files.locked(async () => this.workIn(await this.files.snapshot()));
  }

  propose(): Promise<Proposing> {
    return unblocked(this.destination, async () => {
      const [{ tree: onto, position }, work] = await allEnded([
        this.destination.read(),
        this.work(),
      ]);
      const { tree: merged, conflicts } = await this.merge(onto, work);
      if (conflicts.length > 0) return conflictIn(this.parent, conflicts);
      const [changes] = await allEnded([
        fileChanges(this.parent, { before: onto, after: merged }),
        this.pin(pinsOf(this.id), [work, onto, merged]),
      ]);
      return { status: 'proposed', proposal: { work, onto, merged, position, changes } };
    });
  }

  /** In a worktree of its own, so that it neither sees nor leaves anything but the merged result. */
  async check(
    proposal: Proposal,
    command: string,
    options: CheckOptions = {},
  ): Promise<CheckResult> {
    const base = await baseOn(this.parent, proposal.merged);
    const trial = await this.worktrees.add(this.parent, base, { name: 'check', ...options });
    try {
      const setUp = await this.worktrees.setUp(trial, options);
      if (setUp?.passed === false) return setUp;
      return await this.worktrees.run(command, trial, options);
    } finally {
      await this.worktrees.remove(trial);
    }
  }

  async land(proposal: Proposal, options: LandOptions = {}): Promise<Landing> {
    if (this.state.throwaway) throw new Refusal(`The fork ${this.id} is only to be looked at.`);
    const { work } = proposal;
    const receipt = this.worktrees.receiptOf(this.id);
    const done = (): Extract<Landing, { status: 'landed' }> | null => {
      const landed = this.landed();
      return landed && { status: 'landed', landed };
    };
    const veto = async (): Promise<Extract<Landing, { status: 'landed' | 'stale' }> | null> =>
      done() ?? ((await this.work()) === work ? null : { status: 'stale', because: 'work' });
    const begin = async (landed: Landed): Promise<void> => {
      this.update({ landing: { work, landed } });
      await this.pin(LANDED, [landed.before, landed.after]);
    };
    const landing =
      done() ??
      (await unblocked(this.destination, () =>
        this.destination.land(proposal, { begin, receipt }, { ...options, veto }),
      ));
    if (landing.status !== 'landed') return landing;
    // Work that changes nothing takes no step that would leave one.
    if (!this.landed()) writeText(receipt, 'nothing to do');
    await this.dropKept();
    return landing;
  }

  landed(): Landed | null {
    return (readText(this.worktrees.receiptOf(this.id)) && this.state.landing?.landed) || null;
  }

  async catchUp(): Promise<string[]> {
    const { parent, destination } = this;
    const { tree: theirs, history } = await unblocked(destination, () => destination.read());
    return this.files.locked(async () => {
      const files = await this.files.snapshot();
      const work = await this.workIn(files);
      const { tree, conflicts } = await this.merge(theirs, work);
      const changes = await differences(parent, files, tree);
      const news = new Set((await differences(parent, work, tree)).map(({ path }) => path));
      const inTheWay = await this.files.apply(changes.filter(({ path }) => news.has(path)));
      if (inTheWay.length > 0) return conflictIn(parent, inTheWay).conflicts;
      const base = await baseOn(parent, theirs, history);
      this.update({ base, marked: await withMarkers(parent, tree, conflicts) });
      await git(this.found.checkout, ['reset', '--quiet', base.commit]);
      return conflictIn(parent, conflicts).conflicts;
    });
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
    return this.worktrees.find(this.id) ?? this.found;
  }

  private get ref(): string {
    return `refs/vis/${this.id}`;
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
    if (keptFor !== null) this.worktrees.disown(this.id);
    return this;
  }

  /** The fork's `files`, less what the set-up command did to them. */
  private async workIn(files: string): Promise<string> {
    const { checkout, base, setUp } = this.state;
    if (setUp.length === 0) return files;
    return withIndex(checkout, this.files.scratch, (place) => undo(place, base.tree, files, setUp));
  }

  /** Markers that an earlier `catchUp` left count as conflicts still. */
  private async merge(ours: string, work: string): Promise<Merged> {
    const { base, marked } = this.state;
    const { tree, conflicts } = await merge(this.parent, base, ours, work);
    const unresolved = await withMarkers(this.parent, work, marked);
    return { tree, conflicts: [...new Set([...conflicts, ...unresolved])] };
  }

  private async startOfUnlanded(): Promise<Base> {
    const { base, landing } = this.state;
    if (!landing || !this.landed()) return base;
    const tree = landing.work;
    return { tree, commit: await commit(this.parent, tree, 'What landed', base.commit) };
  }

  private async dropKept(): Promise<null> {
    if (this.state.kept) await git(this.parent, ['update-ref', '-d', this.ref]);
    return null;
  }

  private async pin(ref: string, trees: string[]): Promise<void> {
    if (this.found.keptFor !== null) await pin(this.parent, ref, trees);
  }

  private update(changes: Partial<Worktree>): void {
    this.worktrees.save({ ...this.state, ...changes });
  }
}
