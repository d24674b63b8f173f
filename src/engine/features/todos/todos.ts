import type { PendingPrompt } from '../../agents/feature-hooks';
import { isOpen, labelOf, type Summary } from '../../record/resource';
import type { Environment } from '../../resources/environment';
import { Refusal, UsageError } from '../../system/errors';
import { enforceHolds } from './holds';
import type { Feature } from '../feature';
import { mention } from '../../workflow/mention';
import type { InternalRequest, Transaction } from '../../resources/bus';
import { lastSeatOf } from '../../resources/last-seat';
import { nextFor, nextUnderAuto, takeNext } from '../../workflow/auto-next';
import { handOver } from '../../workflow/hand-over';
import { planOf } from '../../workflow/phases';
import { newCycle, whyRefused } from '../../workflow/deadlocks';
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

  setup({ on, before, answer, verify }) {
    answer('todo.next', (environment, { seat }) => nextFor(environment, seat));
    before('nudge.create', handOverWithNudge);

    enforceHolds({ before });

    before('todo.*', ({ request }) => {
      if (request.set?.phase === 0) throw new UsageError('Phases count from 1.');
    });

    verify((transaction) => {
      const cycle = newCycle(transaction);
      if (cycle) throw new Refusal(whyRefused(cycle));
    });

    before('todo.start', ({ environment, resource, caller }) => {
      const hold = resource && new Readiness(environment).hold(resource, caller.seat);
      if (hold)
        throw new Refusal(`${labelOf(resource)} ${hold.why}.`, {
          hint: 'For one that is ready',
          command: 'vis todo next',
        });
    });

    on('todo.started', ({ environment, resource, caller, act }) => {
      if (!isOpen(resource) || new Readiness(environment).claimOn(resource, caller.seat)) return;
      const set = { todo: resource.ref, seat: caller.seat };
      act(
        { type: 'work', action: 'create', text: resource.title, set },
        { ...caller, actor: 'system' },
      );
    });

    on(
      ['todo.completed', 'todo.blocked', 'todo.deleted'],
      ({ environment, resource, event, caller, act }) => {
        const text = resource.outcome ?? `${labelOf(resource)} ${event.action}`;
        for (const claim of new Readiness(environment).claimsOn(resource))
          act(
            { type: 'work', action: 'complete', n: claim.ref, text },
            { ...caller, actor: 'system' },
          );
      },
    );
  },

  pendingPrompt(seat) {
    const { environment } = seat.controller;
    if (seat.todo === null) {
      const next = nextUnderAuto(environment, seat.id);
      if (!next) return null;
      const text = `Next is ${mention(environment, next)}`;
      return { line: `todo ${next.n} is ready`, text, note: { handsOver: true } };
    }
    const todo = seat.reviews ? undefined : environment.resolve(seat.todo);
    return todo && new Readiness(environment).hold(todo, seat.id) === null
      ? stillOpen(environment, todo)
      : null;
  },
};

/** A run's seat that has stopped short of its to-do, with no work open to say so. */
function stillOpen(environment: Environment, todo: Summary): PendingPrompt {
  const n = environment.handle(todo);
  return {
    line: `todo ${todo.n} is ready`,
    text: `Go on with ${mention(environment, todo)}\nOpen work on it with \`vis todo start ${n}\`, and close it with \`vis todo done ${n} "what you did"\`.`,
  };
}

/** The to-do is chosen and started with the nudge that names it, so no two seats get the same. */
function handOverWithNudge(context: Transaction & { request: InternalRequest }): InternalRequest {
  const { environment, request } = context;
  const seat = request.set?.to;
  if (!request.note?.handsOver || typeof seat !== 'string') return request;
  const todo = takeNext(context, seat);
  if (!todo) return { ...request, note: { quiet: true } };
  const plan = planOf(environment, todo);
  const text = handOver(environment, todo, {
    knowsPlan: plan && lastSeatOf(environment, plan) === seat,
  });
  return { ...request, text, note: { ...request.note, line: `todo ${todo.n} is ready` } };
}
