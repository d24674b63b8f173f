import type { Environment } from '../../resources/environment';
import { runUnderWayOn } from '../model/branch';
import type { Run } from '../model/run';
import { usageOf } from '../model/usage';
import { findBranch } from '../store/run-files';
import { type JobView, type RunView, runView } from './run-view';

/**
 * One view of all the runs on a run's branch. It has the name of the first, the status of the last,
 * and each to-do once, without the merges that git made by itself. A run that lands in the user's files has no others.
 */
export function branchView(run: Run, environment: Environment): RunView {
  const branch = findBranch(environment.state, run);
  if (!branch || branch.runs.length === 1) return runView(run, environment);
  const { runs, first, url, published } = branch;
  const current = runUnderWayOn(branch) ?? branch.last;
  const view = runView(current, environment);
  const jobs = new Map<string, JobView>();
  for (const each of runs) {
    for (const job of (each === current ? view : runView(each, environment)).jobs)
      jobs.set(job.todo, combined(jobs.get(job.todo), job));
  }
  const todos = [...jobs.values()].filter(({ merges }) => merges === null);
  return {
    ...view,
    plan: first.plan,
    label: first.label,
    title: first.title,
    report: runs.findLast(({ report }) => report !== null)?.report ?? null,
    pullRequest: published,
    url,
    earlierMs: runs.reduce(
      (sum, each) => sum + (each === current ? 0 : (each.ended ?? each.started) - each.started),
      0,
    ),
    done: todos.filter(({ stage }) => stage === 'landed').length,
    total: todos.length,
    ...usageOf(branch.jobs),
    jobs: [...jobs.values()].filter(
      (job) => !job.merges || job.stage !== 'landed' || job.sessions.length > 0,
    ),
  };
}

/** Work that an earlier run landed is still on the branch, and so are its warnings. */
function combined(earlier: JobView | undefined, later: JobView): JobView {
  if (earlier?.stage !== 'landed') return later;
  if (later.stage === 'skipped') return earlier;
  return { ...later, warnings: [...earlier.warnings, ...later.warnings] };
}
