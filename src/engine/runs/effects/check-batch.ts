import { copyFileSync } from 'node:fs';
import { CLEAN_PASS } from '../model/attempt';
import type { BatchMember } from '../model/effect';
import { checkLogOf } from '../store/run-files';
import { check } from './check';
import { checkTimingOf, withinLimit } from './check-timing';
import { type AttemptContext, type EffectContext, forkOf } from './context';

/** Checks the work of `first` with that of the `others` merged on top, one after another. */
export async function checkBatch(
  context: AttemptContext,
  report: EffectContext['report'],
  first: BatchMember,
  others: readonly BatchMember[],
): Promise<void> {
  const { run, forks, controller, signal } = context;
  let tree = first.proposal.merged;
  const members = [{ ...first, merged: tree }];
  for (const other of others) {
    // Work that conflicts with the batch stays in the queue, and its agent is told after the landing.
    const merged = await forks.find(other.fork)?.mergeOnto(other.proposal, tree);
    if (!merged) continue;
    members.push({ ...other, merged });
    tree = merged;
  }
  if (members.length === 1) return check(context, first.proposal);

  const { state } = controller.environment;
  const log = `${checkLogOf(state, run)}.batch`;
  const { passed } = await withinLimit(
    await checkTimingOf(context),
    (text) => context.report({ type: 'CheckNoticed', text }),
    (options) =>
      forkOf(context).check({ ...first.proposal, merged: tree }, run.options.check ?? '', {
        ...options,
        signal,
        log,
      }),
  );
  signal.throwIfAborted();
  if (!passed) return report({ type: 'BatchFailed', tree, forks: members.map(({ fork }) => fork) });

  const todos = members.map(({ todo }) => todo);
  for (const job of run.jobs.filter(({ todo }) => todos.includes(todo)))
    copyFileSync(log, checkLogOf(state, run, job));
  for (const { todo, fork, version, merged } of members)
    report({ type: 'Checked', todo, fork, version, ...CLEAN_PASS, merged, batch: { todos, tree } });
}
