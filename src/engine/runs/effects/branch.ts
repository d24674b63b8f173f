import { readLog } from '../../forks/git/history';
import { Refusal } from '../../system/errors';
import { currentLandingOf, type Job, jobLabel, type LandedChange } from '../model/job';
import type { Run } from '../model/run';
import type { EffectContext } from './context';
import { changeOf } from './landing';

/** Finds out which of the run's landings its branch still has, after someone else has moved it. */
export async function auditBranch({ run, forks, report }: EffectContext): Promise<void> {
  const { branch } = run.target;
  const tip = branch === null ? null : await forks.tip(branch);
  if (branch === null || tip === null) return;
  const missing: string[] = [];
  for (const { job, landed, commit } of commitsOf(run)) {
    if (await forks.contains(branch, commit)) continue;
    // A rebase or a squash leaves the change there, in another commit.
    if ((await forks.presenceOf(landed, tip)) === 'out') missing.push(job.todo);
  }
  report({ type: 'TargetMoved', tip, missing });
}

/** Commits the missing work again, in its order and with its messages. */
export async function restoreMissing(context: EffectContext): Promise<void> {
  const { run, forks, signal, report } = context;
  const branch = run.target.branch ?? '';
  for (const { job, landed, commit } of commitsOf(run)) {
    if (!run.missing?.todos.includes(job.todo)) continue;
    const [message] = await readLog(await forks.repository(), '%B', '-1', commit);
    const result = await forks.apply(landed, { to: 'branch', branch }, { message, signal });
    if (result.status !== 'landed') {
      await auditBranch(context);
      const why =
        'output' in result ? result.output : `it conflicts in ${result.conflicts.join(', ')}`;
      throw new Refusal(`The work of ${jobLabel(job)} cannot be put back: ${why}`);
    }
    if (result.landed.commit !== null)
      report({ type: 'Restored', todo: job.todo, change: changeOf(result.landed) });
  }
  await auditBranch(context);
}

function commitsOf({ jobs }: Run): { job: Job; landed: LandedChange; commit: string }[] {
  return jobs
    .flatMap((job) => {
      const landed = currentLandingOf(job);
      return landed?.commit ? { job, landed, commit: landed.commit } : [];
    })
    .sort((a, b) => a.landed.at - b.landed.at);
}
