import { stat, utimes } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { git } from '../../system/git';
import { type Checkout, indexOf } from '../git/checkout';
import { entriesOf, removeAll } from './disk';
import type { Reuse, Spares } from './spares';

/** File times move in steps of up to this, and the files of the last step would count as edited. */
const CLOCK_TICK_MS = 4;

/** Checks `commit` out in an empty worktree. Says whether it started from a spare. */
export async function fill(
  checkout: Checkout,
  commit: string,
  spares: Spares,
  reuse: Reuse | undefined,
): Promise<boolean> {
  const checkOut = (): Promise<string> => git(checkout, ['read-tree', '--reset', '-u', commit]);
  try {
    if (reuse && (await spares.take(checkout, reuse))) return await checkOut().then(() => true);
  } catch {
    // A spare only saves time. Whatever is wrong with more than the spare fails again below.
    for (const { name } of await entriesOf(checkout.top)) {
      if (name !== '.git') await removeAll(join(checkout.top, name));
    }
    await removeAll(indexOf(checkout));
  }
  return checkOut().then(() => false);
}

/** A time, by the clock of the file system at `top`, after that of every file written so far. */
export async function fileSystemTime(top: string): Promise<number> {
  await sleep(CLOCK_TICK_MS);
  await utimes(top, new Date(), new Date());
  return (await stat(top)).ctimeMs;
}
