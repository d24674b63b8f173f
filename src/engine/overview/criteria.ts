import type { Summary } from '../record/resource';
import type { Environment } from '../resources/environment';
import { criteriaOf, type Criterion } from '../workflow/criteria';

/** A summary is replaced when its file changes, so each file is read once. */
const known = new WeakMap<Summary, Criterion[]>();

export function criteriaIn(environment: Environment, todo: Summary): Criterion[] {
  const criteria = known.get(todo) ?? criteriaOf(environment.readIfThere(todo.ref)?.body ?? '');
  known.set(todo, criteria);
  return criteria;
}

/** The criteria that a to-do was closed without. */
export function missedCriteria(environment: Environment, todo: Summary): string[] {
  if (todo.type !== 'todo' || todo.completed === null) return [];
  return criteriaIn(environment, todo).flatMap(({ text, ticked }) => (ticked ? [] : text));
}
