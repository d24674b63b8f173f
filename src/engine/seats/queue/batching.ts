import { randomBytes } from 'node:crypto';
import type { RecordEvent } from '../../record/resource';
import { parentOf, threadOf } from '../../resources/comments/threads';
import type { Environment } from '../../resources/environment';
import { isRecordAway } from '../../workflow/away';
import { RunClaims } from '../../workflow/run-claims';
import type { Batch, Queue, QueuedEvent } from './queue';
import { renderBatch } from './render';
import { isUserMessage } from './routing';

/** A seat that can receive events. */
export interface Recipient {
  readonly id: string;
  /** It could be woken now, or has just been. */
  readonly free: boolean;
  /** It belongs to a run, and works on a single to-do. */
  readonly inRun: boolean;
}

/**
 * Returns a filter for the events that `seat` should get. An event for no running seat goes to a free
 * one. A run's seat only gets such an event if the user wrote it and there is no ordinary seat.
 */
export function eventsFor(
  environment: Environment,
  seat: Recipient,
  others: readonly Recipient[],
  live: readonly string[],
): (queued: QueuedEvent) => boolean {
  const ordinary = others.filter(({ inRun }) => !inRun);
  const rivals = seat.inRun ? others : ordinary;
  const mayTake =
    (!seat.inRun || ordinary.length === 0) && (seat.free || !rivals.some(({ free }) => free));
  const away = isRecordAway(environment);
  return ({ event, to }) => {
    if (away && !environment.resolve(event.ref)) return false;
    if (to === seat.id || live.includes(to ?? '')) return to === seat.id;
    if (!mayTake || !seat.inRun) return mayTake;
    return isUserMessage(environment, event) && !isAboutOtherWork(environment, event, seat.id);
  };
}

/** A comment on another to-do, or on lines that other jobs wrote, is nothing for this seat's fork. */
function isAboutOtherWork(environment: Environment, { ref }: RecordEvent, seat: string): boolean {
  const said = environment.resolve(ref);
  const thread = said && threadOf(environment, said);
  const subject = thread && parentOf(environment, thread);
  if (!subject || (subject.type !== 'todo' && !(subject.type === 'plan' && thread.data.file)))
    return false;
  return new RunClaims(environment).todoOf(seat) !== subject.ref;
}

/** Sorts the user's messages first, then other events that start a turn, then the rest. */
export function byUrgency(environment: Environment, events: readonly QueuedEvent[]): QueuedEvent[] {
  const rank = ({ event, wakes }: QueuedEvent): number => {
    if (!wakes) return 2;
    return isUserMessage(environment, event) ? 0 : 1;
  };
  return events.toSorted((a, b) => rank(a) - rank(b));
}

/** Adds a batch for `seat`. Events that do not fit stay queued. */
export function withNewBatch(
  environment: Environment,
  queue: Queue,
  seat: string,
  events: readonly QueuedEvent[],
): Queue {
  const id = Date.now().toString(36) + randomBytes(2).toString('hex');
  const batch = batchOf(environment, { id, seat, seen: false }, events, queue.missedAfter);
  return {
    ...queue,
    events: queue.events.filter((queued) => !batch.events.includes(queued)),
    batches: [...queue.batches, batch],
  };
}

/** Removes `batch`, and queues its events again. */
export function withoutBatch(queue: Queue, batch: Batch): Queue {
  return { ...replaceBatch(queue, batch, null), events: [...batch.events, ...queue.events] };
}

export function replaceBatch(queue: Queue, { id }: Batch, next: Batch | null): Queue {
  return {
    ...queue,
    batches: queue.batches.flatMap((each) => (each.id === id ? (next ?? []) : each)),
  };
}

/** A batch of as many of `events` as fit. */
export function batchOf(
  environment: Environment,
  { id, seat, seen }: Pick<Batch, 'id' | 'seat' | 'seen'>,
  events: readonly QueuedEvent[],
  missedAfter: number | null = null,
): Batch {
  const recordEvents = events.map(({ event }) => event);
  const { text, count } = renderBatch(environment, id, recordEvents, missedAfter);
  const included = events.slice(0, count);
  const fromUser = included.some(({ event }) => isUserMessage(environment, event));
  return { id, seat, seen, text, fromUser, events: included };
}
