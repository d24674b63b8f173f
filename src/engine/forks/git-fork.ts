import { Refusal } from '../system/errors';
import { allEnded, askGit, git, gitList, tryGit, VIS_IDENTITY } from '../system/git';
import { type Checkout, workspaceOf } from './checkout';
import { type Destination, type Reading, REWRITING, unblocked } from './destination';
import { destinationOf } from './destinations';
import type { CheckOptions, CheckResult, Fork, ForkRequest, Landed, Landing } from './fork';
import type { LandOptions, Needed, Proposal, Proposing, Refused } from './fork';
import { SetupFailed } from './fork';
import { LandingLog, NEWER_WORK } from './landing-log';
import { assertUnstashed, readWith } from './needed';
import { pin, pinsOf } from './pins';
import { portVariables } from './ports';
import type { Worktree } from './register';
import { withIndex } from './snapshot';
import { checkOutSubmodules } from './submodules';
import { type Base, baseOn, commit, conflictIn, differences, fileChanges } from './trees';
import { isOfSubmodule, merge, type Merged, withMarkers, without, withoutRecord } from './trees';
import { inTrial } from './trial';
import { tryMessage } from './user-commit';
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
    return new GitFork(worktrees, worktree).setUp(request);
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
    return fork.setUp({ signal: request.signal });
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
        if (made.status === 'landed') await allEnded([this.dropKept(), this.dropResumed()]);
        return made.status === 'rewritten' ? this.takeRewrite(proposal, made.tree) : made;
      },
    );
  }

  async tryMessage(
    { history: parent, onto, merged: tree }: Proposal,
    message: string,
    { signal }: Pick<LandOptions, 'signal'> = {},
  ): Promise<Refused | null> {
    const { target } = this.found;
    if (target?.to !== 'branch' || parent === undefined || onto === tree) return null;
    const draft = { branch: target.branch, parent, tree };
    return tryMessage(this.worktrees, this.parent, draft, message, signal);
  }

  async ownMessage(): Promise<string | null> {
    const { checkout, base, message } = this.state;
    if (message !== undefined) return message;
    const asked = ['-z', '--reverse', '--no-merges', '--no-show-signature', '--format=%ae %B'];
    const range = ['--ignore-missing', 'HEAD', '--not', base.commit, '--remotes', '--'];
    const commits = await gitList(checkout, ['log', ...asked, ...range]);
    const own = commits.find((each) => !each.startsWith(`${VIS_IDENTITY.GIT_AUTHOR_EMAIL} `));
    return own?.slice(own.indexOf(' ')).trim() || null;
  }

  variables(): Record<string, string> {
    return portVariables(this.found);
  }

  resumed(): boolean {
    return this.state.resumedFrom !== undefined;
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
    if (work === start.tree) {
      await this.dropKept();
      if (!this.landed()) return this.state.resumedFrom ?? null;
      await this.dropResumed();
      return null;
    }
    const kept = await commit(this.parent, work, `The work of fork ${this.id}`, start.commit);
    this.update({ kept: true });
    await git(this.parent, ['update-ref', this.ref, kept]);
    await this.dropResumed();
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
      const inTheWay = await this.replaceWork(files, work, tree);
      if (inTheWay.length > 0) return conflictIn(parent, inTheWay).conflicts;
      const base = await baseOn(parent, theirs, onto.history);
      const message = (await this.ownMessage()) ?? undefined;
      this.update({ base, message, marked: await withMarkers(parent, tree, conflicts) });
      await git(checkout, ['reset', '--quiet', base.commit]);
      if (checkout.ofBranch) await checkOutSubmodules(parent.top, checkout);
      return conflictIn(parent, conflicts).conflicts;
    });
  }

  /** Changes the fork's `files` where `tree` differs from `work`. Returns the paths in the way. */
  private async replaceWork(files: string, work: string, tree: string): Promise<string[]> {
    const { parent, checkout } = this.found;
    const news = new Set((await differences(parent, work, tree)).map(({ path }) => path));
    const changes = (await differences(parent, files, tree)).filter(
      (change) => news.has(change.path) && !(checkout.ofBranch && isOfSubmodule(change)),
    );
    return this.files.apply(changes);
  }

  private async resume(ref: string, files: string): Promise<void> {
    const { parent, base } = this.found;
    if (!/^refs\/vis\/[\w-]+$/.test(ref)) throw new Refusal(`${ref} is not work that Vis kept.`);
    const trees = await askGit(parent, ['rev-parse', `${ref}^^{tree}`, `${ref}^{tree}`]);
    const [before, after] = trees?.split('\n') ?? [];
    if (!before || !after) return;
    const { tree } = await merge(parent, { tree: before }, base.tree, after);
    const inTheWay = await this.files.locked(() => this.replaceWork(files, base.tree, tree));
    if (inTheWay.length > 0) return;
    // The kept work may hold markers of its own.
    const changed = (await differences(parent, base.tree, tree)).map(({ path }) => path);
    this.update({ resumedFrom: ref, marked: await withMarkers(parent, tree, changed) });
  }

  private async setUp({ signal, resume }: Pick<ForkRequest, 'signal' | 'resume'>): Promise<this> {
    const { checkout, base, keptFor } = this.found;
    try {
      // The child can fix a failed install, and its check reports one.
      const installed = await this.worktrees.install(this.found, { signal });
      const result = await this.worktrees.setUp(this.found, { signal });
      if (result?.passed === false) throw new SetupFailed(result);
      const tree =
        installed || result ? await this.files.locked(() => this.files.snapshot()) : base.tree;
      if (resume !== undefined) await this.resume(resume, tree);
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

  private async dropKept(): Promise<void> {
    if (this.state.kept) await git(this.parent, ['update-ref', '-d', this.ref]);
  }

  private async dropResumed(): Promise<void> {
    const { resumedFrom: ref } = this.state;
    if (ref && (ref !== this.ref || this.landed()))
      await git(this.parent, ['update-ref', '-d', ref]);
  }

  private update(changes: Partial<Worktree>): void {
    this.worktrees.register.save({ ...this.state, ...changes });
  }
}
