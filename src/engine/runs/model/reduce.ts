import { type Attempt, isLiveAttempt, newAttempt } from './attempt';
import type { JobDecision, JobEvent, RunDecision, RunEvent } from './events';
import { isOver, isQueued, type Job, landingsOf, newJob } from './job';
import { NO_COUNTS } from './limits';
import { reduceAttempt } from './reduce-attempt';
import { checkTarget, reducePreflight, restartPreflight, withPreflight } from './reduce-preflight';
import { rivalNumbered, withLimitsReset, withPick } from './rivals';
import { jobOf, type Run, type RunOptions } from './run';
import { surplusJobs } from './scheduling';
import { closing, decideAttempt, resubmitted } from './transitions';
import { updateAttempts, updateJob, updateJobs } from './update';

/** The run after `event`. An event that no longer applies gives the same run back. */
export function reduce(run: Run, event: RunEvent): Run {
  if ('version' in event) return reduceAttempt(run, event);
  if ('round' in event) return reducePreflight(run, event);
  if ('todo' in event) return afterJobEvent(reduceJob(run, event), event.todo);
  switch (event.type) {
    case 'RunDecided':
      return applyDecision(run.error === null ? run : { ...run, error: null }, event.decision);
    case 'JobsAdded': {
      const known = new Set(run.jobs.map(({ todo }) => todo));
      const added = event.jobs
        .filter(({ todo }) => !known.has(todo) && !run.stopping)
        .map((job): Job => ({ ...newJob(job), changed: 'added' }));
      return { ...run, jobs: [...run.jobs, ...added] };
    }
    case 'MergeAdded': {
      const { todo } = event.job;
      if (run.stopping || jobOf(run, todo)) return run;
      return { ...run, jobs: [...run.jobs, newJob(event.job)], fixes: [...run.fixes, todo] };
    }
    case 'PlanWithdrawn':
      return stop(run);
    case 'BatchFailed':
      return { ...run, failedBatch: { tree: event.tree, suspects: event.forks } };
    case 'TipUnchecked':
      return checkTarget(run, true);
    case 'RunDelayed':
      return event.error === run.error ? run : { ...run, error: event.error };
    case 'AgentReady':
      return { ...run, readyAgents: [...run.readyAgents, event.agent] };
    case 'SlotsShared':
      return event.slots === run.slots ? run : { ...run, slots: event.slots };
    case 'MadeStandalone':
      return { ...run, standalone: true };
    case 'ObstacleChanged':
      return { ...run, obstacle: event.obstacle };
    case 'TargetMoved': {
      const missing = event.missing.length > 0 ? { todos: event.missing, restoring: false } : null;
      return { ...run, tip: event.tip, missing };
    }
    case 'RecordRead':
      return { ...run, read: event.read };
    case 'Published':
      return { ...run, pullRequest: event.pullRequest };
    case 'Ended':
      return { ...run, ended: event.at, report: event.report, gone: event.gone };
  }
}

function reduceJob(run: Run, event: JobEvent): Run {
  return updateJob(run, event.todo, (job) => {
    switch (event.type) {
      case 'AttemptStarted':
        return isQueued(job)
          ? { ...job, attempts: [...job.attempts, newAttempt(event.fork, event.agent)] }
          : job;
      case 'RivalsStarted': {
        if (!isQueued(job)) return job;
        const start = { round: job.attempts.length, used: NO_COUNTS, size: null, pickedBy: null };
        const rivals = event.rivals.map(({ fork, agent }, at) => ({
          ...newAttempt(fork, agent),
          rival: { ...start, number: at + 1 },
        }));
        return { ...job, attempts: [...job.attempts, ...rivals], nextAttempts: null };
      }
      case 'JobDecided':
        return job.end === null ? decided(job, event.decision, event.replaceSeat) : job;
      case 'TodoRenamed':
        return { ...job, n: event.n, title: event.title };
      case 'TodoEdited':
        if (event.by === 'agent') return { ...job, changed: job.changed ?? 'rewritten' };
        return job.changed === 'added' ? { ...job, changed: null } : job;
      case 'TodoWithdrawn':
        return job.unrecorded ? { ...job, unrecorded: false } : endJob(job, 'skipped');
      case 'TodoReopened':
        return run.stopping ? job : reopened(job);
      case 'Recorded':
        return { ...job, unrecorded: false };
      case 'Undone': {
        const last = landingsOf(job).at(-1);
        return { ...job, undone: true, earlier: job.earlier.filter((each) => each !== last) };
      }
      case 'Restored':
        return job.landed ? { ...job, landed: { ...job.landed, ...event.change } } : job;
    }
  });
}

function decided(job: Job, decision: JobDecision, replaceSeat: boolean): Job {
  if (decision.is === 'skip') return endJob(job, 'skipped');
  const reset = withLimitsReset(job);
  if (decision.is === 'retry' && decision.attempts !== undefined) {
    const afresh = { ...reset, nextAttempts: decision.attempts };
    return updateAttempts(afresh, (attempt) => closing(attempt, 'replaced'));
  }
  const picked = decision.is === 'retry' ? undefined : rivalNumbered(job, decision.attempt);
  return updateAttempts(picked ? withPick(reset, picked.fork, 'user') : reset, (attempt) =>
    isLiveAttempt(attempt) ? decideAttempt(attempt, decision, replaceSeat) : attempt,
  );
}

/** If the to-do that was to fix the check leaves the run, the check is tried on the base again. */
function afterJobEvent(run: Run, todo: string): Run {
  const { state } = run.preflight;
  const isAbandoned = state.is === 'fixing' && state.todo === todo && !!jobOf(run, todo)?.end;
  return isAbandoned ? restartPreflight(run) : run;
}

function applyDecision(run: Run, decision: RunDecision): Run {
  const { state, ignored } = run.preflight;
  switch (decision.is) {
    case 'stop':
      return stop(run);
    case 'change': {
      const { chosen, confined } = decision;
      const changed = {
        ...run,
        chosen: { ...run.chosen, ...chosen },
        sandboxChecks: confined?.sandboxChecks ?? run.sandboxChecks,
        notes: [...new Set([...run.notes, ...(confined?.notes ?? [])])],
      };
      return changeOptions(changed, confined?.options ?? chosen);
    }
    case 'allow':
      return { ...run, allowed: [...run.allowed, decision.command] };
    case 'retry':
      return state.is === 'failed' ? restartPreflight(run) : run;
    case 'leave-sandbox':
      return state.is === 'failed' ? restartPreflight({ ...run, sandboxChecks: false }) : run;
    case 'fix-first':
      if (state.is !== 'failed') return run;
      return withPreflight(run, { state: { is: 'fixing', failure: state.failure, todo: null } });
    case 'go-on':
      if (state.is !== 'failed') return run;
      return state.failure.step === 'check'
        ? withPreflight(run, { state: { is: 'red' } })
        : restartPreflight(withPreflight(run, { ignored: [...ignored, state.failure.step] }));
    case 'run-added':
      return { ...run, maxAdded: run.jobs.filter(({ changed }) => changed === 'added').length };
    case 'skip-added': {
      const surplus = surplusJobs(run);
      return updateJobs(run, (job) => (surplus.has(job.todo) ? endJob(job, 'skipped') : job));
    }
    case 'restore':
      return { ...run, missing: run.missing && { ...run.missing, restoring: true } };
    case 'forget':
      return updateJobs({ ...run, missing: null }, (job) =>
        run.missing?.todos.includes(job.todo) ? { ...job, undone: true, earlier: [] } : job,
      );
    case 'put-back':
      return updateJobs(run, (job) => (job.end === 'skipped' || job.undone ? reopened(job) : job));
  }
}

function changeOptions(run: Run, change: Partial<RunOptions>): Run {
  const options = { ...run.options, ...change };
  const isNewCheck = options.check !== run.options.check;
  if (!isNewCheck && options.preflight === run.options.preflight) return { ...run, options };
  const checkMs = isNewCheck ? null : run.preflight.checkMs;
  const restarted = restartPreflight(
    withPreflight({ ...run, options }, { greenTree: null, checkMs }),
  );
  if (!isNewCheck) return restarted;
  return updateJobs(restarted, (job) =>
    updateAttempts(job.end === null ? withLimitsReset(job) : job, forNewCheck),
  );
}

/** Work that passed or failed the old check is checked again, and its agent is not told. */
function forNewCheck(attempt: Attempt): Attempt {
  if (!isLiveAttempt(attempt)) return attempt;
  const isAskedAbout = attempt.question?.waives?.by === 'check';
  return attempt.phase.is === 'proposed' || isAskedAbout
    ? { ...resubmitted(attempt), check: null }
    : { ...attempt, check: null };
}

function stop(run: Run): Run {
  return updateJobs({ ...run, stopping: true }, (job) => endJob(job, 'stopped'));
}

function endJob(job: Job, end: 'skipped' | 'stopped'): Job {
  if (job.end !== null) return job;
  return updateAttempts({ ...job, end }, (attempt) => closing(attempt, end));
}

function reopened(job: Job): Job {
  if (!isOver(job)) return job;
  return { ...newJob(job), attempts: job.attempts, earlier: landingsOf(job) };
}
