import type { PendingPrompt } from '../agents/feature-hooks';
import { labelOf, type Summary } from '../record/resource';
import type { Environment } from '../resources/environment';
import { Refusal } from '../system/errors';
import { mention } from '../workflow/mention';
import { RunClaims } from '../workflow/run-claims';
import type { Feature } from './feature';

/** What would stop a run or a job. */
const STOPPING = ['plan.abandon', 'plan.complete', 'plan.delete', 'todo.delete'];

/** A run's to-dos are the run's alone, and are done only once their work has landed. */
export const runs: Feature = {
  name: 'runs',
  required: true,

  setup({ before }) {
    before(['todo.start', 'todo.complete'], ({ environment, resource, caller }) => {
      const own =
        caller.actor === 'agent' &&
        environment.resolve(new RunClaims(environment).todoOf(caller.seat) ?? null);
      if (!own || own.ref === resource?.ref) return;
      throw new Refusal(`This fork is for ${labelOf(own)} alone. The others get their own.`);
    });

    before(STOPPING, ({ environment, resource, caller }) => {
      if (!resource || caller.actor !== 'agent') return;
      const claims = new RunClaims(environment);
      const isBegun =
        resource.type === 'todo' && (claims.on(resource)?.is ?? 'queued') !== 'queued';
      if (!isBegun && !claims.hasPlan(resource)) return;
      throw new Refusal(
        `${labelOf(resource)} belongs to a run, and only the user can do that to it.`,
      );
    });

    before('todo.complete', ({ environment, request, resource, caller }) => {
      const claim =
        resource &&
        caller.actor !== 'system' &&
        new RunClaims(environment).on(resource, caller.seat);
      if (!claim) return request;
      const n = environment.handle(resource);
      if (caller.actor === 'user') {
        if (claim.is === 'queued') return request;
        const reason = `${labelOf(resource)} is in a run, and its work has not landed.`;
        const drop = { hint: 'To drop that work', command: `vis todo skip ${n}` };
        throw claim.inReview
          ? new Refusal(reason, { hint: 'To land its work', command: `vis todo accept ${n}` }, drop)
          : new Refusal(`${reason} It is done when its work lands.`, drop);
      }
      if (caller.seat === claim.reviewer)
        throw new Refusal(askForVerdict(environment, resource, caller.seat).text);
      if (caller.seat !== claim.seat)
        throw new Refusal(
          `${labelOf(resource)} belongs to a run, which gives it a seat of its own.`,
        );
      const { text, ...rest } = request;
      const note = { ...request.note, words: text ?? null };
      return { ...rest, action: 'update', event: 'finished', note };
    });
  },

  briefs: ({ todo, reviews, controller: { environment } }) => {
    const own = environment.resolve(todo);
    if (!own) return [];
    const heading = reviews ? 'The to-do that you review' : 'Your to-do';
    return [{ heading, lines: [mention(environment, own)], more: 'vis status' }];
  },

  pendingPrompt({ id, todo: ref, reviews, controller: { environment } }) {
    const todo = reviews && environment.resolve(ref);
    return todo ? askForVerdict(environment, todo, id) : null;
  },
};

function askForVerdict(
  environment: Environment,
  todo: Summary,
  seat: string | null,
): PendingPrompt {
  const n = environment.handle(todo);
  const which = new RunClaims(environment).on(todo, seat)?.compares ? ' --attempt NUMBER' : '';
  return {
    line: `todo ${todo.n} needs a verdict`,
    text: `You review ${labelOf(todo)}. Read \`vis todo diff ${n}\`, then \`vis todo accept ${n}${which} "why"\` or \`vis todo send-back ${n}${which} "what to change"\`.`,
  };
}
