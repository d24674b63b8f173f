import { copyFile, readFile, utimes } from 'node:fs/promises';
import { join } from 'node:path';
import { git } from '../../system/git';
import { type Checkout, indexOf } from '../git/checkout';
import { statOf } from '../worktrees/disk';
import { withIndex } from '../git/snapshot';
import { copyToRepository, withoutStorage } from '../storage/objects';
import type { Base } from '../git/trees';
import type { WorkingTree } from '../worktrees/working-tree';
import { replaceFile } from './own-repository';

/** Puts a fork's `HEAD` and index at `base`, and moves no branch and no file. Call it while locked. */
export async function moveHead(
  files: WorkingTree,
  base: Base,
  history: string | undefined,
): Promise<void> {
  const fork: Checkout = files.checkout;
  if (fork.ownGitDir) replaceFile(join(fork.ownGitDir, 'HEAD'), `${base.commit}\n`);
  else await copyToRepository(fork, base.commit, history ? [history] : []);
  // The worktree's `HEAD` is what keeps the fork's history from the user's `git gc`.
  const head = fork.ownGitDir ? history : base.commit;
  if (head) await git(withoutStorage(fork), ['update-ref', '--no-deref', 'HEAD', head]);
  await stage(files, base.tree);
}

/** Makes `tree` the content of a fork's index. Call it while locked. */
export function stage({ checkout, scratch }: WorkingTree, tree: string): Promise<void> {
  const index = indexOf(checkout);
  return withIndex(checkout, scratch, async (place) => {
    // Starting from the old one keeps what git knows of each file, for as long as its age is kept.
    const old = await statOf(index);
    if (old?.isFile()) await copyFile(index, place.index);
    await git(place, ['read-tree', '--reset', tree]);
    replaceFile(index, await readFile(place.index));
    if (old) await utimes(index, old.atime, old.mtime);
  });
}
