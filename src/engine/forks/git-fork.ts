import { join } from 'node:path';
import { Refusal } from '../system/errors';
import { type Checkout, fromWorkspace, workspaceOf } from './checkout';
import type { CommandResult } from './command';
import type { Fork, ForkRequest, Landing, LandRequest, Proposal } from './fork';
import { allEnded, git, tryGit } from './git';
import { withIndex } from './snapshot';
import { baseOn, commit, differences, merge, type Merged, undo, withMarkers } from './trees';
import { takeTurn } from './turn';
import type { WorkingTree } from './working-tree';
import type { Worktree, Worktrees } from './worktrees';

/** How often a merge is made again because the user saved one of its files meanwhile. */
const MAX_MERGES = 3;

/** A fork that is a git worktree. */
export class GitFork implements Fork {
  readonly id: string;
  readonly folder: string;
  readonly isolated = true;
  private readonly files: WorkingTree;
  private readonly parent: WorkingTree;
  private readonly ref: string;

  constructor(
    private readonly worktrees: Worktrees,
    private worktree: Worktree,
  ) {
    this.id = worktree.id;
    this.folder = workspaceOf(worktree.checkout);
    this.files = worktrees.files(worktree.checkout);
    this.parent = worktrees.files(worktree.parent);
    this.ref = `refs/vis/${worktree.id}`;
  }

  static async of(parent: Checkout, worktrees: Worktrees, request: ForkRequest): Promise<GitFork> {
    request.signal?.throwIfAborted();
    const files = worktrees.files(parent);
    const base = await baseOn(parent, await files.locked(() => files.snapshot()));
    const fork = new GitFork(worktrees, await worktrees.add(parent, base, request));
    try {
      await fork.setUp(request.signal);
      return fork;
    } catch (error) {
      await fork.remove();
      throw error;
    }
  }

  create(request: ForkRequest): Promise<Fork> {
    return GitFork.of(this.worktree.checkout, this.worktrees, request);
  }

  async land({ check, review, signal }: LandRequest = {}): Promise<Landing> {
    const release = await takeTurn(join(this.parent.scratch, 'turn'), signal);
    try {
      if (!check && !review) {
        return await this.parent.locked(async () => this.mergeIn(...(await this.sides())));
      }
      const [ours, work] = await this.parent.locked(() => this.sides());
      const stopped = await this.examine(ours, work, { check, review, signal });
      signal?.throwIfAborted();
      const mergeIn = async (): Promise<Landing> =>
        this.mergeIn(await this.parent.snapshot(), work);
      return stopped ?? (await this.parent.locked(mergeIn));
    } finally {
      release();
    }
  }

  async catchUp(): Promise<string[]> {
    const { checkout, parent } = this.worktree;
    const theirs = await this.parent.locked(() => this.parent.snapshot());
    return this.files.locked(async () => {
      const work = await this.work();
      const { tree, conflicts } = await this.merge(theirs, work);
      const changes = await differences(parent, await this.files.snapshot(), tree);
      const news = new Set((await differences(parent, work, tree)).map(({ path }) => path));
      const wanted = changes.filter(({ path }) => news.has(path));
      const obstacles = await this.files.apply(wanted);
      if (obstacles.length > 0) return this.named(obstacles);
      const marked = await withMarkers(parent, tree, conflicts);
      this.update({ base: await baseOn(parent, theirs), marked });
      await git(checkout, ['reset', '--quiet', this.worktree.base.commit]);
      return this.named(conflicts);
    });
  }

  async keep(): Promise<string | null> {
    const { checkout } = this.worktree;
    // Nobody is left to finish a merge or a rebase, which a snapshot would refuse.
    await tryGit(checkout, ['rebase', '--abort']);
    await tryGit(checkout, ['reset', '--quiet']);
    const work = await this.files.locked(() => this.work());
    return work === this.worktree.base.tree ? null : this.keepTree(work);
  }

  remove(): Promise<void> {
    return this.worktrees.remove(this.worktree);
  }

  leave(): Promise<void> {
    return this.worktrees.forget(this.worktree);
  }

  private async setUp(signal?: AbortSignal): Promise<void> {
    const result = await this.worktrees.setUp(this.worktree, signal);
    if (!result) return;
    if (!result.passed) throw new Refusal(`The set-up command failed.\n${result.output}`);
    const tree = await this.files.locked(() => this.files.snapshot());
    this.update({ setUp: await differences(this.files.checkout, this.worktree.base.tree, tree) });
  }

  /** The fork's files as a tree, less what the set-up command did to them. */
  private async work(): Promise<string> {
    const { checkout, base, setUp } = this.worktree;
    const tree = await this.files.snapshot();
    if (setUp.length === 0) return tree;
    return withIndex(checkout, this.files.scratch, (place) => undo(place, base.tree, tree, setUp));
  }

  /** The parent's files and the work. Call it while the parent is locked. */
  private sides(): Promise<[ours: string, work: string]> {
    return allEnded([this.parent.snapshot(), this.files.locked(() => this.work())]);
  }

  /** Markers that an earlier `catchUp` left count as conflicts still. */
  private async merge(ours: string, work: string): Promise<Merged> {
    const { parent, base, marked } = this.worktree;
    const { tree, conflicts } = await merge(parent, base, ours, work);
    const unresolved = await withMarkers(parent, work, marked);
    return { tree, conflicts: [...new Set([...conflicts, ...unresolved])] };
  }

  /** What keeps `work` from landing, if the check or the review does. */
  private async examine(ours: string, work: string, request: LandRequest): Promise<Landing | null> {
    const { check, review, signal } = request;
    const { tree, conflicts } = await this.merge(ours, work);
    if (conflicts.length > 0) return this.conflict(conflicts, work);
    if (check && review?.approved?.merged !== tree) {
      const { passed, output } = await this.check(check, tree, signal);
      if (!passed) return { status: 'check-failed', output };
    }
    if (!review || review.approved?.work === work || tree === ours) return null;
    return { status: 'held', proposal: await this.proposal(work, ours, tree) };
  }

  /** In a worktree of its own, so that it neither sees nor leaves anything but the merged result. */
  private async check(command: string, tree: string, signal?: AbortSignal): Promise<CommandResult> {
    const { parent } = this.worktree;
    const base = await baseOn(parent, tree);
    const trial = await this.worktrees.add(parent, base, { name: 'check', signal });
    try {
      const setUp = await this.worktrees.setUp(trial, signal);
      if (setUp?.passed === false) return setUp;
      return await this.worktrees.run(command, trial, signal);
    } finally {
      await this.worktrees.remove(trial);
    }
  }

  private async proposal(work: string, ours: string, merged: string): Promise<Proposal> {
    const { parent } = this.worktree;
    const changes = (await differences(parent, ours, merged)).map(({ path, before, after }) => ({
      path: fromWorkspace(parent, path),
      before: before?.blob ?? null,
      after: after?.blob ?? null,
    }));
    return { work, merged, changes };
  }

  private async mergeIn(ours: string, work: string, attempt = 1): Promise<Landing> {
    const { parent } = this.worktree;
    const { tree, conflicts } = await this.merge(ours, work);
    if (conflicts.length > 0) return this.conflict(conflicts, work);
    const changes = await differences(parent, ours, tree);
    const obstacles = await this.parent.apply(changes);
    if (obstacles.length > 0) {
      return attempt < MAX_MERGES
        ? this.mergeIn(await this.parent.snapshot(), work, attempt + 1)
        : this.conflict(obstacles, work);
    }
    if (this.worktree.kept) await git(parent, ['update-ref', '-d', this.ref]);
    return { status: 'landed', files: this.named(changes.map(({ path }) => path)) };
  }

  private async conflict(paths: string[], work: string): Promise<Landing> {
    return { status: 'conflict', conflicts: this.named(paths), kept: await this.keepTree(work) };
  }

  private async keepTree(work: string): Promise<string> {
    const { parent, base } = this.worktree;
    const kept = await commit(parent, work, `The work of fork ${this.id}`, base.commit);
    await git(parent, ['update-ref', this.ref, kept]);
    this.update({ kept: true });
    return this.ref;
  }

  private named(paths: string[]): string[] {
    return paths.map((path) => fromWorkspace(this.worktree.parent, path) || '.');
  }

  private update(changes: Partial<Worktree>): void {
    this.worktree = { ...this.worktree, ...changes };
    this.worktrees.save(this.worktree);
  }
}
