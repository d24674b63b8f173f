import type { CheckResult } from '../../forks/fork';
import { requirePushTarget, whyNoPush } from '../../forks/remote/push';
import type { Summary } from '../../record/resource';
import { steadyNow } from '../../system/clock';
import { messageOf } from '../../system/errors';
import { sha256 } from '../../system/hash';
import { oneLine } from '../../system/text';
import { branchNamesOf } from '../model/branch';
import { jobOf, type PreflightFailure, type PreflightStep, type Run } from '../model/run';
import { readProjectMemory, rememberPreflight } from '../store/project-memory';
import { checkLogOf, findRun } from '../store/run-files';
import type { EffectContext } from './context';
import { unpushedNotice } from './publish';
import { ensureTodo } from './record';
import { checkTimeoutOf, COMMAND_NOT_FOUND } from './verdict';

/** Most broken set-ups fail at once, so agents need not wait for the whole of a long check. */
const RELEASE_AFTER_MS = 30_000;
const FIX_TITLE = 'Make the check pass';

/** Tries, on the untouched target, all that would otherwise fail for every job. */
export async function preflight(context: EffectContext, round: number): Promise<void> {
  const { run, forks, controller, signal, report } = context;
  const { state } = controller.environment;
  const fail = (failure: PreflightFailure): void => {
    signal.throwIfAborted();
    report({ type: 'PreflightFailed', round, failure });
  };
  const gitFailure = await tryGit(context);
  if (gitFailure) return fail(gitFailure);

  const { check } = run.options;
  const [tree, dependencies] = await Promise.all([
    forks.baseTree(run.target),
    forks.dependencyStamp(),
  ]);
  const key = sha256(JSON.stringify([tree, check, dependencies, run.sandboxChecks]));
  // A round that follows a job's failed check is there to find out whether the base still passes.
  const cached = tree === null || round > 0 ? undefined : readProjectMemory(state).preflights[key];
  if (check === null || cached !== undefined)
    return report({ type: 'PreflightPassed', round, tree, checkMs: cached ?? null });

  const first = await checkBase(context, round, check);
  // A flaky test must not be taken for a broken base, or for the sandbox's doing.
  const { failedIn, exitCode } = first.result;
  const mayBeFlaky = failedIn === 'command' && exitCode !== null && exitCode !== COMMAND_NOT_FOUND;
  const { result, checkMs } = mayBeFlaky ? await checkBase(context, round, check) : first;
  if (!result.passed) return fail(await explain(context, check, result));
  rememberPreflight(state, key, checkMs);
  report({ type: 'PreflightPassed', round, tree, checkMs });
}

async function tryGit(context: EffectContext): Promise<PreflightFailure | null> {
  const { run, forks, signal } = context;
  const { target, options } = run;
  const isWanted = (step: PreflightStep): boolean => !run.preflight.ignored.includes(step);
  if (target.to !== 'branch' || run.lastLanding > 0) return null;
  const unpublishable = options.land === 'pr' && (await tryPush(context, isWanted));
  if (unpublishable) return unpublishable;
  const refused = isWanted('commit') ? await forks.tryCommit(target.branch, signal) : null;
  if (!refused) return null;
  const hint =
    refused.cause === 'signing'
      ? 'Unlock your signing key, for instance by making a commit in a terminal.'
      : 'This fails with nothing staged, so it would fail for every to-do.';
  return { step: 'commit', output: refused.output, hint };
}

async function tryPush(
  { run, forks, variables: env, signal }: EffectContext,
  isWanted: (step: PreflightStep) => boolean,
): Promise<PreflightFailure | null> {
  const checkout = await forks.repository();
  const branch = branchNamesOf(run);
  const failure = isWanted('push')
    ? await requirePushTarget(checkout, branch).then(
        (target) => whyNoPush(checkout, target, { env, signal }),
        messageOf,
      )
    : null;
  if (failure !== null) {
    const hint = 'Check that you are signed in, and may push to the remote.';
    return { step: 'push', output: failure, hint };
  }
  const output = isWanted('unpushed')
    ? await unpushedNotice(checkout, branch, { env, signal })
    : null;
  const hint = 'Push them first, or stop, and start the run from a branch without them.';
  return output === null ? null : { step: 'unpushed', output, hint };
}

async function checkBase(
  { run, forks, controller, config, limits, signal, report }: EffectContext,
  round: number,
  command: string,
): Promise<{ result: CheckResult; checkMs: number }> {
  let began = steadyNow();
  let timer: NodeJS.Timeout | undefined;
  const onStart = (): void => {
    began = steadyNow();
    // Outside git the check runs in the very folder that the agents would change.
    if (run.isolated)
      timer = setTimeout(() => report({ type: 'PreflightReleased', round }), RELEASE_AFTER_MS);
  };
  try {
    const log = checkLogOf(controller.environment.state, run);
    const limitMs = await checkTimeoutOf({ run, config });
    const options = { signal, log, onStart, timeoutSeconds: Math.ceil(limitMs / 1000) };
    const result = await limits.queueCheck(
      () => forks.checkBase(run.target, command, options),
      signal,
    );
    return { result, checkMs: steadyNow() - began };
  } finally {
    clearTimeout(timer);
  }
}

async function explain(
  { run, unconfinedForks, controller, limits, signal }: EffectContext,
  command: string,
  result: CheckResult,
): Promise<PreflightFailure> {
  const output = result.failedIn === 'command' ? `$ ${command}\n${result.output}` : result.output;
  const isUsersOwn = holdsOnlyUsersCode(run, controller.environment.state);
  const checkOutside = (): Promise<CheckResult> =>
    unconfinedForks.checkBase(run.target, command, { signal });
  const mayTryOutside = run.sandboxChecks && isUsersOwn && result.exitCode !== null;
  if (mayTryOutside && (await limits.queueCheck(checkOutside, signal)).passed) {
    const hint =
      'It may need Docker, a database or the network. Outside the sandbox it runs what agents wrote with all of your rights.';
    return { step: 'sandbox', output, hint };
  }
  if (result.failedIn !== 'command') return setupFailure(result);
  if (result.exitCode === null) {
    const hint =
      'It did not end. It may be waiting for input or watching for changes. If it only needs longer, set runs.check_minutes.';
    return { step: 'check', output, hint };
  }
  const hint =
    result.exitCode === COMMAND_NOT_FOUND
      ? "A program that it needs was not found. Install the project's dependencies in your own checkout, and try again."
      : 'If it passes in your checkout, commit the file that it lacks, or name that under forks.bring.';
  const log = checkLogOf(controller.environment.state, run);
  const mayBeSandbox = run.sandboxChecks && !isUsersOwn;
  return { step: 'check', output: `${output}\n\nThe whole log is in ${log}`, hint, mayBeSandbox };
}

/** Only then may the check be tried outside the sandbox without asking. */
function holdsOnlyUsersCode(run: Run, state: string): boolean {
  if (run.continues || run.jobs.some(({ attempts }) => attempts.length > 0)) return false;
  const hasLandedInFiles = ({ target, jobs }: Run): boolean =>
    target.to === 'files' && jobs.some(({ landed }) => landed);
  return run.target.to === 'branch' || !findRun(state, hasLandedInFiles);
}

export function setupFailure({ output }: CheckResult): PreflightFailure {
  return { step: 'setup', output, hint: 'Fix forks.setup in ~/.vis/config.yml or in vis.yml.' };
}

/** Writes the to-do that lands before the rest. The check's output stays out of the record. */
export async function addFix(
  { run, controller, report }: EffectContext,
  round: number,
): Promise<void> {
  const brief = `The check fails before any work of ${run.label}: \`${oneLine(run.options.check ?? '', 300)}\`. Fix the cause, and do not weaken the check or its tests.`;
  const isUnused = ({ ref, data }: Summary): boolean => !data.plan && !jobOf(run, ref);
  const job = await ensureTodo(controller, { text: FIX_TITLE, brief }, isUnused);
  report({ type: 'FixAdded', round, job });
}
