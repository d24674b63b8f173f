import type { Owed, SeatView } from '../../agents/seat-view';
import { isOpen, labelOf, type Summary } from '../../record/resource';
import type { Environment } from '../../resources/environment';
import { Refusal, UsageError } from '../../system/errors';
import { keepAgentsToHolds } from './holds';
import { FORK_TERMS, keepToRuns, REVIEW_TERMS, verdictOwed } from './in-runs';
import type { Feature } from '../feature';
import { mention } from '../../workflow/mention';
import { untickedIn } from '../../workflow/criteria';
import { oneLine } from '../../system/text';
import { cycleThrough } from '../../workflow/cycles';
import { Readiness } from '../../workflow/readiness';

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

    keepToRuns({ before });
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

    before('todo.start', ({ environment, resource, caller }) => {
      const hold = resource && new Readiness(environment).hold(resource, caller.seat);
      if (hold)
        throw new Refusal(`${labelOf(resource)} ${hold.why}. For one that is ready: vis todo next`);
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

  briefs: ({ todo, reviews, controller: { environment } }) => {
    const own = environment.resolve(todo);
    if (!own) return [];
    const lines = [mention(environment, own), reviews ? REVIEW_TERMS : FORK_TERMS];
    return [{ heading: reviews ? 'Your review' : 'Your to-do', lines, more: 'vis status' }];
  },

  owes(seat) {
    const { environment } = seat.controller;
    const todo = seat.todo === null ? nextUnderAuto(seat) : environment.resolve(seat.todo);
    if (todo && seat.reviews) return verdictOwed(environment, todo);
    return todo && new Readiness(environment).hold(todo, seat.id) === null
      ? handOver(environment, todo)
      : null;
  },

  async observes({ todo, reviews, controller }, { what }) {
    if (what !== 'seated' || todo === null || reviews) return;
    await controller.run({ type: 'todo', action: 'start', n: todo });
  },
};

function nextUnderAuto({ auto, controller, id }: SeatView): Summary | null {
  return auto ? new Readiness(controller.environment).next(id) : null;
}

function handOver(environment: Environment, todo: Summary): Owed {
  const n = environment.handle(todo);
  const criteria = untickedIn(environment.read(todo.ref).body).map(
    (each) => `\n${each.n}. ${oneLine(each.text, 200)}`,
  );
  const ticks =
    criteria.length > 0
      ? ` Add \`--tick all\`, or \`--tick 1,3\`, for the criteria that you have met:${criteria.join('')}`
      : '';
  return {
    line: `todo ${todo.n} is ready`,
    text:
      `Next is ${mention(environment, todo)}\nClaim it with \`vis todo start ${n}\`, read it with ` +
      `\`vis todo show ${n}\`, and close it with \`vis todo done ${n} "what you did"\`.${ticks}`,
  };
}
