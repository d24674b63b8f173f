import { randomInt } from 'node:crypto';
import {
  chmodSync,
  closeSync,
  fstatSync,
  fsyncSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  realpathSync,
  rmSync,
  type Stats,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { ifExists, Refusal, unless } from './errors';
import { renameOver } from './open-files';
import { RecentMap } from './recent';

export function readText(path: string): string | undefined {
  return ifExists(() => readFileSync(path, 'utf8'));
}

/** A file from the byte `start` on. A negative `start` counts from its end. Empty if it is missing. */
export function readFrom(path: string, start: number, most = Infinity): Buffer {
  const file = ifExists(() => openSync(path, 'r'));
  if (file === undefined) return Buffer.alloc(0);
  try {
    const { size } = fstatSync(file);
    const from = start < 0 ? Math.max(size + start, 0) : Math.min(start, size);
    const bytes = Buffer.alloc(Math.min(size - from, most));
    return bytes.subarray(0, readSync(file, bytes, 0, bytes.length, from));
  } finally {
    closeSync(file);
  }
}

/** A file that Vis wrote is empty or cut short, as after a power cut. */
export class DamagedFile extends Refusal {
  constructor(readonly path: string) {
    super(
      `${path} is damaged: it is empty or was only partly written. Restore it from a backup, or delete it to go on without what it held.`,
    );
  }
}

/** Set during `skippingDamagedFiles`. */
let damagedFiles: Set<string> | undefined;

/**
 * For reports, never for decisions: while the synchronous `work` runs, a damaged file reads as
 * missing. `damaged` has a message for each one.
 */
export function skippingDamagedFiles<T>(work: () => T): { value: T; damaged: string[] } {
  const outer = damagedFiles;
  const found = (damagedFiles = new Set<string>());
  try {
    return { value: work(), damaged: [...found].map((path) => new DamagedFile(path).message) };
  } finally {
    damagedFiles = outer;
  }
}

/** Reads a JSON file that Vis itself wrote, and whose shape it trusts. Throws `DamagedFile`. */
export function readJson<T>(path: string): T | undefined {
  const text = readText(path);
  if (text === undefined) return undefined;
  const value = parseJsonOrSkip<T>(path, text);
  if (value === undefined && !damagedFiles) throw new DamagedFile(path);
  return value;
}

/** For a file that is safe to go on without: a damaged one reads as missing. */
export function readJsonOrSkip<T>(path: string): T | undefined {
  const text = readText(path);
  return text === undefined ? undefined : parseJsonOrSkip<T>(path, text);
}

/** The same, for the text of the file at `path`. */
export function parseJsonOrSkip<T>(path: string, text: string): T | undefined {
  try {
    return JSON.parse(text) as T;
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    damagedFiles?.add(path);
    return undefined;
  }
}

const cache = new RecentMap<{ stamp: string; value: unknown }>(64);

/** Like `readJson`, but parsed again only when the file has changed. Callers must not change what they get. */
export function readJsonCached<T>(path: string): T | undefined {
  const stamp = fileStamp(path);
  const known = cache.get(path);
  const entry = known?.stamp === stamp ? known : { stamp, value: readJson<T>(path) };
  cache.delete(path);
  // A damaged file that was skipped must fail for the next reader.
  if (entry.value !== undefined) cache.set(path, entry);
  return entry.value as T | undefined;
}

/**
 * Replaces a file so that no reader sees part of it. `durable` also waits for the disk. This is not
 * left to `write-file-atomic`, which takes the short write of a full disk for a whole one.
 */
export function writeText(path: string, text: string | Buffer, { durable = false } = {}): void {
  mkdirSync(dirname(path), { recursive: true });
  const old = statSync(path, { throwIfNoEntry: false });
  const target = old ? realpathSync.native(path) : path;
  const draft = `${target}.${randomInt(1e8, 1e9)}`;
  try {
    writeFileSync(draft, text, { flush: durable, mode: old?.mode });
    if (old) chmodSync(draft, old.mode);
    renameOver(draft, target);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
  if (durable) syncFolder(dirname(target));
}

/** Waits until the folder's entries, such as a rename, are on disk. Windows and some mounts cannot. */
export function syncFolder(folder: string): void {
  unless(['EPERM', 'EISDIR', 'EINVAL', 'ENOTSUP'], () => {
    const descriptor = openSync(folder, 'r');
    try {
      fsyncSync(descriptor);
    } finally {
      closeSync(descriptor);
    }
  });
}

/** Pass `durable` wherever losing the file would lose work or a decision. */
export function writeJson(path: string, value: unknown, { durable = false } = {}): void {
  writeText(path, JSON.stringify(value), { durable });
}

/** The objects of a JSON-lines text. A line that a crash tore, or that a read cut, is left out. */
export function parseJsonLines<T extends object>(text: string): T[] {
  return text.split('\n').flatMap((line) => {
    try {
      return line.startsWith('{') ? [JSON.parse(line) as T] : [];
    } catch (error) {
      if (error instanceof SyntaxError) return [];
      throw error;
    }
  });
}

/** Changes whenever the file does. Empty where there is no file. */
export function stampOf(stats: Stats | undefined): string {
  return stats ? `${stats.ino}:${stats.size}:${stats.mtimeMs}:${stats.ctimeMs}` : '';
}

export function fileStamp(path: string): string {
  return stampOf(ifExists(() => statSync(path, { throwIfNoEntry: false })));
}

/** The paths of a folder's entries. A missing folder has none. */
export function pathsIn(folder: string): string[] {
  return (ifExists(() => readdirSync(folder)) ?? []).map((name) => join(folder, name));
}
