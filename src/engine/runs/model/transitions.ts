import {
  type Attempt,
  type AttemptPhase,
  type AttemptResult,
  type Feedback,
  isLiveAttempt,
} from './attempt';
import type { JobDecision } from './events';

/** The attempt after a decision of the user's, other than to skip its job. */
export function decideAttempt(
  attempt: Attempt,
  decision: Exclude<JobDecision, { is: 'skip' }>,
  replaceSeat: boolean,
): Attempt {
  const { phase, question, approved } = attempt;
  const proposal = phase.is === 'proposed' ? phase.proposal : null;
  if (decision.is === 'accept') {
    if (question?.waives) {
      const { by, work } = question.waives;
      return { ...resubmitted(attempt), approved: { ...approved, [by]: work } };
    }
    return proposal ? { ...attempt, approved: { ...approved, user: proposal.work } } : attempt;
  }
  const isEnded = (seat: string | undefined | null): boolean =>
    attempt.sessions.some((each) => each.seat === seat && each.to !== null);
  const dropsWorker = isEnded(attempt.seat) || (replaceSeat && phase.is === 'working');
  const fresh: Attempt = {
    ...attempt,
    version: attempt.version + 1,
    question: null,
    delay: null,
    seat: dropsWorker ? null : attempt.seat,
    reviewer: replaceSeat || isEnded(attempt.reviewer?.seat) ? null : attempt.reviewer,
  };
  // The user may have fixed blocked work in its fork.
  if (decision.is === 'retry')
    return question?.kind === 'held' ? { ...resubmitted(fresh), check: null } : fresh;
  const { words } = decision;
  const back = returned(fresh, { by: 'user', summary: words, detail: words });
  return {
    ...back,
    phase: phase.is === 'forking' ? phase : back.phase,
    sentBack: proposal ? { before: proposal.onto, after: proposal.merged } : attempt.sentBack,
  };
}

/** Puts the work, as it is in the fork, into the queue for the check. */
export function resubmitted(attempt: Attempt): Attempt {
  const cleared = {
    ...attempt,
    feedback: [],
    sent: attempt.sent === null ? null : 0,
    outdated: { work: 0, target: 0 },
    question: null,
  };
  return inPhase(cleared, { is: 'submitted' });
}

export function closing(attempt: Attempt, result: AttemptResult): Attempt {
  if (!isLiveAttempt(attempt)) return attempt;
  // Only finished work keeps its submission, with which a later run goes straight to the check.
  const isFinished = attempt.phase.is === 'submitted' || attempt.phase.is === 'proposed';
  const submission = isFinished || attempt.question?.waives ? attempt.submission : null;
  return inPhase({ ...attempt, submission, question: null }, { is: 'closing', result });
}

export function returned(attempt: Attempt, feedback: Feedback): Attempt {
  const { by, summary } = feedback;
  const back = {
    ...attempt,
    feedback: [...attempt.feedback, feedback],
    returns: [...attempt.returns, { by, summary }],
    reviewer: null,
  };
  return inPhase(back, { is: 'working' });
}

export function inPhase(attempt: Attempt, phase: AttemptPhase): Attempt {
  return { ...attempt, phase, version: attempt.version + 1, delay: null, checkNotice: null };
}
