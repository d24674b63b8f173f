import { isOpen, listField, type Problem, type Summary } from '../record/resource';
import type { Transaction } from '../resources/bus';
import type { Environment } from '../resources/environment';
import { type WaitCycle, WaitGraph } from './wait-graph';

/**
 * A cycle that this transaction has made so far. One that came by a merge or a hand edit does not
 * count, so that it can be broken in several steps and holds up no other change.
 */
export function newCycle({ environment, replaced }: Transaction): WaitCycle | null {
  const moved = [...replaced].flatMap(([ref, before]) => {
    const todo = ref.startsWith('todo/') && environment.resolve(ref);
    return todo && mayWaitAnew(before, todo) ? ref : [];
  });
  if (moved.length === 0) return null;
  const now = new WaitGraph(environment);
  let earlier: WaitGraph | undefined;
  const isNew = ({ ref }: Summary): boolean =>
    !(earlier ??= new WaitGraph(environment, replaced)).cycleThrough(ref);
  for (const ref of moved) {
    const cycle = now.cycleThrough(ref);
    // By its phase alone, a to-do can only join a cycle that was there before.
    const [before, todo] = [replaced.get(ref), environment.resolve(ref)];
    const hasSameAfter =
      before && todo && listField(before, 'after').join() === listField(todo, 'after').join();
    if (hasSameAfter ? cycle?.todos.every(isNew) : cycle?.todos.some(isNew)) return cycle;
  }
  return null;
}

export function whyRefused({ text }: WaitCycle): string {
  return `That would make a cycle, in which nothing can start: ${text}.`;
}

/** A new to-do that comes after nothing adds no wait that its phase did not imply already. */
function mayWaitAnew(before: Summary | null, todo: Summary): boolean {
  if (!isOpen(todo)) return false;
  if (!before) return listField(todo, 'after').length > 0;
  const placeOf = ({ data }: Summary): string =>
    JSON.stringify([data.after, data.plan, data.phase]);
  return !isOpen(before) || placeOf(before) !== placeOf(todo);
}

/** Views ask at every redraw, and the answer holds until a file changes. */
const known = new WeakMap<Environment, { revision: number; problems: Problem[] }>();

/** Vis refuses to write a cycle, but a merge or a hand edit can make one. */
export function cycleProblems(environment: Environment): Problem[] {
  const last = known.get(environment);
  if (last?.revision === environment.record.revision) return last.problems;
  const problems = new WaitGraph(environment).cycles().map((cycle) => {
    const [first] = cycle.todos;
    const fix = `Take one out of another's "after"${cycle.isThroughPhase ? ', or change its phase' : ''}.`;
    const cause = `None of these can start: ${cycle.text}. ${fix}`;
    return { path: first?.path ?? '', line: 1, cause, broken: false };
  });
  known.set(environment, { revision: environment.record.revision, problems });
  return problems;
}
