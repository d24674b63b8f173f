import { Refusal } from '../system/errors';
import { askGit, tryGit } from '../system/git';
import type { Checkout } from './checkout';
import type { Reading } from './destination';
import type { Needed } from './fork';
import { Blocked } from './obstacle';

/** Those whose files are all, in `tree`, as they were before the landing. */
export async function missingIn(
  checkout: Checkout,
  tree: string,
  needed: readonly Needed[],
): Promise<Needed[]> {
  const missing: Needed[] = [];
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
  needed: readonly Needed[],
  read: () => Promise<Reading>,
  looks = 3,
): Promise<Reading> {
  const reading = await read();
  const [missing] = await missingIn(checkout, reading.tree, needed);
  if (!missing) return reading;
  const stashed = (
    await askGit(checkout, ['stash', 'show', '--include-untracked', '--name-only'])
  )?.split('\n');
  if (pathsOf(checkout, missing).some((path) => stashed?.includes(path))) {
    throw new Blocked({
      kind: 'stashed',
      text: `The work of ${missing.name} is in a stash. To go on: git stash pop`,
    });
  }
  // Git may have been bringing it back in that instant.
  if (looks > 1) return readWith(checkout, needed, read, looks - 1);
  throw new Refusal(missing.gone);
}

function pathsOf({ prefix }: Checkout, { files }: Needed): string[] {
  return files.map((file) => prefix + file);
}
