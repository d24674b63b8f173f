import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync } from 'node:fs';
import { copyFile, rm, stat, utimes } from 'node:fs/promises';
import { join } from 'node:path';
import { ifExists, Refusal } from '../system/errors';
import { assertAtRest, type Checkout } from './checkout';
import { statOf } from './disk';
import { allEnded, git, gitEach, gitList, type Place } from './git';
import { SUBMODULE } from './trees';

/** Untracked files are copied into git's store, where a forgotten data set would stay for weeks. */
const MAX_NEW_FILES = 50_000;
const MAX_NEW_BYTES = 1024 ** 3;

const UPDATE = ['update-index', '--add', '--remove', '--replace', '-z', '--stdin'];

/** Lends `work` a throwaway index in the folder `scratch`. */
export async function withIndex<T>(
  checkout: Checkout,
  scratch: string,
  work: (place: Required<Place>) => Promise<T>,
): Promise<T> {
  const index = join(scratch, `index-${randomUUID()}`);
  try {
    return await work({ ...checkout, index });
  } finally {
    await rm(index, { force: true });
  }
}

/**
 * The files as they are on disk, as a git tree: untracked ones too, but not ignored ones or the
 * record. The files of a submodule count as plain files. The real index is only read.
 */
export function snapshot(checkout: Checkout, scratch: string): Promise<string> {
  assertAtRest(checkout);
  return withIndex(checkout, scratch, async (place) => {
    await copyIndex(join(checkout.gitDir, 'index'), place.index);
    const isRecord = (path: string): boolean => `${path}/`.startsWith(`${checkout.prefix}.vis/`);
    const update = (): Promise<string> => git(place, ['add', '--update', '--sparse']);
    const [tracked, others] = await allEnded([
      readIndex(checkout),
      gitList(checkout, ['ls-files', '-z', '--others', '--exclude-standard']),
      update(),
    ]);
    const submodules = tracked.submodules.filter((path) => holdsFiles(join(place.top, path)));
    const unlisted = [...others, ...submodules].filter((path) => !isRecord(path));
    const added = await filesAmong(place.top, unlisted, submodules);
    await assertModest(place.top, added);

    const flag = (option: string, paths: string[]): Promise<void> =>
      gitEach(place, ['update-index', option, '-z', '--stdin'], paths);
    const present = await existing(place.top, tracked.skipped);
    await flag('--no-assume-unchanged', tracked.assumed);
    await flag('--no-skip-worktree', present);
    if (tracked.assumed.length + present.length > 0) await update();
    await flag('--force-remove', [...tracked.all.filter(isRecord), ...submodules]);
    await gitEach(place, UPDATE, added);
    return git(place, ['write-tree']);
  });
}

/** Git distrusts entries as young as the index, so the copy must not look any younger. */
async function copyIndex(from: string, to: string): Promise<void> {
  if (!existsSync(from)) return;
  const seconds = Math.floor((await stat(from)).mtimeMs / 1000);
  await copyFile(from, to);
  await utimes(to, seconds, seconds);
}

type Tracked = Record<'all' | 'assumed' | 'skipped' | 'submodules', string[]>;

async function readIndex(place: Place): Promise<Tracked> {
  const tracked: Tracked = { all: [], assumed: [], skipped: [], submodules: [] };
  for (const line of await gitList(place, ['ls-files', '-z', '-v', '--stage'])) {
    const tab = line.indexOf('\t');
    const path = line.slice(tab + 1);
    if (line[tab - 1] !== '0') {
      throw new Refusal(`${join(place.top, path)} has an unresolved conflict. Resolve it first.`);
    }
    tracked.all.push(path);
    if (/^[a-z]/.test(line)) tracked.assumed.push(path);
    if (/^s/i.test(line)) tracked.skipped.push(path);
    if (line.startsWith(SUBMODULE, 2)) tracked.submodules.push(path);
  }
  return tracked;
}

/** False for a submodule that is not checked out. */
function holdsFiles(folder: string): boolean {
  return Boolean(ifExists(() => readdirSync(folder).length));
}

/** `paths`, with each repository among them replaced by its files. Git ends those in a slash. */
async function filesAmong(top: string, paths: string[], submodules: string[]): Promise<string[]> {
  const isNested = (path: string): boolean => path.endsWith('/') || submodules.includes(path);
  let files = paths.filter((path) => !isNested(path));
  for (const path of paths.filter(isNested)) {
    const inner = await filesOf(join(top, path));
    files = files.concat(inner.map((file) => `${path.replace(/\/$/, '')}/${file}`));
  }
  return files;
}

async function filesOf(top: string): Promise<string[]> {
  // Files put where a submodule is not checked out show as its removal, which is refused.
  if (!existsSync(join(top, '.git'))) return [];
  const listed = await gitList({ top }, ['ls-files', '-z', '-co', '--exclude-standard']);
  return filesAmong(top, listed, (await readIndex({ top })).submodules);
}

async function existing(top: string, paths: string[]): Promise<string[]> {
  const found = [];
  for (const path of paths) if (await statOf(join(top, path))) found.push(path);
  return found;
}

async function assertModest(top: string, paths: string[]): Promise<void> {
  const refuse = (what: string, path: string | undefined): never => {
    throw new Refusal(`${top} has ${what}, such as ${path}. Add them to .gitignore.`);
  };
  if (paths.length > MAX_NEW_FILES) {
    refuse(`over ${MAX_NEW_FILES} untracked files`, paths[paths.length >> 1]);
  }
  let total = 0;
  let largest = { path: '', size: 0 };
  for (const path of paths) {
    if (path.includes('\uFFFD')) refuse('file names that are not UTF-8', path);
    const size = (await statOf(join(top, path)))?.size ?? 0;
    if (size > largest.size) largest = { path, size };
    total += size;
  }
  if (total > MAX_NEW_BYTES) refuse('over 1 GB of untracked files', largest.path);
}
