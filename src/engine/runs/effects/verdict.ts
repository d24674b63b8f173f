import type { CheckResult, Fork, Proposal } from '../../forks/fork';
import type { TestJudgement, TreeCheck } from '../../inspection/inspect';
import { timeSpan } from '../../system/text';
import type { CheckVerdict } from '../model/attempt';
import { type CheckTiming, withinLimit } from './check-timing';

export interface VerdictRequest extends CheckTiming {
  readonly command: string;
  /** The file for the output of the first run. Later runs write beside it. */
  readonly log: string;
  readonly signal: AbortSignal;
  /** Whether a failure is run again before it counts. */
  readonly reruns: boolean;
  /** Holds work that has passed to the base's tests. `null` for work that leaves them as they were. */
  readonly judgeTests: ((passes: TreeCheck) => Promise<TestJudgement>) | null;
  /** Called before each run but the first. With that one there are at most `MAX_CHECK_RUNS`. */
  onExtraRun(): void;
  /** Says why the verdict takes longer than usual. */
  readonly onNotice: (text: string) => void;
}

/** Runs the check on a proposal as often as it takes to know what a pass or a failure is worth. */
export async function reachVerdict(
  fork: Fork,
  proposal: Proposal,
  request: VerdictRequest,
): Promise<{ verdict: CheckVerdict; result: CheckResult }> {
  const { log, judgeTests } = request;
  const runExtra = (merged: string, suffix: string, notice: string): Promise<CheckResult> => {
    request.onExtraRun();
    request.onNotice(notice);
    return runOnce(fork, { ...proposal, merged }, `${log}.${suffix}`, request);
  };
  const confirmed = async (
    tree: string,
    first: CheckResult,
    what: string,
  ): Promise<CheckResult> => {
    if (first.passed || !request.reruns) return first;
    const how = first.exitCode === null ? 'was stopped at its time limit' : 'failed';
    const second = await runExtra(tree, 'again', `${what} ${how}, and is being run once more`);
    return second.passed ? second : first;
  };

  const first = await runOnce(fork, proposal, log, request);
  const result = await confirmed(proposal.merged, first, 'the check');
  const flaky = result.passed && !first.passed;
  const failure = result.passed ? null : failureOf(result, request);
  let baseFailure: string | null = null;
  const passes: TreeCheck = async (tree, decisive) => {
    const ran = await runExtra(tree, 'base', "the base's tests are being run on its work");
    const final = decisive ? await confirmed(tree, ran, "the base's version of the check") : ran;
    baseFailure = decisive && !final.passed ? failureOf(final, request) : null;
    return final.passed;
  };
  const { warnings = [], holds = [] } = (result.passed && (await judgeTests?.(passes))) || {};
  return { result, verdict: { failure, flaky, warnings, holds, baseFailure } };
}

async function runOnce(
  fork: Fork,
  proposal: Proposal,
  log: string,
  request: VerdictRequest,
): Promise<CheckResult> {
  const { command, signal, onNotice } = request;
  const result = await withinLimit(request, onNotice, (options) =>
    fork.check(proposal, command, { ...options, signal, log }),
  );
  signal.throwIfAborted();
  return result;
}

function failureOf({ failedIn, output, exitCode }: CheckResult, request: VerdictRequest): string {
  if (failedIn !== 'command') return output;
  const { command, baseMs } = request;
  const usual = baseMs === null ? '' : ` It took ${timeSpan(baseMs)} on the base.`;
  const hang = `\nIt did not end, so something may hang.${usual} The user can set its time limit with runs.check_minutes.`;
  return `$ ${command}\n${output}${exitCode === null ? hang : ''}`;
}
