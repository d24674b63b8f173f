import { existsSync, statSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';

/** Whether `path` is `folder` or lies below it. Follows no links. */
export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== '..' && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

/** The nearest folder at or above `start` that `fits`. */
export function nearestFolder(
  start: string,
  fits: (folder: string) => boolean,
): string | undefined {
  for (let at = resolve(start); ; at = dirname(at)) {
    if (fits(at)) return at;
    if (dirname(at) === at) return undefined;
  }
}

/** An empty `.git` does not count. Codex's sandbox puts one in each folder that it may write, even /tmp. */
export function isRepositoryTop(folder: string): boolean {
  const path = join(folder, '.git');
  return existsSync(join(path, 'HEAD')) || (existsSync(path) && statSync(path).isFile());
}
