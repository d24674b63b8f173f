import type { Attempt } from './attempt';
import { warningsOf } from './evidence';
import type { RunFacts, WaitReason } from './facts';
import { type ScheduledAttempt, startComparison } from './next-step';
import { awaitsPick } from './rivals';
import type { Run } from './run';
import { budgetProblem } from './usage';

/** Completes "Of those that pass, Vis picks …". `byRule` must agree with it. */
export const PICK_RULE =
  'the one with the fewest warnings, then the most criteria ticked, the fewest returns and the smallest change';

/** A rival that is parked for one of these does not keep the others waiting. */
const GIVES_UP: readonly WaitReason['kind'][] = [
  'decision',
  'budget',
  'limit',
  'silent',
  'warning',
  'failed',
  'paused',
  'unreachable',
];

/** For each job whose attempts have all passed or given up, has one of them picked. */
export function pickAmongRivals(run: Run, all: readonly ScheduledAttempt[], facts: RunFacts): void {
  const undecided = all.filter(({ attempt }) => awaitsPick(attempt));
  for (const job of new Set(undecided.map((each) => each.job))) {
    const rivals = undecided.filter((each) => each.job === job);
    if (!rivals.every((each) => isFinalist(each) || hasGivenUp(run, each))) continue;
    const finalists = rivals.filter(isFinalist).sort((a, b) => byRule(run, a.attempt, b.attempt));
    const [best] = finalists;
    if (!best) continue;
    if (finalists.length === 1) {
      best.step = { do: 'record', event: { type: 'Picked', by: 'default' } };
    } else if (run.options.review) {
      for (const each of finalists) each.step = { do: 'wait', stage: 'review', why: null };
    } else if (run.options.reviewer) {
      const input = { run, job, attempt: best.attempt, facts, overBudget: budgetProblem(run) };
      const works = finalists.map(
        ({ attempt }) => [attempt.fork, attempt.inspected ?? ''] as const,
      );
      best.step = startComparison(input, Object.fromEntries(works));
    } else best.step = { do: 'record', event: { type: 'Picked', by: 'rule' } };
  }
}

function isFinalist({ step }: ScheduledAttempt): boolean {
  return step.do === 'wait' && step.why?.kind === 'rivals';
}

function hasGivenUp({ options }: Run, { attempt, step }: ScheduledAttempt): boolean {
  // A problem with the reviewer that compares them is no fault of the attempt that it sits in.
  const compares = !!attempt.reviewer?.compares || attempt.question?.waives?.by === 'reviewer';
  if (compares && options.reviewer && !options.review) return false;
  return step.do === 'wait' && step.why !== null && GIVES_UP.includes(step.why.kind);
}

/** The better one first. Work that changes nothing comes last. */
function byRule({ options }: Run, a: Attempt, b: Attempt): number {
  const scores = (attempt: Attempt): number[] => {
    const { files = 0, added = 0, removed = 0 } = attempt.rival?.size ?? {};
    return [
      files === 0 ? 1 : 0,
      warningsOf(attempt, attempt.check?.failure ? 'waived' : null, options.check !== null).length,
      -attempt.ticked.length,
      attempt.returns.filter(({ by }) => by !== 'conflict').length,
      added + removed,
    ];
  };
  const other = scores(b);
  return (
    scores(a)
      .map((score, at) => score - (other[at] ?? 0))
      .find((difference) => difference !== 0) ?? 0
  );
}
