import type { Feature } from '../feature';

/** Tells the user, once, when a seat waits, fails or runs out of work. */
export const attention: Feature = {
  name: 'attention',
  observes(seat, event) {
    if (event.what !== 'needs-user') return;
    // When a seat in a fork is done, its run takes over.
    if (event.notice.kind !== 'finished' || seat.todo === null) seat.tell(event.notice);
  },
};
