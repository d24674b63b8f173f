import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { ifExists } from '../../system/errors';
import { parseJsonLines, readText, writeText } from '../../system/files';
import { tryLock, withLock } from '../../system/lock';
import type { Landed, Target } from '../fork';
import type { Checkout } from '../git/checkout';
import type { Base, Difference } from '../git/trees';
import { removeAll } from './disk';
import { portFor } from './ports';
import type { Reuse } from './spares';

/** All that is known of one worktree. It is on disk before the worktree is, and until it is gone. */
export interface Worktree {
  readonly id: string;
  readonly checkout: Checkout;
  readonly parent: Checkout;
  /** The workspace that holds it across restarts. Otherwise it ends with its process. */
  readonly keptFor: string | null;
  /** The parent's files, as the worktree last took them. */
  readonly base: Base;
  /** The commits of its earlier bases, which the child's own branches may still grow from. */
  readonly earlierBases?: readonly string[];
  /** What the set-up command changed, which is not the child's work. */
  readonly setUp: readonly Difference[];
  /** The files into which conflict markers were put. */
  readonly marked: readonly string[];
  /** Its unlanded work has been saved. */
  readonly kept?: boolean;
  /** The name of the kept work that it started with. */
  readonly resumedFrom?: string;
  /** The message of the child's first commit, from before the fork was last reset. */
  readonly message?: string;
  /** The first of its ports. */
  readonly port?: number;
  /** The manifests and lockfiles in which it started out different from its parent. */
  readonly manifests?: readonly string[];
  /** Saved here, as any workspace may be the one to remove it after a crash. */
  readonly teardown?: string;
  readonly target?: Target;
  /** It is still being made, or is being removed. */
  readonly unfinished?: boolean;
  readonly reuse?: Reuse;
  /** It is only to be looked at: nothing of it lands or is kept. */
  readonly throwaway?: boolean;
  /** The work as a commit hook last rewrote it. */
  readonly rewritten?: string;
  /** The last landing that was begun. It happened if there is a receipt. */
  readonly landing?: { readonly work: string; readonly landed: Landed };
}

const COPIES = ['fork.json', 'fork.backup.json'] as const;

/** The folder for Vis's data about forks. It is outside them, so that no agent can write to it. */
export function forkState(home: string): string {
  return join(home, 'fork-state');
}

/** One registry serves all the user's workspaces, so that any start of Vis clears up after any crash. */
export class WorktreeRegistry {
  private readonly owned = new Map<string, () => void>();
  private readonly folder: string;

  constructor(home: string) {
    this.folder = join(forkState(home), 'forks');
  }

  ids(): string[] {
    return ifExists(() => readdirSync(this.folder)) ?? [];
  }

  /** `undefined` also for an entry that `isDamaged`. */
  find(id: string): Worktree | undefined {
    for (const name of COPIES) {
      const [entry] = parseJsonLines<Worktree>(readText(this.pathOf(id, name)) ?? '');
      if (entry?.checkout) return entry;
    }
    return undefined;
  }

  hasForksOf({ commonDir }: Checkout): boolean {
    return this.ids().some(
      (id) => this.isDamaged(id) || this.find(id)?.parent.commonDir === commonDir,
    );
  }

  isDamaged(id: string): boolean {
    return !this.find(id) && COPIES.some((name) => existsSync(this.pathOf(id, name)));
  }

  /** A durable fork's entry is all that ties its work to a job, so it is synced, and kept twice. */
  save(worktree: Worktree): void {
    const durable = worktree.keptFor !== null;
    for (const name of durable ? COPIES : COPIES.slice(0, 1)) {
      writeText(this.pathOf(worktree.id, name), JSON.stringify(worktree), { durable });
    }
  }

  /** Saves a new entry, with ports that no other has. */
  add(worktree: Worktree): Promise<Worktree> {
    return withLock(join(this.folder, '../ports'), () => {
      const taken = new Set(this.ids().map((id) => this.find(id)?.port));
      const added = { ...worktree, port: portFor(worktree.id, taken) };
      this.save(added);
      return added;
    });
  }

  /** The `receipt` is written by the last step of a landing, and the `index` by the checkout. */
  pathOf(
    id: string,
    name: (typeof COPIES)[number] | 'owner' | 'receipt' | 'index' | 'landing',
  ): string {
    return join(this.folder, id, name);
  }

  /** Makes this process the worktree's owner, unless a running process already is. */
  own(id: string): boolean {
    // Its owner may be removing the folder just now.
    const release = ifExists(() => tryLock(this.pathOf(id, 'owner')));
    if (release) this.owned.set(id, release);
    return release !== undefined;
  }

  disown(id: string): void {
    this.owned.get(id)?.();
    this.owned.delete(id);
  }

  async drop(id: string): Promise<void> {
    // First, so that a crash leaves no entry that has lost its receipt.
    for (const name of COPIES) await removeAll(this.pathOf(id, name));
    await removeAll(join(this.folder, id));
    this.disown(id);
  }
}
