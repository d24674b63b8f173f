import { setTimeout as sleep } from 'node:timers/promises';
import { tryLock } from '../system/lock';

/** Takes the lock `folder`, however long its holder needs, and returns what releases it. */
export async function waitForLock(folder: string, signal?: AbortSignal): Promise<() => void> {
  for (;;) {
    signal?.throwIfAborted();
    const release = tryLock(folder);
    if (release) return release;
    await sleep(10 + Math.random() * 30);
  }
}
