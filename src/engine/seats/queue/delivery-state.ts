import type { Summary } from '../../record/resource';
import type { Environment } from '../../resources/environment';
import { DELIVERED_TO } from '../../workflow/delivery-marks';
import { liveSeats, type Seat } from '../seat-file';
import { type QueuedEvent, readQueue } from './queue';
import { type IsLocalEvent, withNewEvents } from './routing';

/** The delivery status of a message or comment from the user. */
export type DeliveryState =
  | { readonly state: 'queued' | 'held'; readonly why: string }
  | { readonly state: 'delivered' | 'processed'; readonly why: null };

/** Returns a lookup in the current queue. It gives `null` for anything that was never queued. */
export function deliveryStates(
  environment: Environment,
  isLocalEvent: IsLocalEvent,
): (of: Summary) => DeliveryState | null {
  const live = liveSeats(environment.state).filter(({ launch }) => launch.env === environment.name);
  const ids = live.map(({ id }) => id);
  const { events, batches } = withNewEvents(environment, readQueue(environment), ids, isLocalEvent);
  const waiting = new Map<string, Seat | undefined>();
  const seatNamed = (id: string | null): Seat | undefined => live.find((seat) => seat.id === id);
  const note = ({ event }: QueuedEvent, seat: Seat | undefined): void => {
    if (event.action === 'created') waiting.set(event.ref, seat);
  };
  for (const queued of events) note(queued, seatNamed(queued.to) ?? live[0]);
  // A batch whose turn failed counts as waiting again.
  for (const batch of batches.filter(({ seen, seat }) => !seen || seatNamed(seat)?.held !== null)) {
    for (const queued of batch.events) note(queued, seatNamed(batch.seat));
  }

  return ({ type, ref, completed, deleted, data }) => {
    if (!environment.findType(type)?.inbox || deleted !== null || data.author !== 'user')
      return null;
    if (completed !== null) return { state: 'processed', why: null };
    if (!waiting.has(ref)) {
      return environment.marks(type).get(ref, DELIVERED_TO)
        ? { state: 'delivered', why: null }
        : null;
    }
    const seat = waiting.get(ref);
    if (seat?.held) return { state: 'held', why: seat.held };
    return { state: 'queued', why: seat?.decision ?? 'no agent is running' };
  };
}
