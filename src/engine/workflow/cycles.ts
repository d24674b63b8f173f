import { listField, type Summary } from '../record/resource';
import type { Environment } from '../resources/environment';

/** The circle that `todo` would close by coming after these, from itself back to itself. */
export function cycleThrough(
  environment: Environment,
  todo: Summary,
  after: readonly string[],
): Summary[] | null {
  const reachedFrom = new Map<string, Summary>();
  const queue = [todo];
  for (const at of queue) {
    for (const ref of at === todo ? after : listField(at, 'after')) {
      const earlier = environment.resolve(ref, 'todo');
      if (!earlier || reachedFrom.has(earlier.ref)) continue;
      if (earlier.ref === todo.ref) return [...wayTo(at, reachedFrom), todo];
      reachedFrom.set(earlier.ref, at);
      queue.push(earlier);
    }
  }
  return null;
}

function wayTo(end: Summary, reachedFrom: ReadonlyMap<string, Summary>): Summary[] {
  const way = [];
  for (let at: Summary | undefined = end; at; at = reachedFrom.get(at.ref)) way.push(at);
  return way.reverse();
}
