import type { Proposal } from '../../forks/fork';
import type { Halt } from '../../seats/driver/halt';
import {
  type Attempt,
  type AttemptQuestion,
  checkedTreeOf,
  type ComparedWork,
  hasPassed,
  hasPendingPrompt,
} from './attempt';
import { type AttemptAction, COUNTS_AS } from './effect';
import type { AttemptEvent } from './events';
import { blockingEvent } from './evidence';
import type { RunFacts, SeatFacts, WaitReason } from './facts';
import type { Job } from './job';
import { LIMITS, MAX_CHECK_RUNS, MAX_RECHECKS } from './limits';
import { agentEnded, limitReached } from './problems';
import { awaitsPick, usedBy } from './rivals';
import { type Run, workerNamed } from './run';
import { pauseOf, preflightHold } from './scheduling';

export type Stage = 'queued' | 'working' | 'checking' | 'review' | 'parked' | 'landed' | 'skipped';

export type AttemptStep =
  | AttemptAction
  | { readonly do: 'wait'; readonly stage: Stage; readonly why: WaitReason | null }
  | { readonly do: 'record'; readonly event: AttemptEvent };

/** An open attempt, with what it does next. */
export interface ScheduledAttempt {
  readonly job: Job;
  readonly attempt: Attempt;
  step: AttemptStep;
}

export interface StepInput {
  readonly run: Run;
  readonly job: Job;
  readonly attempt: Attempt;
  readonly facts: RunFacts;
  /** Why the budget allows no paid turn, if it does not. */
  readonly overBudget: string | null;
}

const FINALIST: WaitReason = { kind: 'rivals', text: 'has passed, and waits to be picked' };

/** What an open attempt is to do now, if it had a slot and the merge lock. */
export function nextStep(input: StepInput): AttemptStep {
  const { run, job, attempt, facts } = input;
  const { phase, question } = attempt;
  const fork = phase.is === 'forking' ? null : facts.fork(attempt.fork);
  if (fork === 'landed' && job.end !== 'landed') return { do: 'confirm-landing' };
  const canRecord = !facts.recordPause && !(run.stopping && attempt.delay);
  const isUnrecorded = job.unrecorded && attempt === job.attempts.at(-1);
  if (isUnrecorded && canRecord) return { do: 'close-todo' };
  if (isUnrecorded && !run.stopping) return wait('parked', facts.recordPause);
  const unwanted = attempt.sessions.find(({ seat, to }) => to === null && !isWanted(attempt, seat));
  if (unwanted) return { do: 'stop-seat', seat: unwanted.seat };
  if (phase.is === 'closing' || phase.is === 'closed') return { do: 'close' };
  if (question) return wait('parked', { kind: 'decision', text: question.text });

  const seat = attempt.seat === null ? null : facts.seat(attempt.seat);
  if (seat?.is === 'working' || seat?.is === 'in-dialog') {
    // What it writes now is in no proposal, and what it is to be told can wait for the turn's end.
    if (phase.is === 'proposed') return record({ type: 'Outdated', by: 'agent' });
    return atWork(attempt.seat, seat.halt);
  }
  const held = pauseOf(run, facts) ?? facts.hold(job.todo, attempt.seat);
  if (held) return waitFor(held);
  if (fork === 'missing') return record({ type: 'ForkLost' });
  const isWork = phase.is === 'forking' || phase.is === 'working';
  const untried = preflightHold(run, job.todo, isWork ? 'work' : 'check');
  if (untried) return wait(isWork || !untried.ends ? 'queued' : 'checking', untried);

  switch (phase.is) {
    case 'forking':
      return job.used.lostForks > LIMITS.lostForks
        ? ask(limitReached('lostForks'))
        : { do: 'fork' };
    case 'working':
      return workStep(input, seat);
    case 'submitted':
      return { do: 'propose' };
    case 'proposed':
      return landStep(input, phase.proposal);
  }
}

function isWanted({ phase, seat, reviewer }: Attempt, id: string): boolean {
  return phase.is !== 'closing' && (id === seat || id === reviewer?.seat);
}

function workStep(input: StepInput, seat: SeatFacts | null): AttemptStep {
  const { run, attempt, job, overBudget } = input;
  const [other] = run.options.agents;
  const isDropped = !workerNamed(run.options, attempt.agent.name);
  const isStuck = seat === null || !('halt' in seat) || seat.halt !== null;
  if (other && isDropped && isStuck) return record({ type: 'AgentReplaced', agent: other });
  if (seat === null) return limited(input, { do: 'start-agent' });
  if (!('halt' in seat)) {
    return seat.is === 'lost' && usedBy(job, attempt).starts < LIMITS.starts
      ? limited(input, { do: 'start-agent' })
      : ask(agentEnded(attempt.seat ?? '', seat.why));
  }
  if (hasPendingPrompt(attempt)) return limited(input, { do: 'prompt' });
  // Its driver reminds it, and retries after errors, only while another prompt is allowed.
  if (overBudget) return waitFor({ kind: 'budget', text: overBudget });
  if (usedBy(job, attempt).prompts >= LIMITS.prompts) return ask(limitReached('prompts'));
  return atWork(attempt.seat, seat.halt);
}

function landStep(input: StepInput, proposal: Proposal): AttemptStep {
  const { run, job, attempt } = input;
  const { options } = run;
  const { approved, check } = attempt;
  const unsafe = blockingEvent(job, attempt, 'inspection', proposal.work);
  if (unsafe) return record(unsafe);
  const isPassed = hasPassed(attempt, proposal.work);
  const needsCheck = options.check !== null && approved.check !== proposal.work;
  // The user's own files may never hold still, so in the end a pass on an earlier state counts.
  const targetKeepsChanging =
    run.target.to === 'files' && attempt.outdated.target > MAX_RECHECKS && isPassed;
  const exact = needsCheck && !targetKeepsChanging;
  const isCurrent = check?.merged === proposal.merged;
  const failure = exact && isCurrent && !mayLandFailing(run, job) ? check.failure : null;
  if (failure !== null) {
    const feedback = { by: 'check', summary: 'the check failed', detail: failure } as const;
    return record({ type: 'Rejected', feedback });
  }
  const runCheck = (): AttemptStep => limited(input, { do: 'check', proposal, others: [] });
  // A reviewer that is to pick reads the rivals together, once they have all been checked.
  const reviewsAlone = !awaitsPick(attempt) || options.review || !!attempt.reviewer;
  // Nobody has written anything in a merge that git made by itself.
  const isWritten = !job.merges || attempt.sessions.length > 0;
  const needsReview =
    isWritten && options.reviewer !== null && approved.reviewer !== proposal.work && reviewsAlone;
  if (exact && !isCurrent && !isPassed) {
    const review = needsReview && canReviewEarly(input) ? reviewStep(input, proposal) : null;
    return review?.do === 'start-reviewer' ? review : runCheck();
  }
  const weakened = blockingEvent(job, attempt, 'tests', proposal.work);
  if (weakened) return record(weakened);
  if (needsReview) return reviewStep(input, proposal);
  if (awaitsPick(attempt)) return wait('queued', FINALIST);
  if (isWritten && options.review && approved.user !== proposal.work) return wait('review');
  // Other work may have landed since its pass. That is checked only now that nothing else is missing.
  if (exact && checkedTreeOf(attempt) !== proposal.merged) return runCheck();
  return { do: 'land', proposal, exact };
}

/** The reviewer works beside the check, unless it needs to be told what the check has found. */
function canReviewEarly({ run, attempt }: StepInput): boolean {
  return run.preflight.state.is === 'passed' && attempt.inspection.testEdits.length === 0;
}

/** While a plan is fixing a check that failed before it, only its last job has to pass. */
export function mayLandFailing(run: Run, job: Job): boolean {
  return (
    run.preflight.state.is === 'red' && run.jobs.some((each) => each !== job && each.end === null)
  );
}

/** Starts the reviewer that picks among rivals. Its fork holds the work of this one. */
export function startComparison(input: StepInput, compares: ComparedWork): AttemptStep {
  const { phase } = input.attempt;
  return phase.is === 'proposed' ? reviewStep(input, phase.proposal, compares) : wait('checking');
}

function reviewStep(
  input: StepInput,
  proposal: Proposal,
  compares = input.attempt.reviewer?.compares,
): AttemptStep {
  const { attempt, facts, job, overBudget } = input;
  const waives = { by: 'reviewer', work: proposal.work } as const;
  const start = (): AttemptStep =>
    limited(input, { do: 'start-reviewer', proposal, compares }, waives);
  if (attempt.reviewer === null) return start();
  const seat = facts.seat(attempt.reviewer.seat);
  if (!('halt' in seat)) {
    return seat.is === 'lost' && usedBy(job, attempt).reviews < LIMITS.reviews
      ? start()
      : ask(agentEnded(attempt.reviewer.seat, seat.why, waives));
  }
  if (seat.is === 'resting' && overBudget) return waitFor({ kind: 'budget', text: overBudget });
  if (seat.is === 'resting' && usedBy(job, attempt).prompts >= LIMITS.prompts)
    return ask(limitReached('prompts', '', waives));
  return seat.halt ? atWork(attempt.reviewer.seat, seat.halt) : wait('checking');
}

/** Every agent start, prompt and check passes through here. */
function limited(
  { job, attempt, overBudget }: StepInput,
  action: AttemptAction,
  waives: AttemptQuestion['waives'] = null,
): AttemptStep {
  const most = action.do === 'check' ? MAX_CHECK_RUNS : 1;
  const reached = COUNTS_AS[action.do]?.find(
    (what) => usedBy(job, attempt)[what] + most > LIMITS[what],
  );
  if (reached) return ask(limitReached(reached, '', waives));
  if (overBudget && action.do !== 'check') return waitFor({ kind: 'budget', text: overBudget });
  return action;
}

function atWork(seat: string | null, halt: Halt | null): AttemptStep {
  return halt ? wait('parked', { ...halt, text: `${seat} ${halt.text}` }) : wait('working');
}

/** What comes after another to-do, or ends by itself, needs nobody. */
function waitFor(why: WaitReason): AttemptStep {
  return wait(why.kind === 'after' || why.ends ? 'queued' : 'parked', why);
}

function wait(stage: Stage, why: WaitReason | null = null): AttemptStep {
  return { do: 'wait', stage, why };
}

function ask(question: AttemptQuestion): AttemptStep {
  return record({ type: 'Asked', question });
}

function record(event: AttemptEvent): AttemptStep {
  return { do: 'record', event };
}
