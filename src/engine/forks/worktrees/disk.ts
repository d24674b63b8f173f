import type { Dirent, Stats } from 'node:fs';
import { chmod, lstat, readdir, rm } from 'node:fs/promises';
import { dirname, join, posix } from 'node:path';
import { hasCode } from '../../system/errors';

/** For a promise's `catch`: gives `value` for an error with one of these codes, and throws any other. */
export function orElse<T>(value: T, ...codes: string[]): (error: unknown) => T {
  return (error) => {
    if (hasCode(error, ...codes)) return value;
    throw error;
  };
}

/** Follows no link. `undefined` where nothing is there. */
export function statOf(path: string): Promise<Stats | undefined> {
  return lstat(path).catch(orElse(undefined, 'ENOENT', 'ENOTDIR'));
}

/** Whether a path that git gave is one of `paths`, or lies below one. */
export function isWithin(path: string, paths: ReadonlySet<string>): boolean {
  if (path === '.') return false;
  return paths.has(path.replace(/\/$/, '')) || isWithin(posix.dirname(path), paths);
}

/** Whether every folder between `top` and `path` is a real one. Through a link, a write could leave `top`. */
export async function isReachedDirectly(top: string, path: string): Promise<boolean> {
  const folder = dirname(path);
  if (folder === '.') return true;
  return (
    (await isReachedDirectly(top, folder)) &&
    (await statOf(join(top, folder)))?.isDirectory() === true
  );
}

/** None where there is no such folder. */
export function entriesOf(folder: string): Promise<Dirent[]> {
  return readdir(folder, { withFileTypes: true }).catch(orElse([], 'ENOENT', 'ENOTDIR'));
}

/** Removes read-only folders too, as Go's module cache and some tests leave them. */
export async function removeAll(path: string): Promise<void> {
  // Folder by folder, as all of a large tree at once would hold up every other use of the disk.
  const stats = await statOf(path);
  if (stats?.isDirectory()) {
    await allow(path, stats);
    for (const entry of await entriesOf(path)) {
      if (entry.isDirectory()) await removeAll(join(path, entry.name));
    }
  }
  // It retries, as on Windows a process that has just ended holds its folder a moment longer.
  if (stats) await rm(path, { recursive: true, force: true, maxRetries: 5 });
}

/** Gives the owner back the use of every folder in `path`, and with `files` the reading of those. */
export async function makeAccessible(
  path: string,
  options: { files?: boolean; but?: string[] },
): Promise<void> {
  const stats = options.but?.includes(path) ? undefined : await statOf(path);
  if (!stats || stats.isSymbolicLink()) return;
  await allow(path, stats);
  for (const entry of await entriesOf(path)) {
    if (options.files || entry.isDirectory()) await makeAccessible(join(path, entry.name), options);
  }
}

async function allow(path: string, stats: Stats): Promise<void> {
  const needed = stats.isDirectory() ? 0o700 : 0o400;
  if (process.platform === 'win32' || (stats.mode & needed) === needed) return;
  await chmod(path, stats.mode | needed);
}
