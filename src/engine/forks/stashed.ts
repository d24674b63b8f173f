import { askGit, tryGit } from '../system/git';
import type { Checkout } from './checkout';
import type { Reading } from './destination';
import type { Needed } from './fork';
import { Blocked } from './obstacle';

/**
 * Reads a target for a fork that builds on earlier work. Throws `Blocked` while a stash holds that
 * work. What is missing for another reason is the user's own choice, unless a second look finds it.
 */
export async function readWith(
  checkout: Checkout,
  needed: readonly Needed[],
  read: () => Promise<Reading>,
): Promise<Reading> {
  const reading = await read();
  const pathsOf = ({ files }: Needed): string[] => files.map((file) => checkout.prefix + file);
  const untouched = await Promise.all(
    needed.map((each) =>
      tryGit(checkout, [
        'diff-tree',
        '--quiet',
        '-r',
        each.before,
        reading.tree,
        '--',
        ...pathsOf(each),
      ]),
    ),
  );
  const missing = needed.filter((_, at) => untouched[at]?.code === 0);
  if (missing.length === 0) return reading;
  const stashed =
    (await askGit(checkout, ['stash', 'show', '--include-untracked', '--name-only']))?.split(
      '\n',
    ) ?? [];
  const held = missing.find((each) => pathsOf(each).some((path) => stashed.includes(path)));
  if (!held) return read();
  throw new Blocked({
    kind: 'stashed',
    text: `The work of ${held.name} is in a stash. To go on: git stash pop`,
  });
}
