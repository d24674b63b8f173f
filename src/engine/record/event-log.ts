import { randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { parseJsonLines, readFrom, readText, writeText } from '../system/files';
import { renameOver } from '../system/open-files';
import { RUNTIME, type Layout } from './layout';
import type { RecordEvent } from './resource';

const CURRENT = 'events.jsonl';
const SEGMENT_BYTES = 1024 * 1024;
const SEGMENTS_KEPT = 16;
/** Nearly every read wants only the last few events, which lie within this much of the end. */
const TAIL_BYTES = 8 * 1024;

/** What happened in this copy of the record: append-only JSON lines, of which the oldest go. */
export class EventLog {
  /** The end of the log as it was last read. Most reads find it unchanged. */
  private tail = { text: '', events: [] as RecordEvent[] };

  constructor(private readonly layout: Layout) {}

  /** Changes when the log starts again from 1, which voids every cursor into it. */
  identity(): string | null {
    return readText(this.path('events.id')) ?? null;
  }

  lastId(): number {
    return this.recent(1)[0]?.id ?? 0;
  }

  /** The events after `id`, oldest first. */
  since(id: number): RecordEvent[] {
    const events = this.readBack((found) => (found[0]?.id ?? Infinity) <= id + 1);
    return events.filter((event) => event.id > id);
  }

  /** The last `count` events, oldest first. */
  recent(count: number): RecordEvent[] {
    return this.readBack((found) => found.length >= count).slice(-count);
  }

  /** Only under the record's lock. */
  append(events: readonly RecordEvent[]): void {
    const last = events.at(-1);
    if (!last) return;
    if (events[0]?.id === 1) writeText(this.path('events.id'), randomUUID());
    const path = this.path(CURRENT);
    const torn = !['', '\n'].includes(readEnd(path, 1));
    const lines = events.map((event) => `${JSON.stringify(event)}\n`);
    fs.appendFileSync(path, (torn ? '\n' : '') + lines.join(''));
    if (fs.statSync(path).size < SEGMENT_BYTES) return;
    renameOver(path, this.path(`events-${String(last.id).padStart(12, '0')}.jsonl`));
    for (const old of this.segments().slice(SEGMENTS_KEPT)) fs.rmSync(this.path(old));
  }

  private readBack(enough: (found: RecordEvent[]) => boolean): RecordEvent[] {
    const text = readEnd(this.path(CURRENT), TAIL_BYTES);
    if (text !== this.tail.text) this.tail = { text, events: parseLines(text) };
    if (enough(this.tail.events)) return this.tail.events;
    let found = parseLines(readText(this.path(CURRENT)) ?? '');
    for (const segment of this.segments()) {
      if (enough(found)) break;
      // A writer may have turned the current file into this segment since it was read.
      const first = found[0]?.id ?? Infinity;
      const older = parseLines(readText(this.path(segment)) ?? '');
      found = [...older.filter((event) => event.id < first), ...found];
    }
    return found;
  }

  /** Newest first. */
  private segments(): string[] {
    const names = this.layout.names(RUNTIME).filter((name) => /^events-\d+\.jsonl$/.test(name));
    return names.sort().reverse();
  }

  private path(name: string): string {
    return this.layout.confined(`${RUNTIME}/${name}`);
  }
}

function readEnd(path: string, bytes: number): string {
  return readFrom(path, -bytes).toString();
}

function parseLines(text: string): RecordEvent[] {
  return parseJsonLines<RecordEvent>(text).filter(
    (event) => Number.isInteger(event.id) && event.data,
  );
}
