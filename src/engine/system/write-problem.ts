import { existsSync, mkdirSync, rmSync, statfsSync, writeFileSync } from 'node:fs';
import { constants } from 'node:os';
import { dirname, join } from 'node:path';
import { steadyNow } from './clock';
import { hasCode, unless } from './errors';

/** With less than this, the next change to a run or a seat may already fail. */
const LEAST_FREE_BYTES = 1024 * 1024;
const PROBE_GAP_MS = 30_000;
/** A process in a sandbox may not write there at all, which says nothing about the engine. */
const NOT_ALLOWED = ['EACCES', 'EPERM', 'EROFS', 'ENOENT', 'ENOSYS'];

const lastGoodProbe = new Map<string, number>();

/**
 * Why private state cannot be saved, in words for the user, or `null`. Nothing can be written down
 * about a full disk, so each reader finds out for itself. It costs one `statfs`, and a small write
 * at most every 30 s.
 */
export function writeProblem(state: string): string | null {
  const home = dirname(dirname(state));
  const cause = unless(NOT_ALLOWED, () => (isFull(home) ? 'its disk is full' : probe(state)));
  if (!cause) return null;
  return `Vis cannot save anything in ${home}, because ${cause}. Runs and agents cannot go on until that is fixed.`;
}

function isFull(folder: string): boolean {
  const { blocks, bsize, bavail, bfree } = statfsSync(folder);
  const free = process.getuid?.() === 0 ? bfree : bavail;
  // Some network and FUSE mounts report no size at all.
  return blocks > 0 && free * bsize < LEAST_FREE_BYTES;
}

/** A quota, or a disk that is out of inodes, shows only when something is written. */
function probe(state: string): string | null {
  const last = lastGoodProbe.get(state) ?? -Infinity;
  if (steadyNow() < last + PROBE_GAP_MS || !existsSync(state)) return null;
  // In a folder of its own, so that it wakes no watcher.
  const file = join(state, 'probe', String(process.pid));
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, Buffer.alloc(4096));
    lastGoodProbe.set(state, steadyNow());
    return null;
  } catch (error) {
    if (hasCode(error, 'ENOSPC')) return 'its disk is full';
    // Node has no name for EDQUOT on every system, so it is also known by its number.
    if (
      hasCode(error, 'EDQUOT') ||
      (error as NodeJS.ErrnoException).errno === -constants.errno.EDQUOT
    )
      return 'your disk quota is used up';
    if (hasCode(error, 'EIO')) return 'its disk reports errors';
    throw error;
  } finally {
    rmSync(file, { force: true });
  }
}
