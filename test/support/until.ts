import { setTimeout as sleep } from 'node:timers/promises';

/** Waits for `condition` to give something. `context` adds to the message if it never does. */
export async function until<T>(
  condition: () => T | Promise<T>,
  context: () => string = () => '',
  patienceMs = 60_000,
) {
  for (const deadline = Date.now() + patienceMs; Date.now() < deadline; await sleep(10)) {
    const value = await condition();
    if (value) return value;
  }
  throw new Error(`Waited in vain for ${condition}\n${context()}`);
}
