import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, readlinkSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { hostname, uptime } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Refusal, unless } from './errors';
import { isRunning } from './process';

/** How long a holder is believed whose process cannot be seen, as from inside a sandbox. */
const UNSEEN_HOLDER_MS = 15_000;

/** A Mac takes a new host name from each network that it joins. */
const HOST = process.platform === 'darwin' ? '' : hostname();

/** Names the space in which this process's id means something. */
const SPACE = createHash('sha256')
  .update(HOST + (unless(['ENOENT', 'EACCES'], () => readlinkSync('/proc/self/ns/pid')) ?? ''))
  .digest('hex')
  .slice(0, 8);

let tickets = 0;

/**
 * Takes the lock `folder` if it is free, and returns what releases it. A contender puts in a ticket
 * named for its process and holds the lock if that is the only one, so a killed holder's ticket can
 * be removed at once, with no risk of removing a live one.
 */
export function tryLock(folder: string): (() => void) | undefined {
  mkdirSync(folder, { recursive: true });
  if (readdirSync(folder).some((ticket) => !dropIfStale(folder, ticket))) return undefined;
  const mine = join(folder, `${process.pid}.${SPACE}.${tickets++}`);
  const release = (): void => rmSync(mine, { force: true });
  writeFileSync(mine, '');
  if (readdirSync(folder).length === 1) return release;
  release();
  return undefined;
}

/** Runs `work` while no other process or caller holds the lock `folder`. It is not re-entrant. */
export async function withLock<T>(
  folder: string,
  work: () => T | Promise<T>,
  patienceMs = 60_000,
): Promise<T> {
  const deadline = Date.now() + patienceMs;
  let release = tryLock(folder);
  for (let attempt = 1; !release; attempt++) {
    if (Date.now() > deadline) {
      throw new Refusal(`Another Vis process has held ${folder} for ${patienceMs / 1000} s.`);
    }
    await sleep(1 + Math.random() * Math.min(attempt * 2, 40));
    release = tryLock(folder);
  }
  try {
    const result = work();
    return result instanceof Promise ? await result : result;
  } finally {
    release();
  }
}

function dropIfStale(folder: string, ticket: string): boolean {
  const path = join(folder, ticket);
  const [pid, space] = ticket.split('.');
  // Windows denies access to a file that is being deleted.
  const age = Date.now() - (unless(['ENOENT', 'EPERM'], () => statSync(path).mtimeMs) ?? NaN);
  const stale =
    space === SPACE ? !isRunning(Number(pid)) || age > uptime() * 1000 : age > UNSEEN_HOLDER_MS;
  if (stale) rmSync(path, { force: true, recursive: true, maxRetries: 3 });
  return stale;
}
