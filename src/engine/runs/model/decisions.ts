import { isLiveAttempt } from './attempt';
import type { JobDecision } from './events';
import type { WaitReason } from './facts';
import { MAX_ATTEMPTS } from './limits';
import { rivalNumbered } from './rivals';
import { type Job, jobLabel, openAttemptOf } from './job';
import type { JobStatus } from './status';

/** These end when the user sees to their cause, and trying again would change nothing. */
const NOT_FOR_RETRY: readonly WaitReason['kind'][] = [
  'dialog',
  'question',
  'claimed',
  'plan',
  'record',
  'budget',
  'additions',
  'missing-work',
];

/** Why a decision does not fit a job just now, completing "todo 4 …". `null` if it does. */
export function objectionTo(decision: JobDecision, job: Job, status: JobStatus): string | null {
  const { stage, why } = status;
  if (job.end !== null) return job.end === 'landed' ? 'has landed.' : 'has left the run.';
  if (decision.is === 'skip') return null;
  const attempt = openAttemptOf(job);
  if (!attempt && !(decision.is === 'retry' && stage === 'parked'))
    return 'has not been started yet.';
  if (decision.is !== 'retry' && (decision.attempt !== undefined || status.rivals)) {
    const objection = objectionToPick(decision, job, status);
    if (objection || status.rivals) return objection;
  }
  if (decision.is === 'send-back') return null;
  if (decision.is === 'retry') {
    const { attempts = 2 } = decision;
    if (!Number.isInteger(attempts) || attempts < 2 || attempts > MAX_ATTEMPTS)
      return `can be tried by 2 to ${MAX_ATTEMPTS} agents at once.`;
    if (stage !== 'parked') return `is ${stage}, and not parked.`;
    return why && NOT_FOR_RETRY.includes(why.kind)
      ? `cannot be tried again yet. ${why.text}`
      : null;
  }
  if (attempt?.question?.waives) return null;
  if (attempt?.phase.is !== 'proposed' || stage !== 'review')
    return `does not wait for your review: it is ${stage}${why ? ` (${why.text})` : ''}.`;
  return objectionToWork(decision, attempt.phase.proposal.work);
}

type Verdict = Extract<JobDecision, { is: 'accept' | 'send-back' }>;

function objectionToPick(decision: Verdict, job: Job, { rivals }: JobStatus): string | null {
  const { attempt: number } = decision;
  if (number === undefined)
    return decision.is === 'send-back'
      ? null
      : `has several attempts. Name one with --attempt. To compare them: vis todo attempts ${job.n ?? jobLabel(job)}`;
  const attempt = rivalNumbered(job, number);
  if (!attempt || !isLiveAttempt(attempt)) return `has no attempt ${number} under way.`;
  const own = rivals?.find((each) => each.attempt.fork === attempt.fork);
  if (!own || decision.is === 'send-back' || attempt.question?.waives) return null;
  return own.isFinalist && attempt.phase.is === 'proposed'
    ? objectionToWork(decision, attempt.phase.proposal.work)
    : `cannot land attempt ${number}, which has not passed: it is ${own.stage}.`;
}

function objectionToWork(decision: { readonly work?: string }, work: string): string | null {
  return (decision.work ?? work) === work
    ? null
    : 'has changed since you looked. Read its diff again.';
}

/** Whether the seat that parks a job is hung, or cannot hear. */
export function needsNewSeat({ why }: JobStatus): boolean {
  return why?.kind === 'silent' || why?.kind === 'warning';
}
