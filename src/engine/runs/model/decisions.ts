import type { JobDecision } from './events';
import type { WaitReason } from './facts';
import { type Job, openAttemptOf } from './run';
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
  if (decision.is === 'send-back') return null;
  if (decision.is === 'retry') {
    if (stage !== 'parked') return `is ${stage}, and not parked.`;
    return why && NOT_FOR_RETRY.includes(why.kind)
      ? `cannot be tried again yet. ${why.text}`
      : null;
  }
  if (attempt?.question?.waives) return null;
  if (attempt?.phase.is !== 'proposed' || stage !== 'review')
    return `does not wait for your review: it is ${stage}${why ? ` (${why.text})` : ''}.`;
  const { work } = attempt.phase.proposal;
  return (decision.work ?? work) === work
    ? null
    : 'has changed since you looked. Read its diff again.';
}

/** Whether the seat that parks a job is hung, or cannot hear. */
export function needsNewSeat({ why }: JobStatus): boolean {
  return why?.kind === 'silent' || why?.kind === 'warning';
}
