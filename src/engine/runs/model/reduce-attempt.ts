import type { Proposal } from '../../forks/fork';
import type { Inspection } from '../../inspection/inspect';
import {
  type Attempt,
  checkedTreeOf,
  type CheckRecord,
  type Feedback,
  hasPendingPrompt,
  isLiveAttempt,
  sizeOf,
} from './attempt';
import type { AttemptEvent, AttemptRef } from './events';
import type { CheckStatus, Job } from './job';
import { type Counted, type Counts, ESCALATE_AFTER, LIMITS } from './limits';
import { tooManyReturns } from './problems';
import { restartPreflight, withGreenTarget } from './reduce-preflight';
import { awaitsPick, usedBy, withPick } from './rivals';
import { jobOf, type Run } from './run';
import { closing, inPhase, resubmitted, returned } from './transitions';
import { updateAttempts, updateJob } from './update';

/** These have happened outside the run, so they count even if their step has been superseded. */
const IRREVERSIBLE: readonly AttemptEvent['type'][] = [
  'Counted',
  'AgentStarted',
  'SessionChanged',
  'Prompted',
  'Landed',
  'Kept',
];

export function reduceAttempt(run: Run, event: AttemptEvent & AttemptRef): Run {
  const job = jobOf(run, event.todo);
  const attempt = job?.attempts.find(({ fork }) => fork === event.fork);
  if (!job || !attempt || attempt.phase.is === 'closed') return run;
  if (event.version !== attempt.version && !IRREVERSIBLE.includes(event.type)) return run;

  const next = advance(attempt, event, run, job);
  if (next === attempt && event.type !== 'Counted') return run;
  const advanced = updateAttempts(job, (each) => (each === attempt ? next : each));
  const changed = updateJob(run, job.todo, () => jobAfter(advanced, attempt, event, run));
  return runAfter(changed, attempt, event);
}

function advance(attempt: Attempt, event: AttemptEvent, run: Run, job: Job): Attempt {
  const { phase, sessions } = attempt;
  switch (event.type) {
    case 'ForkReady': {
      if (phase.is !== 'forking') return attempt;
      const merged = event.isMerged ? { outcome: null, message: null } : null;
      const { submission = merged, ticked = [] } = (event.resumed && job.resumes) || {};
      const is = submission ? 'submitted' : 'working';
      return inPhase({ ...attempt, submission, ticked }, { is });
    }
    case 'ForkLost':
      return closing(attempt, 'fork-lost');
    case 'Counted':
      return attempt;
    case 'AgentReplaced':
      return { ...attempt, agent: event.agent, seat: null, sent: null };
    case 'AgentStarted': {
      const { session, work, compares } = event;
      const started = { ...attempt, sessions: [...sessions, session] };
      if (work === undefined) return { ...started, seat: session.seat, sent: null };
      const isWanted =
        phase.is === 'proposed' &&
        phase.proposal.work === work &&
        (!compares || awaitsPick(attempt));
      const reviewer = { seat: session.seat, work, ...(compares && { compares }) };
      return isWanted ? { ...started, reviewer } : started;
    }
    case 'SessionChanged': {
      const { session } = event;
      const updated = sessions.map((each) => (each.seat === session.seat ? session : each));
      return { ...attempt, sessions: updated };
    }
    case 'Prompted':
      return event.seat === attempt.seat ? { ...attempt, sent: event.sent } : attempt;
    case 'Ticked':
      return { ...attempt, ticked: [...new Set([...attempt.ticked, ...event.criteria])] };
    case 'Submitted':
      return submitted(attempt, event, run);
    case 'Proposed': {
      if (phase.is !== 'submitted') return attempt;
      const { proposal, warnings } = event;
      // The project remembers what the user let through, but it stays a warning on this work.
      const isLetThrough = attempt.approved.inspection === proposal.work;
      const { blockers } = isLetThrough ? attempt.inspection : event.inspection;
      const inspection = { ...event.inspection, blockers };
      const reviewer = attempt.reviewer?.work === proposal.work ? attempt.reviewer : null;
      const check = carriedOver(attempt.check, proposal, inspection);
      const proposed = { is: 'proposed', proposal, at: run.sequence } as const;
      const rival = attempt.rival && {
        rival: { ...attempt.rival, size: sizeOf(proposal.changes) },
      };
      return inPhase(
        { ...attempt, ...rival, reviewer, check, inspected: proposal.work, inspection, warnings },
        proposed,
      );
    }
    case 'Outdated':
      return phase.is === 'proposed' ? outdated(attempt, event.by, phase.at, run) : attempt;
    case 'CheckNoticed':
      return phase.is === 'proposed' ? { ...attempt, checkNotice: event.text } : attempt;
    case 'Checked': {
      if (phase.is !== 'proposed') return attempt;
      const { work } = phase.proposal;
      const { merged = phase.proposal.merged, batch, failure, baseFailure, warnings } = event;
      const hasFailedBefore = (batch?.tree ?? merged) === run.failedBatch?.tree;
      const flaky = event.flaky || (failure === null && hasFailedBefore);
      // What the user has let through stays a warning, whatever a later base makes of it.
      const accepted = attempt.approved.tests === work && attempt.check?.holds;
      const holds = accepted || event.holds;
      const verdict = { failure, flaky, baseFailure, warnings, holds };
      const check = { work, merged, ...verdict, ...(batch && { batch }) };
      return { ...attempt, check, checkNotice: null };
    }
    case 'Reviewed': {
      if (!attempt.reviewer) return attempt;
      const approved = { ...attempt.approved, reviewer: attempt.reviewer.work };
      return { ...attempt, approved, review: event.review, reviewer: null };
    }
    case 'Picked': {
      if (!awaitsPick(attempt)) return attempt;
      if (!event.approves) return { ...attempt };
      const { work, review } = event.approves;
      return { ...attempt, approved: { ...attempt.approved, reviewer: work }, review };
    }
    case 'Rejected': {
      if (phase.is !== 'submitted' && phase.is !== 'proposed') return attempt;
      const work = phase.is === 'proposed' ? phase.proposal.work : (attempt.reviewer?.work ?? null);
      const tries = usedBy(job, attempt).returns + 1;
      if (isEscalated(run, job, attempt, event.feedback))
        return inPhase(returned(attempt, event.feedback), { is: 'closing', result: 'escalated' });
      const question = tries > LIMITS.returns ? tooManyReturns(event.feedback, tries, work) : null;
      return { ...returned(attempt, event.feedback), question };
    }
    case 'Asked':
      return isLiveAttempt(attempt)
        ? { ...attempt, question: event.question, checkNotice: null }
        : attempt;
    case 'Delayed':
      return event.delay?.text === attempt.delay?.text
        ? attempt
        : { ...attempt, delay: event.delay };
    case 'Landed':
      if (job.end === 'landed') return attempt;
      return inPhase({ ...attempt, question: null }, { is: 'closing', result: 'landed' });
    case 'Kept':
      return { ...attempt, kept: event.kept };
    case 'Closed':
      if (phase.is !== 'closing') return attempt;
      return inPhase(attempt, { is: 'closed', result: phase.result });
  }
}

/** What still counts of the last verdict, now that the work has been proposed again. */
function carriedOver(
  check: CheckRecord | null,
  { work, merged }: Proposal,
  { testEdits }: Inspection,
): CheckRecord | null {
  // A batch does not show what a change to the tests is worth.
  if (!check || (check.batch && testEdits.length > 0)) return null;
  // A fork that has caught up with the target holds other work, which merges to the same tree.
  return check.merged === merged ? { ...check, work } : check;
}

/** A conflict with other work is no failure of the agent's, and what the user says is for that agent. */
function isEscalated(
  { options, isolated }: Run,
  job: Job,
  attempt: Attempt,
  feedback: Feedback,
): boolean {
  const hasTries = usedBy(job, attempt).returns < LIMITS.returns;
  if (!options.escalate || options.escalate.name === attempt.agent.name || !isolated || !hasTries)
    return false;
  const isFailure = ({ by }: Pick<Feedback, 'by'>): boolean => by !== 'conflict' && by !== 'user';
  return isFailure(feedback) && attempt.returns.filter(isFailure).length + 1 >= ESCALATE_AFTER;
}

function jobAfter(job: Job, attempt: Attempt, event: AttemptEvent, run: Run): Job {
  const count = (what: Counted): Job => {
    const plusOne = (used: Counts): Counts => ({ ...used, [what]: used[what] + 1 });
    // A lost fork ends its attempt, so only the job can keep that count.
    if (!attempt.rival || what === 'lostForks') return { ...job, used: plusOne(job.used) };
    return updateAttempts(job, (each) =>
      each.rival && each.fork === attempt.fork
        ? { ...each, rival: { ...each.rival, used: plusOne(each.rival.used) } }
        : each,
    );
  };
  switch (event.type) {
    case 'Counted':
      return count(event.what);
    case 'Rejected':
      return count('returns');
    case 'ForkLost':
      return count('lostForks');
    case 'Picked':
      return withPick(job, attempt.fork, event.by);
    case 'Landed': {
      const landed = { ...event.change, check: checkStatusOf(attempt, event.change.after, run) };
      return { ...job, end: 'landed', landed, undone: false, unrecorded: true };
    }
    default:
      return job;
  }
}

function runAfter(run: Run, attempt: Attempt, event: AttemptEvent & AttemptRef): Run {
  const { state, greenTree } = run.preflight;
  const sequence = run.sequence + 1;
  switch (event.type) {
    case 'Submitted':
    case 'Proposed':
    case 'Outdated':
      return { ...run, sequence };
    case 'Checked': {
      // One job that fails alone explains the failure of its batch.
      const batch = event.failure === null ? run.failedBatch : null;
      const suspects = batch?.suspects.filter((fork) => fork !== event.fork) ?? [];
      const checked = { ...run, failedBatch: batch && { ...batch, suspects } };
      // Before an agent is blamed, the target without its work must be known to pass.
      const { phase } = attempt;
      const isUnproven = phase.is === 'proposed' && phase.proposal.onto !== greenTree;
      const isInDoubt = event.failure !== null && isUnproven && run.isolated;
      return isInDoubt && state.is === 'passed' && run.options.preflight
        ? restartPreflight(checked, true)
        : checked;
    }
    case 'Landed': {
      const { after, commit } = event.change;
      const tip = commit !== null && event.parent === run.tip ? commit : run.tip;
      const landed = { ...run, sequence, lastLanding: sequence, tip };
      if (checkStatusOf(attempt, after, run) === 'passed' && state.is !== 'failed')
        return withGreenTarget(landed, after);
      const wasTheFix = state.is === 'fixing' && state.todo === event.todo;
      return wasTheFix ? restartPreflight(landed) : landed;
    }
    default:
      return run;
  }
}

function checkStatusOf(attempt: Attempt, tree: string, run: Run): CheckStatus | null {
  const { check } = attempt;
  if (run.options.check === null) return null;
  if (check?.failure !== null) return 'waived';
  if (checkedTreeOf(attempt) === tree) return 'passed';
  return check.merged === tree ? 'unconfirmed' : 'outdated';
}

function submitted(
  attempt: Attempt,
  { outcome, message }: Extract<AttemptEvent, { type: 'Submitted' }>,
  run: Run,
): Attempt {
  if (!isLiveAttempt(attempt) || attempt.phase.is === 'forking') return attempt;
  const submission = {
    outcome: outcome ?? attempt.submission?.outcome ?? null,
    message: message ?? attempt.submission?.message ?? null,
  };
  // An agent that has not had its feedback yet cannot have acted on it.
  if (attempt.phase.is !== 'working' || hasPendingPrompt(attempt))
    return { ...attempt, submission };
  return { ...resubmitted(attempt), submission, queuedAt: run.sequence };
}

/** The run's own landings are expected, and only somebody else's changes count against the limit. */
function outdated(
  attempt: Attempt,
  by: 'agent' | 'work' | 'target',
  proposedAt: number,
  run: Run,
): Attempt {
  const question = attempt.question?.kind === 'held' ? null : attempt.question;
  const again = inPhase({ ...attempt, question }, { is: 'submitted' });
  if (by === 'agent' || (by === 'target' && run.lastLanding > proposedAt)) return again;
  const counts = { ...attempt.outdated, [by]: attempt.outdated[by] + 1 };
  return { ...again, outdated: counts, queuedAt: run.sequence };
}
