import { join } from 'node:path';
import type { BatchFile } from '../../agents/hook/batch-files';
import { RUNTIME } from '../../record/layout';
import type { RecordEvent } from '../../record/resource';
import type { Environment } from '../../resources/environment';
import { parseJsonLines, readJson, readText, writeJson } from '../../system/files';
import { ifWritable } from '../../system/errors';

/** An event that waits for a seat. */
export interface QueuedEvent {
  readonly event: RecordEvent;
  /** The seat that it is for, or `null` for whichever takes it first. */
  readonly to: string | null;
  /** Whether it starts a turn. If not, it goes with the next delivery or prompt. */
  readonly wakes: boolean;
  /** It only concerns that seat, and is dropped when the seat ends. */
  readonly personal: boolean;
}

/** Events that were rendered together, as one hook reply. */
export interface Batch extends BatchFile {
  readonly events: readonly QueuedEvent[];
  /** `null` once its seat has ended, until another takes it. */
  readonly seat: string | null;
  /** A hook has claimed it, so it keeps its id from now on. */
  readonly seen: boolean;
}

/** An environment's undelivered events. Each is either in `events` or in exactly one batch. */
export interface Queue {
  /** The event log that `cursor` counts in. */
  readonly log: string | null;
  readonly cursor: number;
  readonly events: readonly QueuedEvent[];
  readonly batches: readonly Batch[];
  /** After this id, some events that wake no agent were dropped because there were too many. */
  readonly missedAfter: number | null;
}

const EMPTY: Queue = { log: null, cursor: 0, events: [], batches: [], missedAfter: null };

/** The queue is one file in the user's private state, which only the engine writes. */
export function readQueue(environment: Environment): Queue {
  return readJson<Queue>(queueFile(environment)) ?? EMPTY;
}

export function writeQueue(environment: Environment, queue: Queue): void {
  const { log, cursor } = queue;
  writeJson(queueFile(environment), queue, { durable: true });

  const mark = environment.record.log.identity() === log && log !== null;
  if (mark) ifWritable(() => writeJson(markPath(environment), { log, cursor }));
}

/**
 * Returns how far the log was queued under another private state. A copy of the folder gets new
 * private state, but this cursor is copied with it.
 */
export function queuedElsewhere(environment: Environment, log: string | null): number {
  const [mark] = parseJsonLines<Partial<Queue>>(readText(markPath(environment)) ?? '');
  return mark?.log === log ? (mark.cursor ?? 0) : 0;
}

function queueFile({ state, name }: Environment): string {
  return join(state, 'queue', `${name}.json`);
}

function markPath({ record, name }: Environment): string {
  return record.layout.confined(`${RUNTIME}/sorted/${name}.json`);
}
