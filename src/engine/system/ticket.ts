import { randomInt } from 'node:crypto';
import { statSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { unless } from './errors';
import { sha256 } from './hash';
import { bootId, isRunning, isVisible, pidNamespace, startedBefore, startOf } from './process';
import { RecentMap } from './recent';

/** How often a holder touches its ticket, for contenders that cannot see its process. */
export const BEAT_MS = 2000;
/** How long such a contender watches an untouched ticket before it gives the holder up. */
const SILENCE_MS = 15_000;
/** A longer pause between two looks may be a sleep of the machine, and so of the holder too. */
const LONGEST_PAUSE_MS = 5000;

/** A Mac takes a new host name from each network that it joins. */
const HOST = process.platform === 'darwin' ? '' : hostname();
const NAMESPACE = pidNamespace('self') ?? '';

/** Where and since when this process runs. Only Linux tells more than the first. */
const OWN = {
  space: sha256(HOST + NAMESPACE).slice(0, 8),
  boot: bootId() ?? '',
  namespace: NAMESPACE.replace(/\D/g, ''),
  start: startOf('self') ?? '',
};

interface Watch {
  readonly touched: number;
  lookedAt: number;
  silentMs: number;
  abandoned: boolean;
}

const watched = new RecentMap<Watch>(100);

export function newTicket(): string {
  return [process.pid, OWN.space, randomInt(1e9), OWN.boot, OWN.namespace, OWN.start].join('.');
}

export function pidOf(ticket: string): number {
  return Number(ticket.split('.')[0]);
}

/** Whether the process that put `ticket` in `folder` has ended. */
export function isAbandoned(folder: string, ticket: string): boolean {
  const [, space, , boot, namespace = '', start] = ticket.split('.');
  const pid = pidOf(ticket);
  // Such as the `.DS_Store` of a file manager.
  if (!(pid > 0)) return true;
  const sameBoot = !!boot && boot === OWN.boot;
  const beside = space === OWN.space || (sameBoot && namespace === OWN.namespace);
  if (beside) {
    if (!isRunning(pid) || (boot && OWN.boot && !sameBoot)) return true;
    const started = start ? startOf(pid) : undefined;
    if (started !== undefined) return started !== start;
  }
  const path = join(folder, ticket);
  // Windows denies access to a file that is being deleted.
  const touched = unless(['ENOENT', 'EPERM'], () => statSync(path).mtimeMs);
  if (touched === undefined) return false;
  const watch = watchOf(path, touched);
  if (watch.abandoned || watch.silentMs < SILENCE_MS) return watch.abandoned;
  // It may only be stopped, or too busy to touch its ticket.
  const lives = beside
    ? startedBefore(pid, touched)
    : sameBoot && !!start && isVisible(`pid:[${namespace}]`, start);
  watch.silentMs = 0;
  return (watch.abandoned = !lives);
}

/** What this process has seen of a ticket since it was last touched, with this look. */
function watchOf(path: string, touched: number): Watch {
  const [last, lookedAt] = [watched.get(path), performance.now()];
  const watch =
    last?.touched === touched ? last : { touched, lookedAt, silentMs: 0, abandoned: false };
  watch.silentMs += Math.min(lookedAt - watch.lookedAt, LONGEST_PAUSE_MS);
  watch.lookedAt = lookedAt;
  watched.set(path, watch);
  return watch;
}
