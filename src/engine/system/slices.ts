import { setImmediate } from 'node:timers/promises';

const SLICE_MS = 10;

/** Collects what `steps` yields, giving up the thread every few milliseconds. */
export async function inSlices<T>(
  steps: Iterable<T | undefined>,
  limit = Infinity,
  signal?: AbortSignal,
): Promise<T[]> {
  const found: T[] = [];
  let started = performance.now();
  for (const step of steps) {
    if (step !== undefined && found.push(step) >= limit) break;
    if (performance.now() - started < SLICE_MS) continue;
    await setImmediate();
    if (signal?.aborted) break;
    started = performance.now();
  }
  return found;
}
