import { Refusal } from '../../system/errors';
import { askGit, tryGit } from '../../system/git';
import type { EarlierLanding } from '../fork';
import type { Checkout } from '../git/checkout';
import { Blocked } from '../git/obstacle';
import { type Destination, readTarget, type TargetState } from './destination';

/** Those whose files are all, in `tree`, as they were before the landing. */
export async function missingIn(
  checkout: Checkout,
  tree: string,
  needed: readonly EarlierLanding[],
): Promise<EarlierLanding[]> {
  const missing: EarlierLanding[] = [];
  for (const each of needed) {
    const paths = each.files.map((file) => checkout.prefix + file);
    const args = ['diff-tree', '--quiet', '-r', each.before, tree, '--', ...paths];
    if ((await tryGit(checkout, args)).code === 0) missing.push(each);
  }
  return missing;
}

/** Reads a target for a fork, unless work that it builds on has gone. Throws `Blocked` if a stash holds that. */
export async function readWith(
  checkout: Checkout,
  needed: readonly EarlierLanding[],
  destination: Destination,
  looks = 3,
): Promise<TargetState> {
  const reading = await readTarget(destination);
  const [missing] = await missingIn(checkout, reading.tree, needed);
  if (!missing) return reading;
  await assertUnstashed(checkout, reading.tree, [missing]);
  // Git may have been restoring the stash just then.
  if (looks > 1) return readWith(checkout, needed, destination, looks - 1);
  throw new Refusal(missing.gone);
}

/** Throws `Blocked` while the latest stash has taken files of one of these landings out of `tree`. */
export async function assertUnstashed(
  checkout: Checkout,
  tree: string,
  landings: readonly EarlierLanding[],
): Promise<void> {
  if (landings.length === 0) return;
  const listed = await askGit(checkout, ['stash', 'show', '--include-untracked', '--name-only']);
  const stashed = new Set(listed?.split('\n'));
  const inStash = landings.flatMap((landing) => {
    const files = landing.files.filter((file) => stashed.has(checkout.prefix + file));
    return files.length > 0 ? { ...landing, files } : [];
  });
  const [missing] = await missingIn(checkout, tree, inStash);
  if (!missing) return;
  throw new Blocked(`The work of ${missing.name} is in a stash. To go on: git stash pop`);
}
