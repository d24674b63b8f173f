import type { Stats } from 'node:fs';
import { lstat, rm } from 'node:fs/promises';
import { hasCode } from '../system/errors';

/** Follows no link. `undefined` where nothing is there. */
export function statOf(path: string): Promise<Stats | undefined> {
  return lstat(path).catch((error: unknown) => {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return undefined;
    throw error;
  });
}

/** Retries, as on Windows a process that has just ended holds its folder a moment longer. */
export function removeAll(path: string): Promise<void> {
  return rm(path, { recursive: true, force: true, maxRetries: 5 });
}
