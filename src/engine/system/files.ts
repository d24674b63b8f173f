import { randomInt } from 'node:crypto';
import { closeSync, fstatSync, mkdirSync, openSync, readFileSync, readSync } from 'node:fs';
import { chmodSync, realpathSync, rmSync, statSync, writeFileSync } from 'node:fs';
import type { Stats } from 'node:fs';
import { dirname } from 'node:path';
import { ifExists } from './errors';
import { renameOver } from './open-files';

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

/** Reads a JSON file that Vis itself wrote, atomically, and whose shape it therefore trusts. */
export function readJson<T>(path: string): T | undefined {
  const text = readText(path);
  return text ? (JSON.parse(text) as T) : undefined;
}

const cache = new Map<string, { stamp: string; value: unknown }>();
const MAX_CACHED = 64;

/** The same, parsed again only when the file has changed. Callers must not change what they get. */
export function readJsonCached<T>(path: string): T | undefined {
  const stamp = fileStamp(path);
  const known = cache.get(path);
  const entry = known?.stamp === stamp ? known : { stamp, value: readJson<T>(path) };
  cache.delete(path);
  cache.set(path, entry);
  for (const [oldest] of cache) if (cache.size > MAX_CACHED) cache.delete(oldest);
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
}

export function writeJson(path: string, value: unknown): void {
  writeText(path, JSON.stringify(value));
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
