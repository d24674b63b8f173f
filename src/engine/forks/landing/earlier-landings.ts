import { Refusal } from '../../system/errors';
import { askGit, tryGit } from '../../system/git';
import type { Checkout } from '../git/checkout';
import type { TargetState } from './destination';
import type { EarlierLanding } from '../fork';
import { Blocked } from '../git/obstacle';

/** Those whose files are all, in `tree`, as they were before the landing. */
export async function missingIn(
  checkout: Checkout,
  tree: string,
  needed: readonly EarlierLanding[],
): Promise<EarlierLanding[]> {
  const missing: EarlierLanding[] = [];
  for (const each of needed) {
    const args = [
      'diff-tree',
      '--quiet',
      '-r',
      each.before,
      tree,
      '--',
      ...pathsOf(checkout, each),
    ];
    if ((await tryGit(checkout, args)).code === 0) missing.push(each);
  }
  return missing;
}

/** Reads a target for a fork, unless work that it builds on has gone. Throws `Blocked` if a stash holds that. */
export async function readWith(
  checkout: Checkout,
  needed: readonly EarlierLanding[],
  read: () => Promise<TargetState>,
  looks = 3,
): Promise<TargetState> {
  const reading = await read();
  const [missing] = await missingIn(checkout, reading.tree, needed);
  if (!missing) return reading;
  await assertUnstashed(checkout, reading.tree, [missing]);
  // Git may have been restoring the stash just then.
  if (looks > 1) return readWith(checkout, needed, read, looks - 1);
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
  const held = landings.flatMap((landing) => {
    const files = landing.files.filter((file) => stashed.has(checkout.prefix + file));
    return files.length > 0 ? { ...landing, files } : [];
  });
  const [missing] = await missingIn(checkout, tree, held);
  if (!missing) return;
  const text = `The work of ${missing.name} is in a stash. To go on: git stash pop`;
  throw new Blocked({ kind: 'stashed', text });
}

function pathsOf({ prefix }: Checkout, { files }: EarlierLanding): string[] {
  return files.map((file) => prefix + file);
}
