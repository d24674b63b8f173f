import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { cp, mkdir, rename } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { hasCode } from '../system/errors';
import { git } from '../system/git';
import type { Checkout } from './checkout';
import { entriesOf, openUp, removeAll } from './disk';

const MAX_SPARES = 8;

/** How a worktree's files may be used again. */
export interface Reuse {
  /** Only a worktree with the same key takes them. */
  readonly key: string;
  /** Ignored paths that stay, from the top. All else that git does not track goes. */
  readonly keeps: readonly string[];
}

/**
 * The files of worktrees that have ended. A later one starts from them, and so writes only the files
 * that differ. Each goes with the index of its checkout, by which git knows what was touched since.
 */
export class Spares {
  constructor(private readonly folder: string) {}

  /** Moves a spare into the empty `checkout`, and says whether there was one. */
  async take(checkout: Checkout, { key }: Reuse): Promise<boolean> {
    for (const { name } of await entriesOf(this.folder)) {
      const spare = name.startsWith(`${key}.`) ? await this.claim(name) : undefined;
      if (!spare) continue;
      await moveContents(join(spare, 'files'), checkout.top);
      await copyIndex(join(spare, 'index'), join(checkout.gitDir, 'index'));
      await removeAll(spare);
      return true;
    }
    return false;
  }

  /** `index` is the one that `checkout` was filled with: its own is whatever a child made of it. */
  async put(checkout: Checkout, index: string, { key, keeps }: Reuse): Promise<void> {
    // A submodule's files are not in the index.
    if (!existsSync(index) || existsSync(join(checkout.top, '.gitmodules'))) return;
    if ((await entriesOf(this.folder)).length >= MAX_SPARES) return;
    await openUp(checkout.top, { but: keeps.map((path) => resolve(checkout.top, path)) });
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

  /** By renaming it, so that only one gets it. */
  private async claim(name: string): Promise<string | undefined> {
    const claimed = join(this.folder, randomUUID());
    try {
      await rename(join(this.folder, name), claimed);
      return claimed;
    } catch (error) {
      if (hasCode(error, 'ENOENT')) return undefined;
      throw error;
    }
  }
}

/** Git reads every file that is as young as its index, so the copy keeps its age. */
export function copyIndex(from: string, to: string): Promise<void> {
  return cp(from, to, { preserveTimestamps: true });
}

/** Not the folder itself, in which a process of the last child may still be working. */
async function moveContents(from: string, to: string): Promise<void> {
  for (const { name } of await entriesOf(from)) {
    if (name !== '.git') await rename(join(from, name), join(to, name));
  }
}
