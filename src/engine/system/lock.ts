import { mkdirSync, readdirSync, rmSync, statSync, utimes, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { steadyNow } from './clock';
import { ifExists, Refusal } from './errors';
import { BEAT_MS, isAbandoned, newTicket, pidOf } from './ticket';

/**
 * Takes the lock `folder` if it is free, and returns what releases it. A contender puts in a ticket
 * named for its process and holds the lock if that is the only one, so a killed holder's ticket can
 * be removed at once, with no risk of removing a live one. It may be held for any length of time.
 */
export function tryLock(folder: string): (() => void) | undefined {
  mkdirSync(folder, { recursive: true });
  for (const ticket of readdirSync(folder)) {
    if (!isAbandoned(folder, ticket)) return undefined;
    rmSync(join(folder, ticket), { force: true, recursive: true, maxRetries: 3 });
  }
  const mine = join(folder, newTicket());
  writeFileSync(mine, '');
  // A ticket that has gone with its folder needs no sign of life.
  const beat = setInterval(() => utimes(mine, new Date(), new Date(), () => undefined), BEAT_MS);
  beat.unref();
  const release = (): void => {
    clearInterval(beat);
    rmSync(mine, { force: true });
  };
  try {
    if (readdirSync(folder).length === 1) return release;
  } catch (error) {
    release();
    throw error;
  }
  release();
  return undefined;
}

/**
 * The process that holds the lock `folder`, by the id that it knows itself by. It writes nothing.
 * The death of a holder in another container shows only to a caller that keeps asking.
 */
export function holderOf(folder: string): number | undefined {
  const ticket = ifExists(() => readdirSync(folder))?.find((each) => !isAbandoned(folder, each));
  return ticket === undefined ? undefined : pidOf(ticket);
}

/** When the holder of the lock `folder` last showed that it runs, in epoch milliseconds. */
export function lastBeatOf(folder: string): number | undefined {
  const ticket = ifExists(() => readdirSync(folder))?.find((each) => !isAbandoned(folder, each));
  return ticket === undefined ? undefined : ifExists(() => statSync(join(folder, ticket)).mtimeMs);
}

/** Runs `work` while no other process or caller holds the lock `folder`. It is not re-entrant. */
export async function withLock<T>(
  folder: string,
  work: () => T | Promise<T>,
  timeoutMs = 60_000,
): Promise<T> {
  const deadline = steadyNow() + timeoutMs;
  let release = tryLock(folder);
  for (let attempt = 1; !release; attempt++) {
    if (steadyNow() > deadline) {
      throw new Refusal(`Another Vis process has held ${folder} for ${timeoutMs / 1000} s.`);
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
