import type { PreflightEvent } from './events';
import { newJob } from './job';
import type { Preflight, PreflightState, Run } from './run';
import { updateAttempts, updateJobs } from './update';

export function reducePreflight(run: Run, event: PreflightEvent): Run {
  const { state, round, starts } = run.preflight;
  if (event.round !== round) return run;
  if (event.type === 'FixAdded') {
    if (state.is !== 'fixing' || state.todo !== null || run.stopping) return run;
    const jobs = [newJob(event.job), ...run.jobs];
    const { todo } = event.job;
    const fixes = [...run.fixes, todo];
    return withPreflight({ ...run, jobs, fixes }, { state: { ...state, todo } });
  }
  // A set-up command can also fail later, in a job's fork.
  if (event.type === 'PreflightFailed') {
    const failed: PreflightState = { is: 'failed', failure: event.failure };
    return withoutFailedChecks(withPreflight(run, { state: failed }));
  }
  if (state.is !== 'running') return run;
  switch (event.type) {
    case 'PreflightStarted':
      return withPreflight(run, { starts: starts + 1 });
    case 'PreflightReleased':
      return withPreflight(run, { state: { is: 'running', released: true } });
    case 'PreflightPassed':
      return withPreflight(withGreenTarget(run, event.tree), {
        checkMs: event.checkMs ?? run.preflight.checkMs,
      });
  }
}

export function withPreflight(run: Run, change: Partial<Preflight>): Run {
  return { ...run, preflight: { ...run.preflight, ...change } };
}

export function restartPreflight(run: Run, released = false): Run {
  const restarted = checkTarget(run, released);
  return run.options.preflight ? restarted : withPreflight(restarted, { state: { is: 'passed' } });
}

/** Has the check run on the target as it stands. With `released`, agents work on meanwhile. */
export function checkTarget(run: Run, released: boolean): Run {
  const state: PreflightState = { is: 'running', released };
  return withPreflight(run, { state, round: run.preflight.round + 1, starts: 0 });
}

/** The target passes the check at `tree`, with all the work that has landed. */
export function withGreenTarget(run: Run, tree: string | null): Run {
  const check = run.options.check === null ? 'waived' : 'passed';
  return updateJobs(withPreflight(run, { state: { is: 'passed' }, greenTree: tree }), (job) =>
    job.landed?.check === 'unconfirmed' ? { ...job, landed: { ...job.landed, check } } : job,
  );
}

/** A failure on a base that fails too says nothing of the work, which is checked again later. */
function withoutFailedChecks(run: Run): Run {
  return updateJobs(run, (job) =>
    updateAttempts(job, (attempt) =>
      attempt.phase.is === 'proposed' && attempt.check?.failure
        ? { ...attempt, phase: { is: 'submitted' }, check: null, version: attempt.version + 1 }
        : attempt,
    ),
  );
}
