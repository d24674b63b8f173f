import { type ClaimsFile, QUEUED_CLAIM, type RunClaim } from '../../workflow/run-claims';
import { type Attempt, hasPendingPrompt, isOpenAttempt } from './attempt';
import { LIMITS } from './limits';
import { awaitsPick, rivalsOf, usedBy } from './rivals';
import { type Job, openAttemptOf } from './job';
import type { Run } from './run';
import { budgetProblem } from './usage';

/** It leaves out what follows from the plan, so its size does not grow with the plan's. */
export function claimsOf(run: Run): ClaimsFile {
  const hasBudget = budgetProblem(run) === null;
  const todos: Record<string, RunClaim | null> = {};
  for (const job of run.stopping ? run.jobs.filter(openAttemptOf) : run.jobs) {
    const attempt = openAttemptOf(job);
    const isOfPlan = run.plan !== null && !run.fixes.includes(job.todo);
    if (attempt)
      todos[job.todo] = {
        ...claimOf(run, job, attempt, hasBudget),
        ...rivalClaims(run, job, hasBudget),
      };
    else if (job.end === null && !isOfPlan) todos[job.todo] = QUEUED_CLAIM;
    else if (job.end === 'skipped' || job.undone) todos[job.todo] = null;
  }
  return { env: run.env, plan: run.plan, todos };
}

function rivalClaims(run: Run, job: Job, hasBudget: boolean): Partial<RunClaim> {
  const all = rivalsOf(job);
  if (all.length === 0) return {};
  const rivals = all.filter(isOpenAttempt).map((attempt) => {
    const compared = all.filter(({ fork }) => attempt.reviewer?.compares?.[fork] !== undefined);
    const compares = compared.filter(awaitsPick).map(({ rival }) => rival.number);
    return { ...claimOf(run, job, attempt, hasBudget), ...(compares.length > 0 && { compares }) };
  });
  return {
    is: rivals.some(({ is }) => is === 'working') ? 'working' : 'landing',
    rivals,
    rivalSeats: all.flatMap(({ sessions }) => sessions.map(({ seat }) => seat)),
  };
}

function claimOf({ options }: Run, job: Job, attempt: Attempt, hasBudget: boolean): RunClaim {
  const { phase, seat, approved, check, question } = attempt;
  const reviewer = attempt.reviewer?.seat ?? null;
  const isWorking = phase.is === 'forking' || phase.is === 'working';
  const work = phase.is === 'proposed' ? phase.proposal.work : null;
  const inReview =
    work !== null &&
    options.review &&
    approved.user !== work &&
    (options.check === null || check?.work === work || approved.check === work) &&
    (options.reviewer === null || approved.reviewer === work);
  const mayPrompt = hasBudget && question === null && usedBy(job, attempt).prompts < LIMITS.prompts;
  const waitedFor = isWorking && !hasPendingPrompt(attempt) ? seat : reviewer;
  return {
    is: isWorking ? 'working' : 'landing',
    inReview,
    seat,
    reviewer,
    promptable: mayPrompt ? waitedFor : null,
  };
}
