import { labelOf, type Summary, type Value } from '../../record/resource';
import type { Hooks } from '../../resources/bus';
import { Refusal, ASK_THE_USER } from '../../system/errors';
import { Readiness } from '../../workflow/readiness';

const BINDING = ['after', 'approval', 'plan', 'phase', 'question', 'blocked', 'claimed'];

/** What keeps an agent from starting a to-do cannot be passed by closing it, or by moving it. */
export function enforceHolds({ before }: Pick<Hooks, 'before'>): void {
  before('todo.complete', ({ environment, resource, caller }) => {
    if (!resource || caller.actor !== 'agent') return;
    const readiness = new Readiness(environment);
    // It was free to start, and what is done is done.
    if (readiness.claimOn(resource, caller.seat)?.data.seat === caller.seat) return;
    const hold = readiness.hold(resource, caller.seat);
    if (!hold || !BINDING.includes(hold.kind)) return;
    throw new Refusal(`${labelOf(resource)} ${hold.why}, so it cannot be done yet.`, {
      hint: 'For one that is ready',
      command: 'vis todo next',
    });
  });

  before('todo.*', ({ environment, request: { set = {} }, resource, caller }) => {
    if (!resource || caller.actor !== 'agent' || !('plan' in set || 'phase' in set)) return;
    const readiness = new Readiness(environment);
    const hold = readiness.hold(inPlanAlone(resource, resource.data));
    if (!hold || readiness.hold(inPlanAlone(resource, { ...resource.data, ...set }))) return;
    throw new Refusal(
      `${labelOf(resource)} ${hold.why}. Only the user may release it.`,
      ASK_THE_USER,
    );
  });
}

/** A to-do that nothing but its plan could hold. */
function inPlanAlone(todo: Summary, { plan = null, phase = null }: Record<string, Value>): Summary {
  return { ...todo, ref: '', completed: null, deleted: null, data: { plan, phase } };
}
