import { join } from 'node:path';
import type { BatchFile } from '../../agents/hook/batch-files';
import { ifWritable } from '../../record/index-file';
import { RUNTIME } from '../../record/layout';
import type { RecordEvent } from '../../record/resource';
import type { Environment } from '../../resources/environment';
import { parseJsonLines, readJson, readText, writeJson } from '../../system/files';

/** An event that waits for a seat. */
export interface QueuedEvent {
  readonly event: RecordEvent;
  /** The seat that it is for, or `null` for whichever takes it first. */
  readonly to: string | null;
  /** Otherwise it rides along with the next delivery or prompt. */
  readonly wakes: boolean;
  /** It means nothing to any other seat, so it ends with its own. */
  readonly personal: boolean;
}

/** Events that were rendered together, as one hook reply. */
export interface Batch extends BatchFile {
  readonly events: readonly QueuedEvent[];
  /** `null` once its seat has ended, until another takes it. */
  readonly seat: string | null;
  /** A hook has had it, so it keeps its id wherever it goes. */
  readonly seen: boolean;
}

/** All of one environment that is on its way. Each event waits, or is in exactly one batch. */
export interface Queue {
  /** The event log that `cursor` counts in. */
  readonly log: string | null;
  readonly cursor: number;
  readonly events: readonly QueuedEvent[];
  readonly batches: readonly Batch[];
  /** Past this id, events that wake nobody were left out, as there were too many. */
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
 * How far the log was queued under another private state. A copy of the folder has state of its
 * own, but takes this mark with it.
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
