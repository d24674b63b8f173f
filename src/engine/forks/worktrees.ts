import { existsSync, readdirSync } from 'node:fs';
import { mkdir, realpath, stat, utimes } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ifExists, Refusal } from '../system/errors';
import { readJson, writeJson } from '../system/files';
import { tryLock } from '../system/lock';
import { bringAlong } from './bring';
import { type Checkout, workspaceOf } from './checkout';
import { type Command, runCommand } from './command';
import { removeAll } from './disk';
import type { CheckOptions, CheckResult, ForkRequest, ForksOptions, Landed, Target } from './fork';
import { newForkId } from './fork';
import { git, tryGit } from '../system/git';
import { pinsOf } from './pins';
import { checkOutSubmodules } from './submodules';
import type { Base, Difference } from './trees';
import { WorkingTree } from './working-tree';

/** File times move in steps of up to this, and the files of the last step would count as edited. */
const CLOCK_TICK_MS = 4;

/** All that is known of one worktree. It is on disk before the worktree is, and until it is gone. */
export interface Worktree {
  readonly id: string;
  readonly checkout: Checkout;
  readonly parent: Checkout;
  /** The workspace that holds it across restarts. Otherwise it ends with its process. */
  readonly keptFor: string | null;
  /** The parent's files, as the worktree last took them. */
  readonly base: Base;
  /** What the set-up command changed, which is not the child's work. */
  readonly setUp: readonly Difference[];
  /** The files into which conflict markers were put. */
  readonly marked: readonly string[];
  /** A ref holds work of it that has not landed. */
  readonly kept?: boolean;
  readonly target?: Target;
  /** It is still being checked out or set up. */
  readonly unfinished?: boolean;
  /** It is only to be looked at: nothing of it lands or is kept. */
  readonly throwaway?: boolean;
  /** The work as a commit hook last rewrote it. */
  readonly rewritten?: string;
  /** The last landing that was begun. It happened if there is a receipt. */
  readonly landing?: { readonly work: string; readonly landed: Landed };
}

/** Beside the forks, where no child reaches it. */
export function forkState(home: string): string {
  return join(home, 'fork-state');
}

/**
 * Adds and removes git worktrees. One register serves all the user's workspaces, so that any start
 * of Vis clears up after any crash.
 */
export class Worktrees {
  private readonly owned = new Map<string, () => void>();
  private readonly state: string;

  constructor(private readonly options: ForksOptions) {
    this.state = forkState(options.home);
  }

  files(checkout: Checkout): WorkingTree {
    return new WorkingTree(checkout, this.state);
  }

  /** Checks out `base`, with the paths that the user wants brought along. */
  async add(
    parent: Checkout,
    base: Base,
    request: ForkRequest & Pick<Checkout, 'ofBranch'>,
  ): Promise<Worktree> {
    const { id = newForkId(request.name), target, ofBranch = target?.to === 'branch' } = request;
    const forks = join(this.options.home, 'forks');
    await mkdir(forks, { recursive: true, mode: 0o700 });
    const top = join(await realpath(forks), id);
    const checkout = { ...parent, top, ofBranch, gitDir: join(parent.commonDir, 'worktrees', id) };
    const keptFor = request.durable ? this.options.root : null;
    const fresh = { setUp: [], marked: [], unfinished: true };
    const worktree = { id, checkout, parent, keptFor, base, target, ...fresh };
    if (!this.own(id)) throw new Refusal(`The fork ${id} is being made already.`);
    try {
      this.save(worktree);
      await this.files(parent).locked(() =>
        git(parent, ['worktree', 'add', '--quiet', '--detach', '--no-checkout', top, base.commit]),
      );
      await git(checkout, ['read-tree', '--reset', '-u', base.commit]);
      if (ofBranch) await checkOutSubmodules(parent.top, checkout);
      await sleep(CLOCK_TICK_MS);
      await utimes(top, new Date(), new Date());
      const filled = {
        ...worktree,
        checkout: { ...checkout, filledAt: (await stat(top)).ctimeMs },
      };
      this.save(filled);
      await mkdir(workspaceOf(checkout), { recursive: true });
      const { bring } = await this.options.settings();
      await bringAlong(bring, parent, checkout, request.signal);
      request.signal?.throwIfAborted();
      return filled;
    } catch (error) {
      await this.remove(worktree);
      throw error;
    }
  }

  /** Runs the user's set-up command, if there is one. */
  async setUp(worktree: Worktree, options: CheckOptions): Promise<CheckResult | null> {
    const { setup } = await this.options.settings();
    if (!setup) return null;
    const { passed, output } = await this.run(setup, worktree, options);
    return { passed, output: `$ ${setup}\n${output}` };
  }

  async run(command: Command, { checkout }: Worktree, options: CheckOptions): Promise<CheckResult> {
    return runCommand(command, workspaceOf(checkout), await this.options.settings(), options);
  }

  save(worktree: Worktree): void {
    writeJson(join(this.folderOf(worktree.id), 'fork.json'), worktree);
  }

  all(): Worktree[] {
    const ids = ifExists(() => readdirSync(join(this.state, 'forks'))) ?? [];
    return ids.flatMap((id) => this.find(id) ?? []);
  }

  find(id: string): Worktree | undefined {
    return readJson<Worktree>(join(this.folderOf(id), 'fork.json'));
  }

  /** The file whose making is the last step of a worktree's landing. */
  receiptOf(id: string): string {
    return join(this.folderOf(id), 'receipt');
  }

  /** Makes this process the one that answers for a worktree, unless a live one does. */
  own(id: string): boolean {
    // Its owner may be removing the folder just now.
    const release = ifExists(() => tryLock(join(this.folderOf(id), 'owner')));
    if (release) this.owned.set(id, release);
    return release !== undefined;
  }

  disown(id: string): void {
    this.owned.get(id)?.();
    this.owned.delete(id);
  }

  /** Never `git worktree prune`, which would also forget the user's own on an unplugged disk. */
  async remove(worktree: Worktree): Promise<void> {
    const { id, checkout, parent } = worktree;
    try {
      // Git is the faster at deleting, but refuses a worktree that is half made or damaged.
      if (existsSync(parent.top)) {
        // With the last worktree it removes their folder, which would fail an `add` beside it.
        await this.files(parent).locked(() =>
          tryGit(parent, ['worktree', 'remove', '--force', '--force', checkout.top]),
        );
      }
      for (const path of [checkout.top, checkout.gitDir]) await removeAll(path);
      await this.forget(worktree);
    } finally {
      this.disown(id);
    }
  }

  /** Takes a worktree off the register. */
  async forget({ id, checkout, parent, keptFor }: Worktree): Promise<void> {
    if (keptFor && existsSync(parent.top)) await tryGit(parent, ['update-ref', '-d', pinsOf(id)]);
    for (const path of [this.files(checkout).scratch, this.folderOf(id)]) await removeAll(path);
    this.disown(id);
  }

  private folderOf(id: string): string {
    return join(this.state, 'forks', id);
  }
}
