import { byNumber, isOpen, listField, textField, type Summary } from '../record/resource';
import type { Transaction } from '../resources/bus';
import type { Environment } from '../resources/environment';

/** What a plan does next, now that its to-dos stand as they do. */
export type PlanStep =
  | { readonly to: 'stay' | 'finish' }
  | { readonly to: 'phase' | 'checkpoint'; readonly phase: number };

/** The phase of a to-do, or the one that a plan is at. */
export function phaseOf({ data }: Summary): number {
  return typeof data.phase === 'number' ? Math.max(data.phase, 1) : 1;
}

/** The order of a plan's to-dos in its outline. */
export function byPlace(a: Summary, b: Summary): number {
  const orderOf = ({ data }: Summary): number =>
    typeof data.order === 'number' ? data.order : Number.MAX_SAFE_INTEGER;
  return phaseOf(a) - phaseOf(b) || orderOf(a) - orderOf(b) || byNumber(a, b);
}

export function planOf(environment: Environment, todo: Summary): Summary | undefined {
  return environment.resolve(textField(todo, 'plan'), 'plan');
}

export function todosOf(environment: Environment, plan: Summary): Summary[] {
  return environment
    .all('todo')
    .filter(
      (todo) =>
        todo.deleted === null && todo.data.plan && planOf(environment, todo)?.ref === plan.ref,
    );
}

export function nextStep(environment: Environment, plan: Summary): PlanStep {
  if (!isOpen(plan) || plan.data.status !== 'approved') return { to: 'stay' };
  const todos = todosOf(environment, plan);
  const at = phaseOf(plan);
  const lowestOpen = todos
    .filter(isOpen)
    .reduce((low, todo) => Math.min(low, phaseOf(todo)), Infinity);
  if (todos.length === 0 || lowestOpen <= at) return { to: 'stay' };
  const checkpoint = listField(plan, 'checkpoints')
    .map(Number)
    .find(
      (phase) => phase >= at && phase < lowestOpen && todos.some((todo) => phaseOf(todo) === phase),
    );
  const finished = lowestOpen === Infinity;
  if (checkpoint !== undefined)
    return { to: 'checkpoint', phase: finished ? checkpoint + 1 : lowestOpen };
  return finished ? { to: 'finish' } : { to: 'phase', phase: lowestOpen };
}

/** Why a plan waits for the user, as the end of "plan 2 is …", or `null` if it does not. */
export function planAwaits(environment: Environment, plan: Summary): string | null {
  const status = textField(plan, 'status');
  if (status === 'proposed') return status;
  if (status !== 'approved' && status !== 'paused') return null;
  const approval = environment.approval(plan);
  if (approval === 'changed') return 'changed since approval';
  // Git may have taken its file away a moment ago, which the index does not know yet.
  if (approval === 'none') return environment.readIfThere(plan.ref) ? 'approved elsewhere' : null;
  if (environment.approvals.changedParts(plan).length > 0) return 'changed since approval';
  return status === 'paused' ? status : null;
}

/** Makes a plan's next step, if it has one. */
export function advance({ environment, act }: Transaction, plan: Summary): void {
  const step = nextStep(environment, plan);
  const request = { type: 'plan', action: 'update', n: plan.ref };
  switch (step.to) {
    case 'stay':
      return;
    case 'finish':
      return void act({ ...request, action: 'complete' });
    case 'phase':
      return void act({ ...request, event: 'advanced', set: { phase: step.phase } });
    case 'checkpoint': {
      const set = { status: 'paused', phase: step.phase };
      return void act({ ...request, event: 'paused', set, note: { checkpoint: true } });
    }
  }
}
