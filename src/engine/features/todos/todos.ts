import type { Owed, SeatView } from '../../agents/seat-view';
import { isOpen, labelOf, type Summary } from '../../record/resource';
import type { Caller } from '../../resources/bus';
import type { Environment } from '../../resources/environment';
import { Refusal, UsageError } from '../../system/errors';
import { keepAgentsToHolds } from './holds';
import type { Feature } from '../feature';
import { mention } from '../../workflow/mention';
import { cycleThrough } from '../../workflow/cycles';
import { Readiness } from '../../workflow/readiness';

/** The mark that names the seat that does a to-do in a fork, whose "done" must land first. */
const FORKED_FOR = 'forked-for';

const FORK_TERMS =
  'You work on it alone, in a fork of the workspace. Change files only there, and do not commit. ' +
  'Mark it done and end your turn: Vis then checks the work and merges it, or tells you what failed.';

/** Readiness, claims and auto. A claim is the open work that names the to-do. */
export const todos: Feature = {
  name: 'todos',
  progress: [
    'todo.started',
    'todo.completed',
    'todo.reopened',
    'todo.blocked',
    'todo.unblocked',
    'todo.finished',
  ],

  setup({ on, before, answer }) {
    answer('todo.next', (environment, { seat }) => new Readiness(environment).next(seat));

    keepAgentsToHolds({ before });

    before('todo.*', ({ environment, order: { set = {} }, resource }) => {
      if (set.phase === 0) throw new UsageError('Phases count from 1.');
      const cycle =
        resource &&
        Array.isArray(set.after) &&
        cycleThrough(environment, resource, set.after as string[]);
      if (cycle)
        throw new Refusal(`That would make a cycle: ${cycle.map(labelOf).join(' after ')}.`);
    });

    for (const action of ['todo.start', 'todo.complete']) {
      before(action, ({ environment, resource, caller }) => {
        const own = forkedTodo(environment, caller);
        if (!own || own.ref === resource?.ref) return;
        throw new Refusal(`This fork is for ${labelOf(own)} alone. The others get their own.`);
      });
    }

    before('todo.start', ({ environment, resource, caller }) => {
      const hold = resource && new Readiness(environment).hold(resource, caller.seat);
      if (hold)
        throw new Refusal(`${labelOf(resource)} ${hold.why}. For one that is ready: vis todo next`);
    });

    before('todo.complete', ({ environment, order, resource, caller }) => {
      if (!resource || caller.actor !== 'agent') return order;
      const forkedFor = environment.marks('todo').get(resource.ref, FORKED_FOR);
      if (forkedFor !== caller.seat && !resource.data.landing) return order;
      const set = { landing: resource.data.landing ?? 'checking', outcome: order.text ?? null };
      return { type: 'todo', action: 'update', n: resource.ref, event: 'finished', set };
    });

    on('todo.started', ({ environment, resource, caller, act }) => {
      if (!isOpen(resource) || new Readiness(environment).claimOn(resource)) return;
      const set = { todo: resource.ref, seat: caller.seat };
      act(
        { type: 'work', action: 'create', text: resource.title, set },
        { ...caller, actor: 'system' },
      );
    });

    on(
      ['todo.completed', 'todo.blocked', 'todo.deleted'],
      ({ environment, resource, event, caller, act }) => {
        const claim = new Readiness(environment).claimOn(resource);
        if (!claim) return;
        const text = resource.outcome ?? `${labelOf(resource)} ${event.action}`;
        act(
          { type: 'work', action: 'complete', n: claim.ref, text },
          { ...caller, actor: 'system' },
        );
      },
    );
  },

  briefs: ({ todo, controller: { environment } }) => {
    const own = environment.resolve(todo);
    return own
      ? [
          {
            heading: 'Your to-do',
            lines: [mention(environment, own), FORK_TERMS],
            more: 'vis status',
          },
        ]
      : [];
  },

  owes(seat) {
    const { environment } = seat.controller;
    const todo = seat.todo === null ? nextUnderAuto(seat) : environment.resolve(seat.todo);
    return todo && new Readiness(environment).hold(todo, seat.id) === null
      ? handOver(environment, todo)
      : null;
  },

  async observes({ id, todo, controller }, { what }) {
    if (what !== 'seated' || todo === null) return;
    controller.environment.marks('todo').set(todo, FORKED_FOR, id);
    await controller.run({ type: 'todo', action: 'start', n: todo });
  },
};

function forkedTodo(environment: Environment, { actor, seat, cwd }: Caller): Summary | undefined {
  if (actor !== 'agent' || (cwd ?? environment.root) === environment.root) return undefined;
  const marked = environment.marks('todo').read();
  return environment.open('todo').find(({ ref }) => marked(ref, FORKED_FOR) === seat);
}

function nextUnderAuto({ auto, controller, id }: SeatView): Summary | null {
  return auto ? new Readiness(controller.environment).next(id) : null;
}

function handOver(environment: Environment, todo: Summary): Owed {
  const n = environment.handle(todo);
  return {
    line: `todo ${todo.n} is ready`,
    text:
      `Next is ${mention(environment, todo)}\nClaim it with \`vis todo start ${n}\`, read it with ` +
      `\`vis todo show ${n}\`, and close it with \`vis todo done ${n} "what you did"\`.`,
  };
}
