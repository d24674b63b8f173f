import { createHash } from 'node:crypto';
import { appendFileSync, rmSync } from 'node:fs';
import { parseJsonLines, readText, writeText } from '../system/files';
import { renameOver } from '../system/open-files';
import type { EventLog } from './event-log';
import { RUNTIME, type Layout } from './layout';
import type { RecordEvent } from './resource';

export interface Write {
  readonly path: string;
  /** `null` removes the file. */
  readonly text: string | null;
  /** Where the file lay before, if it moves. */
  readonly from?: string;
}

interface Intent extends RecordEvent {
  readonly write?: { readonly path: string; readonly from: string; readonly hash: string };
}

/**
 * Makes a file's change and its event one: after a crash, both or neither. Each is noted before it
 * is made, and the notes stay until the lock's holder is through, so the next can take up from them.
 */
export class Intents {
  /** A change failed part-way, and may have a file and no event. */
  private unsure = false;

  constructor(
    private readonly layout: Layout,
    private readonly log: EventLog,
  ) {}

  commit(write: Write | null, happened: Omit<RecordEvent, 'id' | 'at'>): RecordEvent {
    if (this.unsure) this.recover();
    const event = { id: this.log.lastId() + 1, at: new Date().toISOString(), ...happened };
    const noted = write && {
      path: write.path,
      from: write.from ?? write.path,
      hash: hashOf(write.text),
    };
    const [from, to] = [noted?.from, noted?.path].map((path) => path && this.layout.confined(path));
    appendFileSync(this.path(), `\n${JSON.stringify({ ...event, write: noted ?? undefined })}`);
    this.unsure = true;
    if (write && from && to) {
      if (write.text === null) rmSync(from);
      else writeText(from, write.text, { durable: true });
      if (from !== to) renameOver(from, to);
    }
    this.log.append(event);
    this.unsure = false;
    return event;
  }

  /** Finishes the last holder's last change, and returns the events that it may not have followed up. */
  recover(): RecordEvent[] {
    const intents = parseJsonLines<Intent>(readText(this.path()) ?? '');
    const [first, last] = [intents[0], intents.at(-1)];
    if (
      last?.write &&
      [last.write.from, last.write.path].every(isResourcePath) &&
      this.log.lastId() < last.id
    ) {
      const { write, ...event } = last;
      const [from, to] = [this.layout.confined(write.from), this.layout.confined(write.path)];
      const isWritten = (at: string): boolean => hashOf(readText(at) ?? null) === write.hash;
      if (from !== to && isWritten(from)) renameOver(from, to);
      if (isWritten(to)) this.log.append(event);
    }
    this.unsure = false;
    return first ? this.log.since(first.id - 1) : [];
  }

  /** Every change has been made and followed up. */
  settle(): void {
    if (!this.unsure) rmSync(this.path(), { force: true });
  }

  private path(): string {
    return this.layout.confined(`${RUNTIME}/intents.jsonl`);
  }
}

/** The notes may have come with a clone, and must then move nothing into `.git/` or beyond. */
function isResourcePath(path: string): boolean {
  return /^\.vis\/environments\/[\w-]+\/[\w-]+\/[^\\/]+\.md$/.test(path);
}

function hashOf(text: string | null): string {
  return text === null ? 'removed' : createHash('sha256').update(text).digest('hex');
}
