import type { Proposal } from '../../forks/fork';
import { treeOf } from '../../forks/git/history';
import { inspect, type Inspection, judgeTests, type TreeCheck } from '../../inspection/inspect';
import { NOTHING_FOUND } from '../model/attempt';
import { mayLandFailing } from '../model/next-step';
import { stepFailed } from '../model/problems';
import { readProjectMemory } from '../store/project-memory';
import { checkLogOf } from '../store/run-files';
import { checkTimingOf } from './check-timing';
import { type AttemptContext, forkOf } from './context';
import { reachVerdict } from './verdict';

/** What a shell exits with when it cannot find a program. */
export const COMMAND_NOT_FOUND = 127;

/** Looks at the job's own change. Outside git there is no earlier version to compare with. */
export async function inspectProposal(
  { run, forks, controller, config }: AttemptContext,
  { onto: before, merged: after }: Proposal,
): Promise<Inspection> {
  if (!run.isolated || before === after) return NOTHING_FOUND;
  const { letThrough } = readProjectMemory(controller.environment.state);
  const settings = { check: run.options.check, tests: (await config()).tests, letThrough };
  return inspect(await forks.repository(), { before, after }, settings);
}

export async function check(context: AttemptContext, proposal: Proposal): Promise<void> {
  const { run, job, attempt, forks, controller, signal, report } = context;
  const { tests } = await context.config();
  const command = run.options.check ?? '';
  const span = { before: proposal.onto, after: proposal.merged };
  const judge = async (passes: TreeCheck): ReturnType<typeof judgeTests> =>
    judgeTests(await forks.repository(), span, { check: command, tests }, passes);
  const { verdict, result } = await reachVerdict(forkOf(context), proposal, {
    command,
    signal,
    log: checkLogOf(controller.environment.state, run, job, attempt),
    ...(await checkTimingOf(context)),
    reruns: !mayLandFailing(run, job),
    judgeTests: attempt.inspection.testEdits.length > 0 ? judge : null,
    onExtraRun: () => report({ type: 'Counted', what: 'checks' }),
    onNotice: (text) => report({ type: 'CheckNoticed', text }),
  });
  // With no preflight, nothing shows that the work is why the check cannot even start.
  const cannotStart = result.failedIn === 'setup' || result.exitCode === COMMAND_NOT_FOUND;
  if (cannotStart && !run.options.preflight) {
    const waives = { by: 'check', work: proposal.work } as const;
    const question = { ...stepFailed('cannot be checked', verdict.failure ?? ''), waives };
    return report({ type: 'Asked', question });
  }
  if (verdict.failure !== null && (await failsByItself(context, command))) {
    const waives = { by: 'check', work: proposal.work } as const;
    const text = `fails the check, as ${job.merges?.name} does by itself`;
    return report({ type: 'Asked', question: { ...stepFailed(text, verdict.failure), waives } });
  }
  report({ type: 'Checked', ...verdict });
}

/** Whether the base that a job merges in is broken. That is not for its agent to fix, unless the user says so. */
async function failsByItself(
  { job, attempt, forks, signal }: AttemptContext,
  command: string,
): Promise<boolean> {
  const isSettled = attempt.returns.some(({ by }) => by === 'check' || by === 'user');
  if (!job.merges?.isBase || isSettled) return false;
  const { commit } = job.merges;
  const tree = await treeOf(await forks.repository(), commit);
  const { passed } = await forks.withCopy({ tree, parent: commit }, ({ run }) => run(command), {
    signal,
  });
  return !passed;
}
