import type { Variables } from '../agents/shell-environment';
import type { Forks } from '../forks/forks';
import type { Controller } from '../resources/controller';
import { messageOf } from '../system/errors';
import { isAway } from '../workflow/away';
import { inFiles } from './in-files';
import { withdraw } from './job-record';
import { pullRequestOf, reportOf } from './report';
import type { Run } from './run';
import { allRuns } from './run-files';

export interface EndingHost {
  readonly controller: Controller;
  readonly forks: Forks;
  readonly variables: () => Variables | undefined;
}

/** Writes the report of a run whose jobs are all over, and gives the change that ends it. */
export async function endOf(before: Run, { controller, forks }: EndingHost): Promise<Partial<Run>> {
  const { environment } = controller;
  const status = before.stopping ? 'stopped' : 'done';
  // A run is stopped whatever git is doing, so its files are not looked at.
  const missing = before.stopping ? [] : await forks.missing(inFiles(before, before.jobs));
  const gone = missing.map((each) => each.gone);
  const end = { status, why: null, asking: null, gone, ended: Date.now() } as const;
  const run = { ...before, ...end };
  await withdraw(controller, before.asking?.question ?? null);
  if (isAway(environment)) return end;
  const { title, body } = reportOf(run, environment);
  const taken = [...allRuns(environment.state)].map((each) => each.env === run.env && each.report);
  const report = await controller.transact(({ act }) => {
    const written = environment
      .all('report')
      .findLast(
        (each) =>
          each.title === title &&
          !taken.includes(each.ref) &&
          Date.parse(each.created ?? '') >= run.started - 1000,
      );
    const refs = environment.resolve(run.plan)?.ref ?? null;
    return (
      written ?? act({ type: 'report', action: 'create', text: title, brief: body, set: { refs } })
    );
  });
  return { ...end, report: report.ref };
}

/** Pushes the run's branch, and opens a draft pull request for it. */
export async function openPullRequest(
  run: Run,
  { forks, controller, variables }: EndingHost,
  signal?: AbortSignal,
): Promise<NonNullable<Run['pullRequest']>> {
  if (run.target.to !== 'branch')
    return { pushed: false, why: 'The run landed in your files, and has no branch.' };
  if (!run.jobs.some(({ landed }) => landed?.commit))
    return { pushed: false, why: 'Nothing has landed on the branch.' };
  const request = {
    branch: run.target.branch,
    base: run.from,
    ...pullRequestOf(run, controller.environment),
  };
  return forks
    .openPullRequest({ ...request, signal, env: variables() })
    .catch((error: unknown) => ({ pushed: false, why: messageOf(error) }));
}
