import { isOpen, textField, type Summary } from '../../record/resource';
import type { Transaction } from '../../resources/bus';
import type { Environment } from '../../resources/environment';
import type { Feature } from '../feature';
import { mention } from '../../workflow/mention';
import { advance, phaseOf, planOf, todosOf } from '../../workflow/phases';
import { savePlan } from './plan-mode';
import { reviewOutlines } from './review';

/** A plan follows its to-dos: to the next phase, to a checkpoint, to its end. */
export const plans: Feature = {
  name: 'plans',
  setup({ on, before }) {
    on(['plan.approved', 'plan.continued'], (context) => advance(context, context.resource));

    reviewOutlines({ on, before });

    // An outline is written in many steps, and its plan goes by what stands after the last.
    const follow: typeof on = (events, handler) =>
      on(events, (context) => (context.event.data.outline ? undefined : handler(context)));
    on('plan.rewritten', (context) => {
      const open = todosOf(context.environment, context.resource).find(isOpen);
      if (open && context.event.data.opens) takeIn({ ...context, resource: open });
      advance(context, context.environment.read(context.resource.ref));
    });

    follow(['todo.completed', 'todo.deleted', 'todo.removed', 'todo.saved'], (context) => {
      const plan = planOf(context.environment, context.resource);
      if (plan) advance(context, plan);
    });

    before('todo.update', ({ request, resource }) => {
      const joins = request.set?.plan && request.set.plan !== resource?.data.plan;
      return joins ? { ...request, note: { ...request.note, joined: true } } : request;
    });

    follow(['todo.created', 'todo.reopened', 'todo.restored'], takeIn);

    follow('todo.updated', (context) => {
      if (context.event.data.joined) takeIn(context);
      // The to-do may just have left a plan, which then is not named anywhere.
      for (const plan of context.environment.open('plan')) advance(context, plan);
    });
  },

  briefs: ({ todo, controller: { environment } }) => {
    if (todo !== null) return [];
    const active = environment
      .open('plan')
      .filter((plan) => Object.hasOwn(STANDING, textField(plan, 'status') ?? ''));
    const lines = active
      .slice(-20)
      .map((plan) => `${mention(environment, plan)} (${stateOf(environment, plan)})`);
    return [{ heading: 'Plans', lines, more: 'vis plan list' }];
  },

  observes: (seat, event) => (event.what === 'planned' ? savePlan(seat, event.plan) : undefined),
};

/** A plan that gets an open to-do goes on to it, even if it had finished. */
function takeIn(context: Transaction & { resource: Summary }): void {
  const { environment, resource, act } = context;
  const plan = planOf(environment, resource);
  if (!plan || !isOpen(resource) || plan.deleted !== null) return;
  if (plan.data.status === 'done' && plan.completed !== null) {
    const set = { status: 'approved', outcome: plan.outcome };
    advance(context, act({ type: 'plan', action: 'reopen', n: plan.ref, set }));
  } else if (phaseOf(resource) > phaseOf(plan)) {
    advance(context, plan);
  }
}

const STANDING: Readonly<Record<string, string>> = {
  proposed: 'waits for approval',
  paused: 'paused until the user continues it',
  approved: 'approved',
};

function stateOf(environment: Environment, plan: Summary): string {
  const status = textField(plan, 'status') ?? '';
  const unapproved = status === 'approved' && environment.approval(plan) !== 'approved';
  const words = unapproved ? 'waits for approval of its present text' : STANDING[status];
  return `${words}, phase ${phaseOf(plan)}`;
}
