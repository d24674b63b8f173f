import { accessSync, constants, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { Script } from 'node:vm';
import { unless, UNWRITABLE } from './errors';
import { fileStamp, writeText } from './files';

/** The first line of a cache. V8's own bytes follow it. */
interface Header {
  /** The bundle and the runtime that it is for. V8 compares only a source's length. */
  readonly of: string;
  /** Hashes of the uses whose functions it holds. */
  readonly uses: readonly number[];
}

const MAX_USES = 32;
/** An installation that cannot be written to does without a cache. */
const UNUSABLE = ['ENOENT', 'ENOTDIR', 'EEXIST', ...UNWRITABLE];

/**
 * Requires a bundle without compiling again what earlier processes have compiled. The first process
 * with each `use` adds the functions that it ran. The cache is code, so it lies beside the bundle,
 * where nobody can change it who could not change that. Node 20 has no cache of its own.
 */
export function requireCached<T>(file: string, use: string): T {
  const folder = dirname(file);
  const path = join(folder, 'cache', `${basename(file, '.js')}-${process.versions.v8}`);
  const of = `${fileStamp(file)} ${process.arch}`;
  const saved = unless(UNUSABLE, () => readFileSync(path)) ?? Buffer.alloc(0);
  const end = saved.indexOf('\n');
  const line = saved.toString('utf8', 0, end);
  const isCurrent = end > 0 && line.startsWith(JSON.stringify({ of }).slice(0, -1));
  const source = readFileSync(file, 'utf8');
  const script = new Script(`(function (module, require, __filename, __dirname) {${source}\n})`, {
    filename: file,
    cachedData: isCurrent ? saved.subarray(end + 1) : undefined,
  });

  const uses = isCurrent && !script.cachedDataRejected ? (JSON.parse(line) as Header).uses : [];
  const hash = Buffer.from(use).reduce((sum, byte) => (sum * 31 + byte) % 65_521, 0);
  const save = (): void => {
    accessSync(folder, constants.W_OK);
    const header = Buffer.from(`${JSON.stringify({ of, uses: [...uses, hash] })}\n`);
    // V8 would run a torn cache without noticing.
    writeText(path, Buffer.concat([header, script.createCachedData()]), { durable: true });
  };
  if (!uses.includes(hash) && uses.length < MAX_USES)
    process.once('exit', () => unless(UNUSABLE, save));

  const loaded = { exports: {} };
  const run = script.runInThisContext() as (...scope: unknown[]) => void;
  // Every bundle lies in one folder, so this one's `require` serves for all.
  run(loaded, require, file, folder);
  return loaded.exports as T;
}
