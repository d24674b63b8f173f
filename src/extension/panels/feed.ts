import { setImmediate as breathe } from 'node:timers/promises';
import type { PageData, PageRow, Update } from '../../engine';
import type { Entries } from './contents';

/** Entries looked at between two pauses, so that a long list never holds the thread. */
const CHUNK = 1000;

/** Remembers what one page has been sent, and sends it only what differs. */
export class Feed {
  /** The page has been told that it has everything. */
  loaded = false;
  private readonly sent = new Map<keyof PageData, Map<string, unknown>>();

  constructor(private readonly post: (update: Update) => void) {}

  async send<K extends keyof PageData>(kind: K, now: Entries<K>): Promise<void> {
    const before = this.sent.get(kind) ?? new Map<string, unknown>();
    const after = new Map<string, unknown>();
    const entries: [string, PageData[K] | null][] = [];
    const flush = (): void => {
      if (entries.length > 0) this.post({ kind, entries: entries.splice(0) } as Update);
    };
    for (const [key, value] of now) {
      if (!same(kind, before.get(key), value)) entries.push([key, value]);
      if (after.set(key, value).size % CHUNK > 0) continue;
      flush();
      await breathe();
    }
    for (const key of before.keys()) if (!after.has(key)) entries.push([key, null]);
    flush();
    this.sent.set(kind, after);
  }
}

function same(kind: keyof PageData, before: unknown, now: unknown): boolean {
  if (before === undefined) return false;
  if (kind !== 'rows') return JSON.stringify(before) === JSON.stringify(now);
  // A summary is the same object for as long as its file is unchanged.
  const [a, b] = [before as PageRow, now as PageRow];
  return a.resource === b.resource && JSON.stringify(a.state) === JSON.stringify(b.state);
}
