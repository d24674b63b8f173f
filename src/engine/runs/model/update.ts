import type { Attempt } from './attempt';
import type { Job } from './job';
import type { Run } from './run';

// Each of these gives back the very same object where nothing changes.

export function updateJob(run: Run, todo: string, update: (job: Job) => Job): Run {
  const at = run.jobs.findIndex((job) => job.todo === todo);
  const job = run.jobs[at];
  const updated = job && update(job);
  return updated && updated !== job ? { ...run, jobs: run.jobs.with(at, updated) } : run;
}

export function updateJobs(run: Run, update: (job: Job) => Job): Run {
  const jobs = run.jobs.map(update);
  return jobs.some((job, at) => job !== run.jobs[at]) ? { ...run, jobs } : run;
}

export function updateAttempts(job: Job, update: (attempt: Attempt) => Attempt): Job {
  const attempts = job.attempts.map(update);
  return attempts.some((each, at) => each !== job.attempts[at]) ? { ...job, attempts } : job;
}
