import type { Feature } from '../feature';

/** Tells the user, once, when a seat waits, fails or runs out of work. */
export const attention: Feature = {
  name: 'attention',
  observes(seat, event) {
    if (event.what === 'needs-user') seat.tell(event.notice);
  },
};
