import { mkdir } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import pLimit from 'p-limit';
import { copyTree } from '../../system/copy-tree';
import { Refusal } from '../../system/errors';
import { fileStamp } from '../../system/files';
import { allEnded } from '../../system/git';
import type { Checkout } from '../git/checkout';
import { runCommand } from '../commands/command';
import { entriesOf, statOf } from '../worktrees/disk';
import { pointersIn, repoint } from './repoint';

/** The system's own `cp` shares blocks where the file system can, and needs nothing of this thread. */
const CLONE: Partial<Record<NodeJS.Platform, readonly [string, ...string[]]>> = {
  linux: ['cp', '-a', '--reflink=auto'],
  darwin: ['/bin/cp', '-a', '-c'],
};

const COPIES_AT_ONCE = 4;

/** Copies `paths`, which start at the top. What points into `from` then points into `to`. */
export async function bringAlong(
  paths: readonly string[],
  from: Checkout,
  to: Checkout,
  signal?: AbortSignal,
): Promise<void> {
  const bring = async (source: string): Promise<void> => {
    signal?.throwIfAborted();
    const copy = join(to.top, relative(from.top, source));
    const [stats, there] = [await statOf(source), await statOf(copy)];
    if (!stats) return;
    if (there) {
      // What the fork has stays as it is.
      const entries = there.isDirectory() && stats.isDirectory() ? await entriesOf(source) : [];
      for (const { name } of entries) await bring(join(source, name));
      return;
    }
    await mkdir(dirname(copy), { recursive: true });
    const [pointers] = await allEnded([pointersIn(source, stats), clone(source, copy, signal)]);
    for (const pointer of pointers) await repoint(pointer, from.top, to.top);
  };
  const limit = pLimit(COPIES_AT_ONCE);
  await allEnded(paths.map((path) => limit(() => bring(join(from.top, path)))));
}

/** Changes when the user installs a package or edits a file that is brought. */
export async function stampOfBrought(paths: readonly string[], from: Checkout): Promise<string> {
  const stamps = [];
  for (const source of paths.map((path) => join(from.top, path))) {
    const inside = (await entriesOf(source)).map(({ name }) => join(source, name));
    const packages = await sitePackagesOf(source);
    stamps.push(relative(from.top, source), ...[source, ...inside, ...packages].map(fileStamp));
  }
  return stamps.join();
}

async function sitePackagesOf(venv: string): Promise<string[]> {
  const versions = (await entriesOf(join(venv, 'lib'))).map(({ name }) => join('lib', name));
  return ['Lib', ...versions].map((folder) => join(venv, folder, 'site-packages'));
}

async function clone(source: string, copy: string, signal?: AbortSignal): Promise<void> {
  const program = CLONE[process.platform];
  if (!program) return copyTree(source, copy);
  const result = await runCommand([...program, source, copy], dirname(copy), {}, { signal });
  if (!result.passed) throw new Refusal(`${source} could not be brought along.\n${result.output}`);
}
