import { existsSync, rmSync } from 'node:fs';
import { mkdir, realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { Refusal } from '../../system/errors';
import { readText, writeText } from '../../system/files';
import { allEnded, git } from '../../system/git';
import { sha256 } from '../../system/hash';
import { ForkCommands } from '../commands/fork-commands';
import { bringAlong, stampOfBrought } from '../dependencies/bring';
import { type Brought, findBrought } from '../dependencies/find';
import { changedManifests } from '../dependencies/install';
import { type ForkRequest, type ForksOptions, newForkId } from '../fork';
import { type Checkout, workspaceOf } from '../git/checkout';
import { commitOf } from '../git/history';
import { checkOutSubmodules } from '../git/submodules';
import { type Base, commit, isObjectId } from '../git/trees';
import { createOwnRepository, folderOf, layoutOf } from '../isolation/own-repository';
import { withoutStorage } from '../storage/objects';
import { removeAll } from './disk';
import { fileSystemTime, fill } from './fill';
import { forkState, type Worktree, WorktreeRegistry } from './registry';
import { copyIndex, type Reuse, Spares } from './spares';
import { Trash } from './trash';
import { WorkingTree } from './working-tree';

const TEARDOWN_S = 120;

export interface WorktreeRequest extends ForkRequest, Pick<Checkout, 'ofBranch'> {
  /** It is one of a run's checks, which reuse their folders and their copy of the dependencies. */
  readonly recurring?: boolean;
  /** The commit of the user's that its base grows from. By default `HEAD`. */
  readonly history?: string;
  /** It is on `branch` at the commit `on`, and its base is staged. */
  readonly staged?: { readonly branch: string; readonly on: string };
}

/** Adds and removes the git worktrees of one workspace. */
export class Worktrees {
  readonly registry: WorktreeRegistry;
  private readonly spares: Spares;
  private readonly trash: Trash;

  constructor(private readonly options: ForksOptions) {
    const state = forkState(options.home);
    this.registry = new WorktreeRegistry(options.home);
    this.trash = new Trash(join(state, 'trash'));
    this.spares = new Spares(join(state, 'spares', hashOf(options.root)), this.trash);
  }

  files(checkout: Checkout): WorkingTree {
    return new WorkingTree(checkout, forkState(this.options.home));
  }

  /** Checks out `base`, with the project's dependencies and whatever else is brought along. */
  async add(parent: Checkout, base: Base, request: WorktreeRequest): Promise<Worktree> {
    const { target, ofBranch = target?.to === 'branch', signal } = request;
    const { bring, teardown } = await this.options.settings();
    const [brought, manifests] = await allEnded([
      findBrought(parent, bring),
      changedManifests(parent, base.tree),
    ]);
    await mkdir(this.folder, { recursive: true, mode: 0o700 });
    const id = await this.claim(request);
    const layout = layoutOf(join(await realpath(this.folder), id));
    const { top } = layout;
    const gitDir = join(parent.commonDir, 'worktrees', id);
    const checkout = { ...parent, ...layout, gitDir, ofBranch, brought: brought.paths };
    const keptFor = request.durable ? this.options.root : null;
    const fresh = { setUp: [], marked: [], unfinished: true, manifests };
    let worktree: Worktree = { id, checkout, parent, keptFor, base, target, ...fresh };
    try {
      worktree = await this.registry.add(worktree);
      const reuse = await reuseOf(worktree, request, brought);
      await this.addEmptyWorktree(parent, folderOf(checkout), request.history);
      await createOwnRepository(parent, checkout, {
        head: request.staged?.on ?? base.commit,
        branch: request.staged?.branch ?? (target?.to === 'branch' ? target.branch : undefined),
        forAgent: keptFor !== null,
      });
      const reused = await fill(checkout, base.commit, this.spares, reuse);
      if (reuse) await copyIndex(checkout.index, this.registry.pathOf(id, 'index'));
      if (ofBranch) await checkOutSubmodules(parent.top, checkout);
      const filledAt = await fileSystemTime(top);
      await mkdir(workspaceOf(checkout), { recursive: true });
      const missing = brought.paths.filter((path) => !reused || !existsSync(join(top, path)));
      await bringAlong(missing, parent, checkout, signal);
      signal?.throwIfAborted();
      const young = !reused && reuse?.keeps.length === 0;
      const broughtAt = reuse?.keeps.length ? await fileSystemTime(top) : undefined;
      const filled = {
        ...worktree,
        teardown,
        reuse: reuse && { ...reuse, young, broughtAt },
        checkout: { ...checkout, filledAt },
      };
      this.registry.save(filled);
      return filled;
    } catch (error) {
      await this.remove(worktree);
      throw error;
    }
  }

  commands(worktree: Worktree): ForkCommands {
    return new ForkCommands(worktree, this.options.settings);
  }

  /** What went wrong with earlier forks, and is left for the user. */
  problems(): string[] {
    const failed = `forks.teardown failed the last time that it ran. See ${this.teardownLog}`;
    return [
      ...this.registry.ids().flatMap((id) => this.damageTo(id) ?? []),
      ...(readText(this.teardownLog) ? [failed] : []),
    ];
  }

  /** Avoids `git worktree prune`, which would also drop the user's worktrees on an unplugged disk. */
  async remove(worktree: Worktree): Promise<void> {
    const { id, checkout, parent, reuse } = worktree;
    try {
      // Marked first, so that after a crash the deleted files are not taken for the agent's work.
      this.registry.save({ ...worktree, unfinished: true });
      await this.tearDown(worktree);
      const index = this.registry.pathOf(id, 'index');
      // A spare only saves time, and files that cannot become one are removed like any others.
      if (reuse) await this.spares.put(worktree, index, reuse).catch(() => undefined);
      await this.trash.discard([folderOf(checkout)]);
      // Git fails to add a worktree while it sees half of another.
      if (existsSync(parent.top)) await this.files(parent).locked(() => removeAll(checkout.gitDir));
      else await removeAll(checkout.gitDir);
      await this.forget(worktree);
    } finally {
      this.registry.disown(id);
    }
  }

  /** Deletes a worktree's entry in the registry, and leaves its files. */
  async forget({ id, checkout }: Worktree): Promise<void> {
    await removeAll(this.files(checkout).scratch);
    await this.registry.drop(id);
  }

  /** If one worktree cannot be removed, the others still are. */
  async sweep(wanted: (id: string) => boolean): Promise<void> {
    const failures: unknown[] = [];
    for (const id of this.registry.ids()) {
      await this.sweepOne(id, wanted).catch((error: unknown) => failures.push(error));
    }
    await this.spares.clear();
    await this.trash.empty();
    if (failures.length > 0) throw failures[0];
  }

  private async sweepOne(id: string, wanted: (id: string) => boolean): Promise<void> {
    const damage = this.damageTo(id);
    if (damage) throw new Refusal(damage);
    const seen = this.registry.find(id);
    for (const checkout of seen ? [seen.parent, seen.checkout] : []) {
      if (existsSync(checkout.top)) await this.files(checkout).recover();
    }
    if (seen?.keptFor && (seen.keptFor !== this.options.root || wanted(id))) return;
    if (!this.registry.own(id)) return;
    // It may have been made or removed meanwhile.
    const worktree = this.registry.find(id);
    if (!worktree) await this.registry.drop(id);
    else if (worktree.keptFor && !seen) this.registry.disown(id);
    else await this.remove({ ...worktree, reuse: undefined });
  }

  private async addEmptyWorktree(
    parent: Checkout,
    folder: string,
    history = 'HEAD',
  ): Promise<void> {
    const place = withoutStorage(parent);
    // Git makes no worktree without a commit.
    const start = isObjectId(history) ? history : await commitOf(place, history);
    const head =
      start ?? (await commit(place, await git(place, ['mktree']), 'An empty start for a fork'));
    const args = ['worktree', 'add', '--quiet', '--detach', '--no-checkout', folder, head];
    await this.files(parent).locked(() => git({ ...place, index: undefined }, args));
  }

  /** Why a fork that may hold work cannot be used. Its files are then never deleted. */
  private damageTo(id: string): string | undefined {
    const entry = this.registry.find(id);
    const folder = join(this.folder, id);
    const isOurs = entry?.keptFor === this.options.root && !entry.unfinished;
    const cause = this.registry.isDamaged(id)
      ? `${this.registry.pathOf(id, 'fork.json')} is damaged`
      : isOurs && !existsSync(entry.checkout.gitDir) && `${entry.checkout.gitDir} is gone`;
    if (!cause || !existsSync(entry?.checkout.top ?? folder)) return undefined;
    return `${cause}, so its fork cannot be used. The work is still in ${folder}. Copy what you need, then delete that folder.`;
  }

  /** The fork is removed even if this fails. The next run reports the failure. */
  private async tearDown(worktree: Worktree): Promise<void> {
    const { teardown, checkout } = worktree;
    if (!teardown || !existsSync(workspaceOf(checkout))) return;
    const options = { timeoutSeconds: TEARDOWN_S };
    const { passed, output } = await this.commands(worktree).run(teardown, options);
    if (passed) rmSync(this.teardownLog, { force: true });
    else writeText(this.teardownLog, `$ ${teardown}\n${output}\n`);
  }

  /** Locks an id for a new worktree, and removes what an earlier one with that id left. */
  private async claim(request: WorktreeRequest, slot = 1): Promise<string> {
    const { name, recurring } = request;
    const id =
      request.id ?? (recurring ? `${name}-${hashOf(this.options.root)}-${slot}` : newForkId(name));
    const damage = this.damageTo(id);
    if (damage || !this.registry.own(id)) {
      if (request.id) throw new Refusal(damage ?? `The fork ${id} is being made already.`);
      return this.claim(request, slot + 1);
    }
    const remains = this.registry.find(id);
    if (remains) {
      await this.remove({ ...remains, reuse: undefined });
      return this.claim(request, slot);
    }
    if (!existsSync(join(this.folder, id))) return id;
    await this.registry.drop(id);
    if (!request.id) return this.claim(request, slot + 1);
    throw new Refusal(
      `${join(this.folder, id)} is in the way of a fork, and may hold work. Move it.`,
    );
  }

  private get folder(): string {
    return join(this.options.home, 'forks');
  }

  private get teardownLog(): string {
    return join(forkState(this.options.home), `teardown-${hashOf(this.options.root)}.log`);
  }
}

/** Checks reuse one copy of what is brought, until the user's own files change. */
async function reuseOf(
  { checkout, parent }: Worktree,
  { recurring, durable }: WorktreeRequest,
  { paths, builds }: Brought,
): Promise<Reuse | undefined> {
  if (!recurring) return durable ? { key: 'plain', keeps: [] } : undefined;
  const keeps = paths.filter((path) => !builds.includes(path));
  const stamp = await stampOfBrought(keeps, parent);
  return { key: hashOf(`${checkout.top} ${stamp}`), keeps };
}

function hashOf(text: string): string {
  return sha256(text).slice(0, 12);
}
