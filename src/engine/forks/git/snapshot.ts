import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { copyFile, rm, utimes } from 'node:fs/promises';
import { join, posix, resolve } from 'node:path';
import { ifExists, Refusal, unless } from '../../system/errors';
import { readText } from '../../system/files';
import { git, gitEach, type GitLocation } from '../../system/git';
import { isWithin, statOf } from '../worktrees/disk';
import { type Checkout, indexOf } from './checkout';
import { cachedSnapshot } from './known-snapshots';
import { listFiles, type Listing } from './listing';
import { operationIn } from './obstacle';
import { isUntouched } from './submodules';
import { SUBMODULE } from './trees';

/** Untracked files are copied into git's store, where a forgotten data set would stay for weeks. */
const MAX_NEW_FILES = 50_000;
const MAX_NEW_BYTES = 1024 ** 3;

const UPDATE = ['update-index', '--add', '--remove', '--replace', '-z', '--stdin'];

/** Runs `work` with a temporary index in the folder `scratch`. */
export async function withIndex<T>(
  checkout: Checkout,
  scratch: string,
  work: (place: GitLocation & { index: string }) => Promise<T>,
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
  const operation = operationIn(checkout);
  if (operation) throw new Refusal(operation);
  return withIndex(checkout, scratch, async (place) => {
    const setClock = await copyIndex(checkout, place.index);
    const listing = await listFiles(place, checkout.filledAt);
    const { tracked, modified, unwatched, others, digest } = listing;
    const isRecord = (path: string): boolean => `${path}/`.startsWith(`${checkout.prefix}.vis/`);
    const submodules = await unfolded(checkout, tracked);
    const brought = new Set(checkout.brought);
    const unlisted = [...others, ...submodules].filter(
      (path) => !isRecord(path) && !isWithin(path, brought) && !isOtherWorktree(checkout, path),
    );
    const added = await newFiles(place.top, await filesAmong(place.top, unlisted, submodules));

    // An entry that is written anew has no flags and no timestamps, so git reads its file.
    const renewed = unwatched.map((path) => `${tracked.get(path)}\t${path}`);
    const dropped = [...[...tracked.keys()].filter(isRecord), ...submodules].map(
      (path) => `${tracked.get(path)?.replace(/^\d+/, '0')}\t${path}`,
    );
    const isFile = new Set(added);
    const stale = [...modified, ...unwatched].filter(
      (path) => !isRecord(path) && !isWithin(posix.dirname(path), isFile),
    );
    const changed = [...stale, ...added];
    const write = async (): Promise<string> => {
      await gitEach(place, ['update-index', '-z', '--index-info'], [...renewed, ...dropped]);
      await setClock();
      await gitEach(place, UPDATE, changed);
      await setClock();
      return git(place, ['write-tree']);
    };
    // The listing does not show which commit a submodule is at.
    const hasSubmodules = [...tracked.values()].some((entry) => entry.startsWith(SUBMODULE));
    if (hasSubmodules) return write();
    return cachedSnapshot(checkout, { digest, changed, clockFile: place.index }, write);
  });
}

/**
 * Git tells time in seconds, and so reads every file that is as young as the index. The user's copy
 * must therefore keep its age. In a fork that would be all the files, and `listFiles` knows better,
 * so its copy is dated ahead. Returns what dates the copy again after git has written it.
 */
async function copyIndex(checkout: Checkout, copy: string): Promise<() => Promise<void>> {
  const [real, { filledAt }] = [indexOf(checkout), checkout];
  const stats = await statOf(real);
  if (!stats) return () => Promise.resolve();
  const seconds = Math.floor((filledAt === undefined ? stats.mtimeMs : Date.now() + 60_000) / 1000);
  const setClock = (): Promise<void> => utimes(copy, seconds, seconds);
  await copyFile(real, copy);
  await setClock();
  return setClock;
}

/** Another checkout of this repository is the files of another branch, wherever it is kept. */
function isOtherWorktree(
  { top, commonDir, ownGitDir = commonDir }: Checkout,
  path: string,
): boolean {
  if (!path.endsWith('/')) return false;
  const link = unless(['EISDIR'], () => readText(join(top, path, '.git')));
  const gitDir = /^gitdir: (.*)/.exec(link ?? '')?.[1];
  const real = (folder: string): string | undefined => ifExists(() => realpathSync.native(folder));
  return (
    !!gitDir && [commonDir, ownGitDir].map(real).includes(real(resolve(top, path, gitDir, '../..')))
  );
}

/** The submodules whose files count as plain files. */
async function unfolded(
  { top, ofBranch }: Checkout,
  tracked: Listing['tracked'],
): Promise<string[]> {
  const paths = [];
  for (const path of submodulesOf(top, tracked)) {
    const commit = tracked.get(path)?.split(' ')[1];
    if (!ofBranch || !(await isUntouched(join(top, path), commit))) paths.push(path);
  }
  return paths;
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

/** `paths` less the placeholders of a sandbox. Refuses what is too much to copy. */
async function newFiles(top: string, paths: string[]): Promise<string[]> {
  const refuse = (what: string, path: string | undefined): never => {
    throw new Refusal(`${top} has ${what}, such as ${path}. Add them to .gitignore.`);
  };
  if (paths.length > MAX_NEW_FILES) {
    refuse(`over ${MAX_NEW_FILES} untracked files`, paths[paths.length >> 1]);
  }
  const files = [];
  let total = 0;
  let largest = { path: '', size: 0 };
  for (const path of paths) {
    if (path.includes('\uFFFD')) refuse('file names that are not UTF-8', path);
    const stats = await statOf(join(top, path));
    const size = stats?.size ?? 0;
    // While a command runs, a sandbox holds the paths that it guards with empty, read-only files.
    if (!stats || size > 0 || stats.mode & 0o222) files.push(path);
    if (size > largest.size) largest = { path, size };
    total += size;
  }
  if (total > MAX_NEW_BYTES) refuse('over 1 GB of untracked files', largest.path);
  return files;
}
