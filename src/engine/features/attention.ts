import type { Feature } from './feature';

/** Tells the user when a seat runs out of work. The editor's other notifications go by it too. */
export const attention: Feature = {
  name: 'attention',
  observes(seat, { what }) {
    // When a seat in a fork is done, its run takes over.
    if (what === 'ran-out' && seat.todo === null)
      seat.notify({ kind: 'finished', text: 'has run out of work' });
  },
};
