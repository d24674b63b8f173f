import { copyFileSync } from 'node:fs';
import type { CheckWorktree } from '../../forks/commands/check-worktree';
import type { CheckResult, Proposal } from '../../forks/fork';
import { treeOf } from '../../forks/git/history';
import { CLEAN_PASS } from '../model/attempt';
import type { BatchMember } from '../model/effect';
import { stepFailed } from '../model/problems';
import { checkLogOf } from '../store/run-files';
import { type AttemptContext, type EffectContext, forkOf } from './context';
import { COMMAND_NOT_FOUND, reachVerdict, runCheck } from './verdict';

/** Checks the work of `first` with that of the `others` merged on top, one after another. */
export async function checkBatch(
  context: AttemptContext,
  report: EffectContext['report'],
  first: BatchMember,
  others: readonly BatchMember[],
): Promise<void> {
  const { run, forks, controller } = context;
  let tree = first.proposal.merged;
  const members = [{ ...first, merged: tree }];
  for (const other of others) {
    // Work that conflicts with the batch stays in the queue, and its agent is told after the landing.
    const merged = await forks.find(other.fork)?.mergeOnto(other.proposal, tree);
    if (!merged) continue;
    members.push({ ...other, merged });
    tree = merged;
  }
  if (members.length === 1) return checkAlone(context, first.proposal);

  const { state } = controller.environment;
  const log = `${checkLogOf(state, run)}.batch`;
  const { passed } = await runCheck(
    context,
    forkOf(context),
    { ...first.proposal, merged: tree },
    log,
  );
  if (!passed) return report({ type: 'BatchFailed', tree, forks: members.map(({ fork }) => fork) });

  const todos = members.map(({ todo }) => todo);
  for (const job of run.jobs.filter(({ todo }) => todos.includes(todo)))
    copyFileSync(log, checkLogOf(state, run, job));
  for (const { todo, fork, version, merged } of members)
    report({ type: 'Checked', todo, fork, version, ...CLEAN_PASS, merged, batch: { todos, tree } });
}

async function checkAlone(context: AttemptContext, proposal: Proposal): Promise<void> {
  const { run, job, report } = context;
  const { verdict, result } = await reachVerdict(context, proposal);
  const ask = (text: string): void => {
    const waives = { by: 'check', work: proposal.work } as const;
    report({ type: 'Asked', question: { ...stepFailed(text, verdict.failure ?? ''), waives } });
  };
  // With no preflight, nothing shows that the work is why the check cannot even start.
  const cannotStart = result.failedIn === 'setup' || result.exitCode === COMMAND_NOT_FOUND;
  if (cannotStart && !run.options.preflight) return ask('cannot be checked');
  if (verdict.failure !== null && (await failsByItself(context)))
    return ask(`fails the check, as ${job.merges?.name} does by itself`);
  report({ type: 'Checked', ...verdict });
}

/** Whether the base that a job merges in is broken. That is not for its agent to fix, unless the user says so. */
async function failsByItself(context: AttemptContext): Promise<boolean> {
  const { run, job, attempt, forks, signal } = context;
  const isSettled = attempt.returns.some(({ by }) => by === 'check' || by === 'user');
  if (!job.merges?.isBase || isSettled) return false;
  const { commit } = job.merges;
  const tree = await treeOf(await forks.repository(), commit);
  const check = (copy: CheckWorktree): Promise<CheckResult> => copy.run(run.options.check ?? '');
  return !(await forks.withCopy({ tree, parent: commit }, check, { signal })).passed;
}
