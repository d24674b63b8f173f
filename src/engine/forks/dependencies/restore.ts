import { lstatSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import type { Checkout } from '../git/checkout';
import { entriesOf, isReachedDirectly, removeAll } from '../worktrees/disk';
import { bringAlong } from './bring';

/**
 * Undoes whatever was done to the brought `paths` of `fork` after the file system's time `since`.
 * It looks at every file's ctime, which no program can set back, and copies only what has changed.
 */
export async function restoreBrought(
  paths: readonly string[],
  parent: Checkout,
  fork: Checkout,
  since: number,
): Promise<void> {
  const changed: string[] = [];
  // A folder that was moved keeps the old times of its files, so those are compared with the user's.
  // A move changes the ctime of the folder and of the one that it went into.
  const visit = async (path: string, inTouched: boolean, inMoved: boolean): Promise<void> => {
    const [source, copy] = [join(parent.top, path), join(fork.top, path)];
    const stats = statNow(copy);
    const touched = !stats || stats.ctimeMs >= since;
    const suspect = touched || inMoved;
    if (
      !stats ||
      (touched && !stats.isDirectory()) ||
      (suspect && !looksSame(stats, statNow(source)))
    ) {
      changed.push(path);
    } else if (stats.isDirectory()) {
      const entries = [...(await entriesOf(copy)), ...(suspect ? await entriesOf(source) : [])];
      for (const name of new Set(entries.map((entry) => entry.name))) {
        await visit(join(path, name), touched, inMoved || (touched && inTouched));
      }
    }
  };
  for (const path of paths) {
    if (!(await isReachedDirectly(fork.top, path))) {
      throw new Error(`A folder above ${path} is gone, or has been replaced by a link.`);
    }
    await visit(path, false, false);
  }
  for (const path of changed) await removeAll(join(fork.top, path));
  await bringAlong(changed, parent, fork);
}

/** Several times faster than the asynchronous call. The walk still yields at every folder. */
function statNow(path: string): Stats | undefined {
  return lstatSync(path, { throwIfNoEntry: false });
}

function looksSame(copy: Stats, source: Stats | undefined): boolean {
  if (copy.mode !== source?.mode) return false;
  return (
    copy.isDirectory() ||
    (copy.size === source.size && Math.abs(copy.mtimeMs - source.mtimeMs) <= 1)
  );
}
