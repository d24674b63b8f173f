import { statusOfBranch } from '../../branches/status';
import { branchCommand, type BranchStatus } from '../../branches/wording';
import { plainBody } from '../../github/body';
import {
  branchView,
  hasCommits,
  landedWarnings,
  pullRequestOf,
  type PullRequestResult,
  type Run,
  runView,
  summaryOf,
} from '../../runs/view';
import { visible } from '../../system/text';
import { print } from '../invocation';
import { branchSteps } from '../output/branches';
import { runJson } from '../output/runs';
import { type RunCommandContext, runOf } from './context';

/** Says how a run ended, and what to do next. Resolves to the exit code. */
export async function printOutcome(context: RunCommandContext, id: string): Promise<number> {
  const { environment, forks } = context;
  const run = runOf(context, id);
  environment.record.catchUp();
  const view = runView(run, environment);
  const whole = branchView(run, environment);
  const status = await statusOfBranch(run, environment, forks);
  const report = environment.resolve(run.report);
  const { pullRequest } = run;
  const hasFailed =
    !!pullRequest && 'why' in pullRequest && !pullRequest.byHand && hasCommits(whole);
  const isUnsynced = run.purpose === 'sync' && run.jobs.some(({ end }) => end !== 'landed');
  const synced = isUnsynced
    ? 'not up to date'
    : `up to date${view.check === null ? '' : ' and checked'}`;
  const lines = [
    run.purpose === 'sync'
      ? `${view.branch} is ${synced}.`
      : `The run of ${run.label} is ${view.status}: ${summaryOf(view)}`,
    ...run.gone,
    ...landedWarnings(whole).map(({ job, warning: { text, paths } }) => {
      const look = paths.length > 0 ? ` (vis todo diff ${job.n})` : '';
      return `Warning, ${job.label}: ${visible(text)}${look}`;
    }),
    ...(report ? [`Its report: vis report show ${environment.handle(report)}`] : []),
    ...(status && pullRequest ? pullRequestLines(context, run, pullRequest, status) : []),
    ...(status && !hasFailed ? branchSteps(status) : []),
  ];
  print(context, runJson(view), lines.join('\n'));
  return view.status === 'done' && !hasFailed && !isUnsynced ? 0 : 1;
}

/** What came of pushing a branch. Where no pull request could be opened, its text is given. */
export function pullRequestLines(
  { environment }: RunCommandContext,
  run: Run,
  result: PullRequestResult,
  status: BranchStatus,
): string[] {
  if ('url' in result) return [`Pull request: ${result.url}`];
  const again = branchCommand(status, 'pr');
  if (!result.pushed) {
    const next = result.unpushed
      ? `To publish them too: ${again} --with-unpushed`
      : `To push again: ${again}`;
    return [
      `Nothing was pushed. ${result.why}`,
      ...(status.standing === 'unmerged' && status.push !== 'no-remote' ? [next] : []),
    ];
  }
  const text = pullRequestOf(run, environment);
  return [
    `${status.name} is pushed, but no pull request was ${status.url === null ? 'opened' : 'updated'}. ${result.why}`,
    `Its text, to paste:\n\n# ${text.title}\n\n${plainBody(text)}\n`,
  ];
}
