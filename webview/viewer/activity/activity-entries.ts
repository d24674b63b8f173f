import type { RecordEvent } from '../../../src/engine/record/resource';

/** The events of one change are logged together, within this. */
const TOGETHER_MS = 250;
/** These go with a change to something else, which says it better. */
const SIDE_EFFECTS = ['work', 'comment', 'nudge'];

/** One event for each thing that happened. `events` are oldest first. */
export function activityEntries(events: readonly RecordEvent[]): RecordEvent[] {
  return events.filter((event, at) => {
    const beside = [events[at - 1], events[at + 1]].filter(
      (other): other is RecordEvent =>
        !!other && Math.abs(Date.parse(other.at) - Date.parse(event.at)) < TOGETHER_MS,
    );
    if (SIDE_EFFECTS.includes(event.type))
      return !beside.some(({ type }) => !SIDE_EFFECTS.includes(type));
    // A reply also closes what it answers.
    return !(
      event.action === 'completed' &&
      beside.some(({ ref, action }) => ref === event.ref && action === 'replied')
    );
  });
}

/** Events are named by past participles. These do not also serve between "You" and "plan 3". */
const VERBS: Readonly<Record<string, string>> = {
  rewritten: 'rewrote',
  replied: 'replied to',
  logged: 'added to the log of',
  awaited: 'noted a wait in',
  referenced: 'added a reference to',
  unreferenced: 'took a reference from',
};

export function verbOf(action: string): string {
  return Object.hasOwn(VERBS, action) ? (VERBS[action] ?? action) : action;
}
