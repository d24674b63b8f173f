import type { Variables } from '../agents/shell-environment';
import type { Forks } from '../forks/forks';
import type { Controller } from '../resources/controller';
import { messageOf } from '../system/errors';
import { isAway } from '../workflow/away';
import { withdraw } from './job-record';
import { pullRequestOf, reportOf } from './report';
import type { Run } from './run';

export interface EndingHost {
  readonly controller: Controller;
  readonly forks: Forks;
  readonly variables: () => Variables | undefined;
}

/**
 * A run whose jobs are all over, once it has opened its pull request and written its report. `save`
 * writes down each of those as it is made.
 */
export async function endOf(
  before: Run,
  host: EndingHost,
  save: (change: Partial<Run>) => void,
): Promise<Run> {
  const { controller } = host;
  const { environment } = controller;
  let run: Run = {
    ...before,
    status: before.stopping ? 'stopped' : 'done',
    why: null,
    asking: null,
    ended: Date.now(),
  };
  await withdraw(controller, before.asking?.question ?? null);
  if (run.land === 'pr' && run.pullRequest === null && run.status === 'done') {
    run = { ...run, pullRequest: await openPullRequest(run, host) };
    save({ pullRequest: run.pullRequest });
  }
  if (run.report !== null || isAway(environment)) return run;
  const { title, body } = reportOf(run, environment);
  const report = await controller.transact(({ act }) => {
    const written = environment
      .all('report')
      .findLast(
        (each) => each.title === title && Date.parse(each.created ?? '') >= run.started - 1000,
      );
    const refs = environment.resolve(run.plan)?.ref ?? null;
    return (
      written ?? act({ type: 'report', action: 'create', text: title, brief: body, set: { refs } })
    );
  });
  return { ...run, report: report.ref };
}

/** Pushes the run's branch, and opens a draft pull request for it. */
export async function openPullRequest(
  run: Run,
  { forks, controller, variables }: EndingHost,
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
    .openPullRequest({ ...request, env: variables() })
    .catch((error: unknown) => ({ pushed: false, why: messageOf(error) }));
}
