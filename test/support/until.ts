import { setTimeout as sleep } from 'node:timers/promises';

/** Long enough for a slow machine. Shorten it to see a failure sooner. */
export const PATIENCE_MS = Number(process.env.VIS_TEST_PATIENCE_MS ?? 60_000);

/** Waits for `condition` to give something. `context` adds to the message if it never does. */
export async function until<T>(
  condition: () => T | Promise<T>,
  context: () => string = () => '',
  patienceMs = PATIENCE_MS,
) {
  for (const deadline = Date.now() + patienceMs; Date.now() < deadline; await sleep(10)) {
    const value = await condition();
    if (value) return value;
  }
  throw new Error(`Waited in vain for ${condition}\n${context()}`);
}
