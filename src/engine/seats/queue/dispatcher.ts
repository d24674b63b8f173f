import { existsSync } from 'node:fs';
import {
  BATCH_STAGES,
  type BatchFile,
  BatchFiles,
  type BatchStage,
} from '../../agents/hook/batch-files';
import { seatFolder } from '../../agents/hook/seat-folder';
import type { Environment } from '../../resources/environment';
import { writeJson } from '../../system/files';
import { noteDelivered } from '../../workflow/delivery-marks';
import type { Seat } from '../seat-file';
import {
  batchOf,
  byUrgency,
  eventsFor,
  type Recipient,
  replaceBatch,
  withNewBatch,
  withoutBatch,
} from './batching';
import { type Batch, type Queue, type QueuedEvent, readQueue, writeQueue } from './queue';
import { repeated } from './render';
import { type IsLocalEvent, withNewEvents, withoutObsolete } from './routing';

/** Whether the agent can receive a message right now. */
export interface ReceiverState {
  readonly free: boolean;
  /** The batch for which it has just been woken. */
  readonly wokenFor: string | null;
  /** Called after the batch files are read, because a hook reports its turn before it claims. */
  readonly inTurn: () => boolean;
}

/** The seats of one environment. */
export interface Recipients {
  /** The ids of all running seats, with or without a driver. */
  live(): string[];
  withDrivers(): Recipient[];
  /** Called when a seat has returned events to the queue, for another seat to take. */
  released(): void;
}

/**
 * Moves one environment's events from the log, through its queue, into the seats' batch files. The
 * queue is saved before the files are written, so after a crash the next pass finishes the step.
 */
export class Dispatcher {
  private queue: Queue;
  private saved: string;
  /** For each seat, the events from which its unclaimed batch was built. */
  private readonly choices = new Map<string, string>();

  constructor(
    private readonly environment: Environment,
    private readonly isLocalEvent: IsLocalEvent,
    private readonly recipients: Recipients,
  ) {
    this.queue = readQueue(environment);
    this.saved = JSON.stringify(this.queue);
  }

  /** Queues the log's new events. */
  catchUp(): void {
    this.save(
      withNewEvents(this.environment, this.queue, this.recipients.live(), this.isLocalEvent),
    );
  }

  /** Writes the seat's batch files, and returns the batches that are waiting for its hook. */
  offer(seat: Seat, { free, wokenFor, inTurn }: ReceiverState): Batch[] {
    const files = filesOf(seat);
    this.catchUp();
    this.collectDelivered(seat, inTurn);
    const others = this.recipients.withDrivers().filter(({ id }) => id !== seat.id);
    const awaited = this.of(seat).some(({ id, seen }) => id === wokenFor && !seen);
    const recipient = { id: seat.id, free: free || awaited, inRun: seat.todo !== null };
    const isForSeat = eventsFor(this.environment, recipient, others, this.recipients.live());
    this.offerAgain(seat, isForSeat);
    this.repack(seat, isForSeat, awaited);
    for (const { id, text, fromUser, seen, events } of this.of(seat)) {
      if (stageOf(files, id)) continue;
      const messages = events.flatMap(({ event }) =>
        event.type === 'message' && event.actor === 'user' ? event.ref : [],
      );
      const file: BatchFile = { id, text: seen ? repeated(text) : text, fromUser, messages };
      writeJson(files.path(id, 'ready'), file, { durable: true });
    }
    return this.of(seat).filter(({ id }) => stageOf(files, id) === 'ready');
  }

  /** Returns an ended seat's undelivered events to the queue. */
  release(seat: Seat): void {
    this.collectDelivered(seat, () => false);
    for (const batch of this.of(seat)) {
      const shared = batch.seen && batch.events.some(({ personal }) => !personal);
      if (shared) this.save(replaceBatch(this.queue, batch, { ...batch, seat: null }));
      else this.save(withoutBatch(this.queue, batch));
    }
    this.choices.delete(seat.id);
  }

  /** Removes delivered batches, and frees those whose turn ended before it used them. */
  private collectDelivered(seat: Seat, inTurn: () => boolean): void {
    const files = filesOf(seat);
    const claimed = [...files.list('claimed'), ...files.list('handed')];
    const orphaned = inTurn() ? [] : claimed;
    const taken = files.list('taken');
    for (const batch of this.of(seat)) {
      const done = taken.includes(batch.id);
      if (!done && (batch.seen || !claimed.includes(batch.id))) continue;
      for (const { event } of batch.events) noteDelivered(this.environment, event, seat.id);
      const queue = replaceBatch(this.queue, batch, done ? null : { ...batch, seen: true });
      this.save({ ...queue, missedAfter: batch.seen ? queue.missedAfter : null });
    }
    for (const id of taken) files.remove(id, 'taken');
    for (const id of orphaned) {
      if (!files.remove(id, 'claimed')) files.remove(id, 'handed');
    }
  }

  /** Offers a batch from a failed turn again under the same id, without its obsolete events. */
  private offerAgain(seat: Seat, isForSeat: (queued: QueuedEvent) => boolean): void {
    const files = filesOf(seat);
    for (const batch of this.queue.batches.filter(({ seen }) => seen)) {
      const adopts = batch.seat === null && batch.events.some(isForSeat);
      if (!adopts && batch.seat !== seat.id) continue;
      const kept = withoutObsolete(this.environment, batch.events).filter(
        ({ personal, to }) => !personal || to === seat.id,
      );
      const whole = kept.length === batch.events.length;
      if (!adopts && (whole || !files.remove(batch.id, 'ready'))) continue;
      const own = { ...batch, seat: seat.id };
      const next = whole ? own : batchOf(this.environment, own, kept);
      const queue = replaceBatch(this.queue, batch, kept.length > 0 ? next : null);
      this.save({ ...queue, events: [...kept.slice(next.events.length), ...queue.events] });
    }
  }

  /** Rebuilds the seat's unclaimed batch from its most urgent events. */
  private repack(seat: Seat, isForSeat: (queued: QueuedEvent) => boolean, awaited: boolean): void {
    const { environment } = this;
    const files = filesOf(seat);
    const open = this.of(seat).find(({ seen }) => !seen);
    const base = open ? withoutBatch(this.queue, open) : this.queue;
    const queue = { ...base, events: withoutObsolete(environment, base.events) };
    const events = byUrgency(environment, queue.events.filter(isForSeat));
    const choice = idsOf(events);
    if (open) {
      const same = choice === (this.choices.get(seat.id) ?? idsOf(open.events));
      const isStillValid = awaited && open.events.every((queued) => events.includes(queued));
      // A hook that claims it in this instant wins, and the next pass sees that.
      if (same || isStillValid || (stageOf(files, open.id) && !files.remove(open.id, 'ready')))
        return;
    }
    if (open?.events.some((queued) => !isForSeat(queued))) this.recipients.released();
    this.choices.set(seat.id, choice);
    this.save(events.length > 0 ? withNewBatch(environment, queue, seat.id, events) : queue);
  }

  private of({ id }: Seat): Batch[] {
    return this.queue.batches.filter(({ seat }) => seat === id);
  }

  private save(queue: Queue): void {
    const text = JSON.stringify(queue);
    if (text !== this.saved) writeQueue(this.environment, queue);
    [this.queue, this.saved] = [queue, text];
  }
}

function idsOf(events: readonly QueuedEvent[]): string {
  return events.map(({ event }) => `${event.id} ${event.at}`).join();
}

function filesOf({ launch }: Seat): BatchFiles {
  return new BatchFiles(seatFolder(launch.folder).batches);
}

/** Checks the stages in the order of a hook's renames, so that a moving batch is not missed. */
function stageOf(files: BatchFiles, id: string): BatchStage | undefined {
  return BATCH_STAGES.find((stage) => existsSync(files.path(id, stage)));
}
