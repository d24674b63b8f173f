import { renameSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { hasCode } from './errors';

/** About a second in all. A reader or a virus scanner has a file for far less. */
const PAUSES_MS = [1, 2, 5, 10, 20, 50, 100, 300, 500];

export function renameOver(from: string, to: string): void {
  retryWhileOpenSync(() => renameSync(from, to));
}

/** Runs a rename, which Windows refuses for as long as any process has its target open. */
export function retryWhileOpenSync<T>(rename: () => T, platform = process.platform): T {
  for (const pause of PAUSES_MS) {
    try {
      return rename();
    } catch (error) {
      if (!isInUse(error, platform)) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, pause);
    }
  }
  return rename();
}

/** The same, without blocking the thread. */
export async function retryWhileOpen<T>(
  rename: () => Promise<T>,
  platform = process.platform,
): Promise<T> {
  for (const pause of PAUSES_MS) {
    try {
      return await rename();
    } catch (error) {
      if (!isInUse(error, platform)) throw error;
      await sleep(pause);
    }
  }
  return rename();
}

function isInUse(error: unknown, platform: string): boolean {
  return platform === 'win32' && hasCode(error, 'EPERM', 'EACCES', 'EBUSY');
}
