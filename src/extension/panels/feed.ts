import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { errorInEditorWords } from '../../engine/overview/labels';
import type { PageData, PageRow, Update } from '../../engine/overview/page-data';
import type { Entries } from './contents';

/** Entries looked at between two pauses, so that a long list never holds the thread. */
const CHUNK = 1000;

/** How to read each kind of a page's data, in the order in which they are sent. */
export type Sources = { readonly [K in keyof PageData]?: () => Entries<K> | Promise<Entries<K>> };

/** Remembers what one page has been sent, and sends it only what differs. */
export class Feed {
  /** What the page was last told about failures. `undefined` until it has loaded. */
  private failure: string | null | undefined;
  private readonly sent = new Map<keyof PageData, Map<string, unknown>>();

  constructor(private readonly post: (update: Update) => void) {}

  /** A kind that cannot be read does not hold up the others. The page is told, and the error thrown. */
  async sendAll(sources: Sources): Promise<void> {
    const errors: unknown[] = [];
    for (const kind of Object.keys(sources) as (keyof PageData)[]) {
      try {
        await this.send<keyof PageData>(kind, (await sources[kind]?.()) ?? []);
      } catch (error) {
        errors.push(error);
      }
    }
    const failure = errors.length > 0 ? errorInEditorWords(errors[0]) : null;
    if (failure !== this.failure) this.post({ kind: 'loaded', failure });
    this.failure = failure;
    if (errors.length > 0) throw errors[0];
  }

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
      await yieldToEventLoop();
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
