import { rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Batch, Queue, QueuedEvent } from '../seats/queue/queue';
import { type Seat, seatsFolder } from '../seats/seat-file';
import { pathsIn, readJsonOrSkip, writeJson } from '../system/files';
import type { MigrationContext } from './migration';

/** The queue as the first release kept it, in `post/`. */
interface OldQueue extends Pick<Queue, 'log' | 'cursor'> {
  readonly letters: QueuedEvent[];
  readonly parcels: (Omit<Batch, 'events'> & { readonly letters: QueuedEvent[] })[];
}

/** Adds the fields that released versions did not write to each seat's files, and converts the queues. */
export function migrateFormat1Seats({ state }: MigrationContext): void {
  for (const folder of pathsIn(seatsFolder(state))) {
    rewrite(join(folder, 'seat.json'), (seat: Partial<Seat>) => ({
      kind: seat.agent,
      reviews: false,
      standalone: false,
      halt: null,
      outsideWrites: [],
      ...seat,
    }));
    rewrite(
      join(folder, 'memory.json'),
      ({ lastUserAction = 0, ...rest }: { lastUserAction?: number; turnAt?: number }) => ({
        released: lastUserAction > (rest.turnAt ?? 0),
        ...rest,
      }),
    );
  }
  for (const path of pathsIn(join(state, 'post')).filter((each) => each.endsWith('.json'))) {
    const old = readJsonOrSkip<OldQueue>(path);
    if (!old) continue;
    writeJson(join(state, 'queue', basename(path)), convertQueue(old), { durable: true });
    rmSync(path);
  }
}

function convertQueue({ log, cursor, letters, parcels }: OldQueue): Queue {
  const batches = parcels.map(({ letters: events, ...batch }) => ({
    ...batch,
    events,
    seat: batch.seat || null,
  }));
  return { log, cursor, events: letters, batches, missedAfter: null };
}

/** A damaged file is left as it is, for `vis status` to report. */
function rewrite<Stored>(path: string, convert: (stored: Stored) => object): void {
  const stored = readJsonOrSkip<Stored>(path);
  if (stored) writeJson(path, convert(stored), { durable: true });
}
