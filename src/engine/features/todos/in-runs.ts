import type { Owed } from '../../agents/seat-view';
import { labelOf, type Summary } from '../../record/resource';
import type { Hooks } from '../../resources/bus';
import type { Environment } from '../../resources/environment';
import { Refusal } from '../../system/errors';
import { RunClaims } from '../../workflow/run-claims';

export const FORK_TERMS =
  'You work on it alone, in a fork of the workspace. Change files only there, and do not commit. ' +
  'Mark it done and end your turn: Vis then checks the work and merges it, or tells you what failed.';

export const REVIEW_TERMS =
  'Another agent did it. Read the work and give your verdict. Do not mend it: your edits are thrown away.';

/** What would stop a run or a job, or stand for the user's answer to its question. */
const STOPPING = [
  'plan.abandon',
  'plan.complete',
  'plan.delete',
  'todo.delete',
  'question.delete',
  'question.update',
];

/** A run's to-dos are the run's alone, and are done only once their work has landed. */
export function keepToRuns({ before }: Pick<Hooks, 'before'>): void {
  before(['todo.start', 'todo.complete'], ({ environment, resource, caller }) => {
    const own =
      caller.actor === 'agent' &&
      environment.resolve(new RunClaims(environment).todoOf(caller.seat) ?? null);
    if (!own || own.ref === resource?.ref) return;
    throw new Refusal(`This fork is for ${labelOf(own)} alone. The others get their own.`);
  });

  before(STOPPING, ({ environment, resource, caller }) => {
    if (!resource || caller.actor !== 'agent') return;
    const runs = new RunClaims(environment);
    const begun = resource.type === 'todo' && (runs.on(resource)?.is ?? 'queued') !== 'queued';
    if (begun || runs.hasPlan(resource) || runs.asked(resource.ref)) {
      throw new Refusal(
        `${labelOf(resource)} belongs to a run, and only the user can do that to it.`,
      );
    }
  });

  before('todo.complete', ({ environment, order, resource, caller }) => {
    const claim = resource && caller.actor !== 'system' && new RunClaims(environment).on(resource);
    if (!claim) return order;
    const n = environment.handle(resource);
    if (caller.actor === 'user') {
      if (claim.is === 'queued') return order;
      const land = claim.inReview
        ? `To land its work: vis todo accept ${n}. `
        : 'It is done when its work lands. ';
      throw new Refusal(
        `${labelOf(resource)} is in a run, and its work has not landed. ${land}To drop that work: vis todo skip ${n}`,
      );
    }
    if (caller.seat === claim.reviewer) throw new Refusal(verdictOwed(environment, resource).text);
    if (caller.seat !== claim.seat)
      throw new Refusal(`${labelOf(resource)} belongs to a run, which gives it a seat of its own.`);
    const { text, ...rest } = order;
    return {
      ...rest,
      action: 'update',
      event: 'finished',
      note: { ...order.note, words: text ?? null },
    };
  });
}

export function verdictOwed(environment: Environment, todo: Summary): Owed {
  const n = environment.handle(todo);
  return {
    line: `todo ${todo.n} needs a verdict`,
    text: `You review ${labelOf(todo)}. Read \`vis todo diff ${n}\`, then \`vis todo accept ${n} "why"\` or \`vis todo send-back ${n} "what to change"\`.`,
  };
}
