import { randomBytes } from 'node:crypto';
import type { Environment } from '../../resources/environment';
import { isRecordAway } from '../../workflow/away';
import { isUserMessage } from './routing';
import type { Batch, Queue, QueuedEvent } from './queue';
import { renderBatch } from './render';

/** A seat that is driven, as the queue sees it. */
export interface Recipient {
  readonly id: string;
  /** It could be woken now, or has just been. */
  readonly free: boolean;
  /** It is in a run, and there for one to-do alone. */
  readonly inRun: boolean;
}

/**
 * Which events are for `seat`. What names no running seat goes to one that is free. A run's seat
 * gets only the user's own words, and only where there is no other. `live` names every running seat.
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
    return mayTake && (!seat.inRun || isUserMessage(environment, event));
  };
}

/** The user's own words first, then whatever else asks for a turn, each group in its order. */
export function byUrgency(environment: Environment, events: readonly QueuedEvent[]): QueuedEvent[] {
  const rank = ({ event, wakes }: QueuedEvent): number => {
    if (!wakes) return 2;
    return isUserMessage(environment, event) ? 0 : 1;
  };
  return events.toSorted((a, b) => rank(a) - rank(b));
}

/** The queue with a new batch for `seat`. Those of `events` that do not fit go on waiting. */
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

/** The queue without `batch`, whose events wait again. */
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
  const told = events.slice(0, count);
  const fromUser = told.some(({ event }) => isUserMessage(environment, event));
  return { id, seat, seen, text, fromUser, events: told };
}
