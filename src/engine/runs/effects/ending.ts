import { messageOf } from '../../system/errors';
import { isRecordAway } from '../../workflow/away';
import type { PullRequestResult, Run } from '../model/run';
import { allRuns } from '../store/run-files';
import { pullRequestOf, reportOf } from '../views/report';
import type { EffectContext } from './context';
import { inFiles } from './in-files';

/** Writes the report of a run whose jobs are all over, and ends it. */
export async function endRun(context: EffectContext): Promise<void> {
  const { run, forks, controller } = context;
  // A run is stopped whatever git is doing, so its files are not looked at.
  const missing = run.stopping ? [] : await forks.missing(inFiles(run, run.jobs));
  const gone = missing.map((each) => each.gone);
  const at = Date.now();
  const isRecordThere = !isRecordAway(controller.environment);
  const report = isRecordThere ? await writeReport(context, { ...run, gone, ended: at }) : null;
  context.report({ type: 'Ended', at, report, gone });
}

async function writeReport({ controller }: EffectContext, run: Run): Promise<string> {
  const { environment } = controller;
  const { title, body } = reportOf(run, environment);
  const taken = [...allRuns(environment.state)].map((each) => each.env === run.env && each.report);
  const report = await controller.transact(({ act }) => {
    // An engine that died just now may have written it already.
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
  return report.ref;
}

/** Pushes the run's branch, and opens a draft pull request for it. */
export async function openPullRequest(
  context: Pick<EffectContext, 'run' | 'forks' | 'controller' | 'variables'> & {
    readonly signal?: AbortSignal;
  },
): Promise<PullRequestResult> {
  const { run, forks, controller, variables, signal } = context;
  if (run.target.to !== 'branch')
    return { pushed: false, why: 'The run landed in your files, and has no branch.' };
  if (!run.continues && !run.jobs.some(({ landed }) => landed?.commit))
    return { pushed: false, why: 'Nothing has landed on the branch.' };
  const text = pullRequestOf(run, controller.environment);
  return forks
    .openPullRequest({ branch: run.target.branch, base: run.from, ...text, signal, env: variables })
    .catch((error: unknown) => ({ pushed: false, why: messageOf(error) }));
}
