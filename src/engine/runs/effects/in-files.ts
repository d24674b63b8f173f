import type { EarlierLanding } from '../../forks/fork';
import { allLandings, type Job, jobLabel, landingsOf, type LandedChange } from '../model/job';
import type { Run } from '../model/run';

/** What these jobs have landed in the user's files. */
export function landedInFiles(
  { target, isolated }: Run,
  jobs: readonly Job[],
  among: (landing: LandedChange) => boolean = () => true,
): EarlierLanding[] {
  if (target.to !== 'files' || !isolated) return [];
  return jobs.flatMap((job) =>
    landingsOf(job)
      .filter(among)
      .map(({ before, files }) => ({
        name: jobLabel(job),
        before,
        files,
        gone: `The work of ${jobLabel(job)} is no longer in your files. To put it back: vis todo diff ${job.n} | git apply`,
      })),
  );
}

/**
 * What of that no later landing has touched. Nothing holds it there: a `git stash -u` or
 * `git clean` in the instant of its landing takes it away and keeps no copy.
 */
export function inFiles(run: Run, jobs: readonly Job[]): EarlierLanding[] {
  const landings = allLandings(run.jobs);
  const lastBy = new Map(
    landings.flatMap((landing) => landing.files.map((file) => [file, landing] as const)),
  );
  return landedInFiles(run, jobs, (landing) =>
    landing.files.every((file) => lastBy.get(file) === landing),
  );
}
