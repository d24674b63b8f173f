import { DELIVERED_TO } from '../agents/seat-view';
import type { Summary } from '../record/resource';
import type { Letter } from './letters';
import type { Post } from './post';
import type { Seat } from './seat-file';

/** How far something that the user wrote has come. */
export type Delivery =
  | { readonly state: 'queued' | 'held'; readonly why: string }
  | { readonly state: 'delivered' | 'processed'; readonly why: null };

/** A lookup over the mail as it stands now. It gives `null` for what was never on its way. */
export function deliveries(post: Post): (of: Summary) => Delivery | null {
  const { environment } = post;
  const live = post.seats();
  const { letters, parcels } = post.read(live);
  const waiting = new Map<string, Seat | undefined>();
  const seatNamed = (id: string | null): Seat | undefined => live.find((seat) => seat.id === id);
  const note = ({ event }: Letter, seat: Seat | undefined): void => {
    if (event.action === 'created') waiting.set(event.ref, seat);
  };
  for (const letter of letters) note(letter, seatNamed(letter.to) ?? live[0]);
  // One whose turn died waits again.
  const unheard = parcels.filter(({ seen, seat }) => !seen || seatNamed(seat)?.held !== null);
  for (const parcel of unheard) {
    for (const letter of parcel.letters) note(letter, seatNamed(parcel.seat));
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
