import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { cp, mkdir, rename, utimes } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { git, gitEach } from '../../system/git';
import { restoreBrought } from '../dependencies/restore';
import { type Checkout, indexOf } from '../git/checkout';
import { listFiles } from '../git/listing';
import { entriesOf, isReachedDirectly, makeAccessible, orElse, removeAll, statOf } from './disk';
import type { Trash } from './trash';

const MAX_SPARES = 8;

/** How a worktree's files may be used again. */
export interface Reuse {
  /** Only a worktree with the same key takes them. */
  readonly key: string;
  /** Ignored paths to keep, relative to the repository's root. Other untracked files are deleted. */
  readonly keeps: readonly string[];
  /** When `keeps` had been copied, by the file system's clock. Later changes to them are undone. */
  readonly broughtAt?: number;
  /** All its files were just checked out, so git cannot tell by their times whether they changed. */
  readonly young?: boolean;
}

/**
 * The files of worktrees that have ended. A later one starts from them, and so writes only the files
 * that differ. Each goes with the index of its checkout, by which git knows what was touched since.
 */
export class Spares {
  constructor(
    private readonly folder: string,
    private readonly trash: Trash,
  ) {}

  /** Moves a spare into the empty `checkout`, and says whether there was one. */
  async take(checkout: Checkout, { key }: Reuse): Promise<boolean> {
    for (const { name } of await entriesOf(this.folder)) {
      const spare = name.startsWith(`${key}.`) ? await this.claim(name) : undefined;
      if (!spare) continue;
      await moveContents(join(spare, 'files'), checkout.top);
      await copyIndex(join(spare, 'index'), indexOf(checkout));
      await removeAll(spare);
      return true;
    }
    return false;
  }

  /**
   * Keeps the files of `worktree` as a spare. `index` is the one that it was checked out with, since
   * an agent may have changed the worktree's own.
   */
  async put(
    { checkout, parent }: { checkout: Checkout; parent: Checkout },
    index: string,
    { key, keeps, young, broughtAt = 0 }: Reuse,
  ): Promise<void> {
    // A submodule's files are not in the index.
    if (!existsSync(index) || existsSync(join(checkout.top, '.gitmodules'))) return;
    await this.makeRoom();
    await this.discardBrought(checkout, keeps);
    await restoreBrought(keeps, parent, checkout, broughtAt);
    await makeAccessible(checkout.top, { but: keeps.map((path) => resolve(checkout.top, path)) });
    if (young) await refreshIndex({ ...checkout, index });
    const kept = keeps.map((path) => `--exclude=/${path.replace(/[*?[\\]/g, '\\$&')}`);
    await git({ ...checkout, index }, ['clean', '--quiet', '-ffdx', ...kept]);
    const draft = join(this.folder, randomUUID());
    await mkdir(join(draft, 'files'), { recursive: true, mode: 0o700 });
    await moveContents(checkout.top, join(draft, 'files'));
    await rename(index, join(draft, 'index'));
    await rename(draft, join(this.folder, `${key}.${randomUUID()}`));
  }

  async clear(): Promise<void> {
    for (const { name } of await entriesOf(this.folder)) {
      const spare = await this.claim(name);
      if (spare) await removeAll(spare);
    }
  }

  /** `git clean` would delete these too, but only by making the caller wait for it. */
  private async discardBrought(
    { top, brought = [] }: Checkout,
    keeps: readonly string[],
  ): Promise<void> {
    const folders: string[] = [];
    for (const path of brought) {
      if (keeps.includes(path) || !(await isReachedDirectly(top, path))) continue;
      if ((await statOf(join(top, path)))?.isDirectory()) folders.push(join(top, path));
    }
    await this.trash.discard(folders);
  }

  /** Deletes the oldest spares, whose keys may never be asked for again. */
  private async makeRoom(): Promise<void> {
    const spares = [];
    for (const { name } of await entriesOf(this.folder)) {
      const stats = name.includes('.') ? await statOf(join(this.folder, name)) : undefined;
      if (stats) spares.push({ name, made: stats.mtimeMs });
    }
    for (const { name } of spares.sort((a, b) => b.made - a.made).slice(MAX_SPARES - 1)) {
      const spare = await this.claim(name);
      if (spare) await this.trash.discard([spare]);
    }
  }

  /** Takes a spare by renaming it, so that only one process gets it. */
  private claim(name: string): Promise<string | undefined> {
    const claimed = join(this.folder, randomUUID());
    return rename(join(this.folder, name), claimed).then(
      () => claimed,
      orElse(undefined, 'ENOENT'),
    );
  }
}

/**
 * Saves git from reading every file again. Files changed since the checkout are dropped from the
 * index, which then gets a newer time than the remaining files, so that git trusts their entries.
 */
async function refreshIndex(place: Checkout & { index: string }): Promise<void> {
  const [checkedAt, ahead] = [new Date(), new Date(Date.now() + 60_000)];
  await utimes(place.index, ahead, ahead);
  const { modified, unwatched } = await listFiles(place, place.filledAt ?? 0);
  const touched = [...modified, ...unwatched];
  await gitEach(place, ['update-index', '--force-remove', '-z', '--stdin'], touched);
  await utimes(place.index, checkedAt, checkedAt);
}

/** Git rereads every file that is not older than its index, so the copy keeps the index's time. */
export function copyIndex(from: string, to: string): Promise<void> {
  return cp(from, to, { preserveTimestamps: true });
}

/** Leaves the folder itself, which may still be the working directory of an agent's process. */
async function moveContents(from: string, to: string): Promise<void> {
  for (const { name } of await entriesOf(from)) {
    if (name !== '.git') await rename(join(from, name), join(to, name));
  }
}
