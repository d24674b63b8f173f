import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { ifExists } from '../../system/errors';
import { RecentMap } from '../../system/recent';
import type { Checkout } from './checkout';

/** Past this many changed files, looking at each would hold the engine up. */
const MAX_FILES = 2000;

const known = new RecentMap<{ state: string; tree: string }>(64);

/**
 * A fork's work is read several times on its way to landing. This gives the last tree again while git
 * lists the same, and the `changed` files have not been touched. Otherwise it calls `write`.
 * `clockFile` was written before the listing.
 */
export async function cachedSnapshot(
  { top, filledAt }: Checkout,
  { digest, changed, clockFile }: { digest: string; changed: readonly string[]; clockFile: string },
  write: () => Promise<string>,
): Promise<string> {
  const clock = ifExists(() => lstatSync(clockFile, { bigint: true }));
  if (filledAt === undefined || !clock || changed.length > MAX_FILES) return write();
  const stats = changed.map((path) => ifExists(() => lstatSync(join(top, path), { bigint: true })));
  const stamps = stats.map((each) => each && [each.ino, each.mode, each.size, each.ctimeNs].join());
  const state = JSON.stringify([filledAt, digest, changed, stamps]);
  const last = known.get(top);
  if (last?.state === state) return last.tree;
  const tree = await write();
  // A file from the clock's current tick could change again, and keep its time.
  const isSettled = stats.every(
    (each) => !each || (each.dev === clock.dev && each.ctimeNs < clock.ctimeNs),
  );
  if (isSettled) known.set(top, { state, tree });
  return tree;
}

/** The next snapshot is written anew, and so puts back any object that `git prune` has taken. */
export function forgetSnapshot({ top }: Checkout): void {
  known.delete(top);
}
