import type { PendingPrompt, SeatView } from '../../agents/feature-hooks';
import { textField, type Summary } from '../../record/resource';
import { isoTime } from '../../record/times';
import type { Controller } from '../../resources/controller';
import type { Feature } from '../feature';
import { mention } from '../../workflow/mention';
import { baseIn, changesSince } from './changes';
import { canGoOn, openWorkOf, syncOpenWorkFlag } from '../../workflow/open-work';
import { closeByTrailers, pendingTrailers, type Trailer } from './trailers';
import { followTurn } from './turns';

const DEFAULT_WAIT_MS = 30 * 60_000;

/** Work says what a seat is doing, collects what it changed, and keeps the seat going until it ends. */
export const work: Feature = {
  name: 'work',
  setup({ on, before }) {
    before('work.create', (context) => {
      const { environment, request, caller } = context;
      const base = baseIn(context, caller.cwd ?? environment.root);
      return { ...request, set: { seat: caller.seat, base, ...request.set } };
    });

    before('work.await', ({ request }) => {
      return { ...request, set: { until: isoTime(Date.now() + DEFAULT_WAIT_MS), ...request.set } };
    });

    before('work.complete', (context) => {
      const { environment, request, resource, caller } = context;
      // A run knows what landed, and git need not be asked.
      if (request.set && 'files' in request.set && 'commits' in request.set) return request;
      const changes = resource && changesSince(context, caller.cwd ?? environment.root, resource);
      return { ...request, set: { ...changes, ...request.set } };
    });

    on('work.*', ({ environment, resource }) => {
      const seat = textField(resource, 'seat');
      if (seat !== null) environment.record.afterwards(() => syncOpenWorkFlag(environment, seat));
    });

    on('work.completed', (context) => {
      const { caller, environment } = context;
      if (caller.actor === 'system') return;
      const cwd = caller.cwd ?? environment.root;
      const find = (): Promise<Trailer[]> => pendingTrailers(environment, cwd);
      closeByTrailers(context, context.lookups.get(`trailers in ${cwd}`, find) ?? [], caller);
    });
  },

  pendingPrompt(seat) {
    if (seat.conversing && !seat.auto && seat.todo === null) return null;
    const pending = openWorkOf(seat.controller.environment, seat.id).find((each) =>
      canGoOn(seat.controller.environment, each, seat.id),
    );
    return pending ? goOn(seat, pending) : null;
  },

  briefs: ({ id, controller: { environment } }) => {
    const lines = openWorkOf(environment, id).map((each) => mention(environment, each));
    return [{ heading: 'Your open work', lines, more: 'vis work list' }];
  },

  async observes(seat, event) {
    await followTurn(seat, event);
    if (event.what === 'turn-ended') await takeTrailers(seat.controller);
  },

  onCommit: takeTrailers,
};

async function takeTrailers(controller: Controller): Promise<void> {
  const { environment, caller } = controller;
  const trailers = await pendingTrailers(environment, caller.cwd ?? environment.root);
  if (trailers.length === 0) return;
  await controller.transact((transaction) => closeByTrailers(transaction, trailers, caller));
}

function goOn({ controller: { environment } }: SeatView, work: Summary): PendingPrompt {
  const todo = environment.resolve(textField(work, 'todo'), 'todo');
  const subject = todo ?? work;
  const n = environment.handle(subject);
  const steps = todo
    ? `Read it with \`vis todo show ${n}\` and go on. When it is finished: \`vis todo done ${n} "what you did"\`. ` +
      `If only the user can decide something: \`vis question ask "…" --set todo=${n}\`.`
    : `Go on with it. When it is finished: \`vis work end ${n} "what you did"\`.`;
  return {
    line: `${subject.type} ${subject.n} is still open`,
    text:
      `You have work open on ${mention(environment, subject)}\n${steps} ` +
      `If it waits for something: \`vis work await ${environment.handle(work)} "what for"\`.`,
  };
}
