import type { Resource, Summary } from '../record/resource';
import { autoPlan, isAuto } from '../resources/settings/auto';
import type { Transaction } from '../resources/bus';
import type { Environment } from '../resources/environment';
import { canGoOn, openWorkOf } from './open-work';
import { planOf } from './phases';
import { Readiness } from './readiness';

/** The to-do that auto would hand over: one of a plan before the backlog, or of its one plan alone. */
export function nextUnderAuto(environment: Environment, seat: string | null): Summary | null {
  if (!isAuto(environment)) return null;
  const readiness = new Readiness(environment);
  const only = autoPlan(environment);
  const plan = environment.resolve(only);
  const isFree = (todo: Summary): boolean => !readiness.claimOn(todo);
  if (only !== null)
    return readiness.next(
      seat,
      (todo) => !!plan && planOf(environment, todo)?.ref === plan.ref && isFree(todo),
    );
  return (
    readiness.next(seat, (todo) => !!todo.data.plan && isFree(todo)) ?? readiness.next(seat, isFree)
  );
}

/** What `todo next` names. */
export function nextFor(environment: Environment, seat: string | null): Summary | null {
  return nextUnderAuto(environment, seat) ?? new Readiness(environment).next(seat);
}

/** Starts for a seat the to-do that auto would hand it, unless it has work to go on with. */
export function takeNext(
  { environment, act, caller }: Transaction,
  seat: string | null,
): Resource | null {
  const readiness = new Readiness(environment);
  if (seat === null || !environment.isOn('todos') || readiness.runs.todoOf(seat)) return null;
  if (
    environment.isOn('work') &&
    openWorkOf(environment, seat).some((work) => canGoOn(environment, work, seat))
  )
    return null;
  const next = nextUnderAuto(environment, seat);
  return (
    next && act({ type: 'todo', action: 'start', n: next.ref }, { ...caller, actor: 'agent', seat })
  );
}
