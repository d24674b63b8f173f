import type { CheckResult, Fork, Proposal } from '../../forks/fork';
import { judgeTests, type TreeCheck } from '../../inspection/inspect';
import { timeSpan } from '../../system/text';
import { type CheckVerdict, CLEAN_PASS } from '../model/attempt';
import { checkLimitMs } from '../model/limits';
import { mayLandFailing } from '../model/next-step';
import type { Run } from '../model/run';
import { checkLogOf } from '../store/run-files';
import { type AttemptContext, type EffectContext, forkOf } from './context';

/** What a shell exits with when it cannot find a program. */
export const COMMAND_NOT_FOUND = 127;

/** A check is worth a notice once it has taken twice as long as on the base, and this much more. */
const SLOW_AFTER_MS = 10_000;

export async function checkTimeoutOf({
  run,
  config,
}: Pick<EffectContext, 'run' | 'config'>): Promise<number> {
  return checkLimitMs(run.preflight.checkMs, (await config()).runs.check_minutes);
}

/** Runs the check once within its time limit, and gives notice if it is slow. */
export async function runCheck(
  context: AttemptContext,
  fork: Fork,
  proposal: Proposal,
  log: string,
): Promise<CheckResult> {
  const { run, signal, report } = context;
  const [limitMs, baseMs] = [await checkTimeoutOf(context), run.preflight.checkMs];
  const slowMs = Math.min(baseMs === null ? Infinity : 2 * baseMs + SLOW_AFTER_MS, limitMs / 2);
  const usual = baseMs === null ? '' : `, against ${timeSpan(baseMs)} on the base`;
  const text = `the check has run for over ${timeSpan(slowMs)}${usual}, and is stopped at ${timeSpan(limitMs)}`;
  let timer: NodeJS.Timeout | undefined;
  try {
    const result = await fork.check(proposal, run.options.check ?? '', {
      signal,
      log,
      timeoutSeconds: Math.ceil(limitMs / 1000),
      onStart: () => (timer = setTimeout(() => report({ type: 'CheckNoticed', text }), slowMs)),
    });
    signal.throwIfAborted();
    return result;
  } finally {
    clearTimeout(timer);
  }
}

/**
 * Runs the check on a proposal as often as it takes to know what a pass or a failure is worth, which
 * is at most `MAX_CHECK_RUNS` times. The later runs write their logs beside that of the first.
 */
export async function reachVerdict(
  context: AttemptContext,
  proposal: Proposal,
): Promise<{ verdict: CheckVerdict; result: CheckResult }> {
  const { run, job, attempt, forks, controller, report } = context;
  const fork = forkOf(context);
  const log = checkLogOf(controller.environment.state, run, job, attempt);
  const runExtra = (merged: string, suffix: string, text: string): Promise<CheckResult> => {
    report({ type: 'Counted', what: 'checks' });
    report({ type: 'CheckNoticed', text });
    return runCheck(context, fork, { ...proposal, merged }, `${log}.${suffix}`);
  };
  const confirm = async (tree: string, first: CheckResult, what: string): Promise<CheckResult> => {
    if (first.passed || mayLandFailing(run, job)) return first;
    const how = first.exitCode === null ? 'was stopped at its time limit' : 'failed';
    const second = await runExtra(tree, 'again', `${what} ${how}, and is being run once more`);
    return second.passed ? second : first;
  };

  const first = await runCheck(context, fork, proposal, log);
  const result = await confirm(proposal.merged, first, 'the check');
  if (!result.passed)
    return { result, verdict: { ...CLEAN_PASS, failure: failureOf(result, run) } };
  const pass = { ...CLEAN_PASS, flaky: !first.passed };
  if (attempt.inspection.testEdits.length === 0) return { result, verdict: pass };

  let baseFailure: string | null = null;
  const passes: TreeCheck = async (tree, decisive) => {
    const ran = await runExtra(tree, 'base', "the base's tests are being run on its work");
    const final = decisive ? await confirm(tree, ran, "the base's version of the check") : ran;
    baseFailure = decisive && !final.passed ? failureOf(final, run) : null;
    return final.passed;
  };
  const span = { before: proposal.onto, after: proposal.merged };
  const settings = { check: run.options.check, tests: (await context.config()).tests };
  const judgement = await judgeTests(await forks.repository(), span, settings, passes);
  return { result, verdict: { ...pass, ...judgement, baseFailure } };
}

function failureOf({ failedIn, output, exitCode }: CheckResult, run: Run): string {
  if (failedIn !== 'command') return output;
  const { checkMs } = run.preflight;
  const usual = checkMs === null ? '' : ` It took ${timeSpan(checkMs)} on the base.`;
  const hang = `\nIt did not end, so something may hang.${usual} The user can set its time limit with runs.check_minutes.`;
  return `$ ${run.options.check}\n${output}${exitCode === null ? hang : ''}`;
}
