import { lstatSync, realpathSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { ifExists, unless } from '../../../system/errors';
import { gitBytes, gitList, tryGit } from '../../../system/git';
import { isInside } from '../../../system/paths';
import { inSlices } from '../../../system/slices';
import { walk } from '../search/walk';
import { readBytes } from '../text-file';
import { type BytesChange, sameBytes } from './edits';

/** How much is held in memory for one command. Changes beyond it cannot be undone. */
const MAX_FILES = 2000;
const MAX_BYTES = 64 * 2 ** 20;
const MAX_FILE_BYTES = 4 * 2 ** 20;

const FOLDER_MODE = '040000';

/** The file system's clock lags by up to this. */
const CLOCK_LAG_MS = 20;

interface Content {
  /** `null` for a folder too. */
  readonly bytes: Buffer | null;
  readonly mode?: number;
  /** When the file was made, where the file system knows. */
  readonly born?: number;
}

/** Tells which files may differ from a base, and what the base holds. */
interface Base {
  /** The files that differed from the base at the start, and those that it does not cover. */
  readonly differing: readonly string[];
  readonly unknown: readonly string[];
  differingNow(): Promise<string[]>;
  content(path: string): Promise<Content | undefined>;
}

/**
 * Takes a snapshot of `cwd`, and returns a function that lists the changes since. Git already has
 * every clean file, so only the others are read. Ignored files and the record are left out.
 */
export async function watchChanges(cwd: string): Promise<() => Promise<BytesChange[]>> {
  const started = Date.now() - CLOCK_LAG_MS;
  const base = (await gitBase(cwd)) ?? (await emptyBase(cwd));
  const unwatched = new Set([join(cwd, '.vis'), ...base.unknown]);
  const watched = (path: string): boolean =>
    !unwatched.has(path) && (path === cwd || (isInside(cwd, path) && watched(dirname(path))));
  const early = new Map(await inSlices(contents(base.differing.filter(watched))));

  return async () => {
    const paths = new Set([...early.keys(), ...(await base.differingNow()).filter(watched)]);
    const changes: BytesChange[] = [];
    const moved: BytesChange[] = [];
    for (const [path, after] of await inSlices(contents([...paths]))) {
      const before = after && (early.has(path) ? early.get(path) : await base.content(path));
      if (!before || !after || sameBytes(before.bytes, after.bytes)) continue;
      const list = !before.bytes && after.born && after.born < started ? moved : changes;
      list.push({ path, before: before.bytes, after: after.bytes, mode: before.mode });
    }
    // Undoing a move whose origin is unknown would delete the only copy.
    const hasOrigin = ({ after }: BytesChange): boolean =>
      changes.some(({ before }) => sameBytes(before, after));
    return [...changes, ...moved.filter(hasOrigin)];
  };
}

/** Yields `undefined` for special files and for those over a limit. */
function* contents(paths: readonly string[]): Generator<[string, Content | undefined]> {
  let room = MAX_BYTES;
  const read = (path: string): Content | undefined => {
    const stats = ifExists(() => lstatSync(path));
    if (!stats || stats.isDirectory()) return { bytes: null };
    if (!stats.isFile() || stats.size > Math.min(room, MAX_FILE_BYTES)) return undefined;
    room -= stats.size;
    return { bytes: readBytes(path, path), mode: stats.mode & 0o777, born: stats.birthtimeMs };
  };
  for (const [at, path] of paths.entries()) {
    yield [path, at < MAX_FILES ? unless(['EACCES', 'EPERM'], () => read(path)) : undefined];
  }
}

async function gitBase(cwd: string): Promise<Base | undefined> {
  const found = await tryGit({ top: cwd }, ['rev-parse', '--show-toplevel', 'HEAD']).catch(
    () => undefined,
  );
  const [named, head] = found?.code === 0 ? found.stdout.toString().split('\n') : [];
  if (!named || !head) return undefined;
  const repository = { top: realpathSync.native(named) };
  const full = (name: string): string => resolve(repository.top, name);
  const flags = ['-z', '--no-renames', '--ignore-submodules'];
  const status = (): Promise<string[]> =>
    gitList(repository, [
      'status',
      '--porcelain',
      '-uall',
      '--ignored=matching',
      ...flags,
      '--',
      cwd,
    ]);
  const listed = (lines: string[], ignored: boolean): string[] =>
    lines.filter((line) => line.startsWith('!!') === ignored).map((line) => full(line.slice(3)));
  const first = await status();
  return {
    differing: listed(first, false),
    unknown: listed(first, true),
    async differingNow() {
      const [now, committed] = await Promise.all([
        status(),
        gitList(repository, ['diff', '--name-only', '--cached', ...flags, head, '--', cwd]),
      ]);
      return [...listed(now, false), ...committed.map(full)];
    },
    async content(path) {
      const [entry] = await gitList(repository, ['ls-tree', '-z', '--long', head, '--', path]);
      if (!entry || entry.startsWith(FOLDER_MODE)) return { bytes: null };
      const [, mode, size, name] = /^100(\d+) blob \w+ +(\d+)\t(.*)$/s.exec(entry) ?? [];
      if (!mode || Number(size) > MAX_FILE_BYTES) return undefined;
      return {
        bytes: await gitBytes(repository, ['cat-file', '--filters', `${head}:${name}`]),
        mode: parseInt(mode, 8),
      };
    },
  };
}

/** Outside git every file is read, if there are few enough. */
async function emptyBase(cwd: string): Promise<Base> {
  const list = async (skipped?: string[]): Promise<string[]> =>
    (await inSlices(walk(cwd, { skipped }), MAX_FILES)).map(({ path }) => path);
  const ignored: string[] = [];
  const differing = await list(ignored);
  return {
    differing,
    unknown: differing.length < MAX_FILES ? ignored : [cwd],
    differingNow: list,
    content: () => Promise.resolve({ bytes: null }),
  };
}
