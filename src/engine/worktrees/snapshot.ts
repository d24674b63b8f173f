import { randomUUID } from 'node:crypto';
import { existsSync, lstatSync, readdirSync } from 'node:fs';
import { copyFile, rm, stat, utimes } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { ifExists, Refusal } from '../system/errors';
import { inSlices } from '../system/slices';
import { assertAtRest, type Checkout } from './checkout';
import { statOf } from './disk';
import { git, gitEach, gitList, type Place } from './git';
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
    const { filledAt } = checkout;
    if (filledAt !== undefined) await trustIndex(place.index);
    const { tracked, doubtful, others } = await listFiles(place);
    const touched =
      filledAt === undefined ? [] : await inSlices(touchedSince(filledAt, place.top, tracked));
    const isRecord = (path: string): boolean => `${path}/`.startsWith(`${checkout.prefix}.vis/`);
    const submodules = submodulesOf(place.top, tracked);
    const unlisted = [...others, ...submodules].filter((path) => !isRecord(path));
    const added = await filesAmong(place.top, unlisted, submodules);
    await assertModest(place.top, added);

    const dropped = [...tracked.keys()].filter(isRecord).concat(submodules);
    const isFile = new Set(added);
    const stale = [...new Set([...doubtful, ...touched])].filter(
      (path) => !isRecord(path) && !isBelow(path, isFile),
    );
    // An entry that is written anew has no flags and no timestamps, so git reads its file.
    const entries = [
      ...stale.map((path) => `${tracked.get(path)}\t${path}`),
      ...dropped.map((path) => `${tracked.get(path)?.replace(/^\d+/, '0')}\t${path}`),
    ];
    await trustIndex(place.index);
    await gitEach(place, ['update-index', '-z', '--index-info'], entries);
    await trustIndex(place.index);
    await gitEach(place, UPDATE, [...stale, ...added]);
    await trustIndex(place.index);
    return git(place, ['write-tree']);
  });
}

/** Git reads the files that are as young as the index, so the copy must not look any younger. */
async function copyIndex(from: string, to: string): Promise<void> {
  if (!existsSync(from)) return;
  const seconds = Math.floor((await stat(from)).mtimeMs / 1000);
  await copyFile(from, to);
  await utimes(to, seconds, seconds);
}

/** Keeps git from doing that again on each write of the index. */
async function trustIndex(index: string): Promise<void> {
  const later = new Date(Date.now() + 60_000);
  if (existsSync(index)) await utimes(index, later, later);
}

/**
 * Git tells time in seconds, so it would read every file of a fork to see which were edited in the
 * second of their checkout. The file system knows more exactly.
 */
function* touchedSince(
  time: number,
  top: string,
  tracked: Listing['tracked'],
): Generator<string | undefined> {
  for (const path of tracked.keys()) {
    const stats = ifExists(() => lstatSync(`${top}/${path}`));
    yield stats && !stats.isDirectory() && stats.ctimeMs >= time ? path : undefined;
  }
}

interface Listing {
  /** The mode and object of each path in the index. */
  readonly tracked: Map<string, string>;
  /** Tracked files that have changed, or that git was told not to look at. */
  readonly doubtful: string[];
  readonly others: string[];
}

async function listFiles(place: Place): Promise<Listing> {
  const listing: Listing = { tracked: new Map(), doubtful: [], others: [] };
  const asked = ['--stage', '--modified', '--others', '--exclude-standard'];
  for (const line of await gitList(place, ['ls-files', '-z', '-v', ...asked])) {
    if (line.startsWith('?')) {
      listing.others.push(line.slice(2));
      continue;
    }
    const tab = line.indexOf('\t');
    const path = line.slice(tab + 1);
    if (line[tab - 1] !== '0') {
      throw new Refusal(`${join(place.top, path)} has an unresolved conflict. Resolve it first.`);
    }
    listing.tracked.set(path, line.slice(2, tab - 2));
    if (line.startsWith('H') || line.startsWith(SUBMODULE, 2)) continue;
    const sparse = /^s/i.test(line) && !(await statOf(join(place.top, path)));
    if (!sparse) listing.doubtful.push(path);
  }
  return listing;
}

/** Whether a folder above `path` has become one of `files`. */
function isBelow(path: string, files: ReadonlySet<string>): boolean {
  const folder = posix.dirname(path);
  return folder !== '.' && (files.has(folder) || isBelow(folder, files));
}

/** Without those that are not checked out. */
function submodulesOf(top: string, tracked: Listing['tracked']): string[] {
  return [...tracked]
    .filter(([, entry]) => entry.startsWith(SUBMODULE))
    .map(([path]) => path)
    .filter((path) => ifExists(() => readdirSync(join(top, path)).length));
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
  const { tracked, others } = await listFiles({ top });
  const files = [...tracked].flatMap(([path, entry]) => (entry.startsWith(SUBMODULE) ? [] : path));
  const submodules = submodulesOf(top, tracked);
  return filesAmong(top, [...files, ...others, ...submodules], submodules);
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
