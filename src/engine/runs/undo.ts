import type { Target } from '../forks/fork';
import type { Forks } from '../forks/forks';
import type { Controller } from '../resources/controller';
import { Refusal } from '../system/errors';
import { oneLine } from '../system/text';
import { type Job, jobLabel, type Run } from './run';
import { allRuns } from './run-files';

const NAMED = 5;

/** Reverts a landed job where it landed, or changes nothing. `undone` writes that down. */
export async function undo(
  run: Run,
  job: Job,
  controller: Controller,
  forks: Forks,
  undone: () => void,
): Promise<{ commit: string | null }> {
  const { environment } = controller;
  const label = jobLabel(job);
  const todo = environment.read(job.todo);
  if (!job.landed?.before) throw new Refusal(`${label} has no diff that could be taken back.`);
  if (job.undone) throw new Refusal(`${label} has been undone already.`);
  if (job.progress.is !== 'over')
    throw new Refusal(`${label} is just landing. Try again in a moment.`);
  const reverts = job.landed.commit ? `This reverts commit ${job.landed.commit}.\n\n` : '';
  const message = `Revert "${oneLine(job.title, 200)}"\n\n${reverts}Vis-Todo: ${job.todo}`;
  const result = await forks.undo(job.landed, await targetOf(run, job, forks), { message });
  if (result.status === 'refused')
    throw new Refusal(`Git refused the revert, so nothing has changed:\n${result.output}`);
  if (result.status === 'conflict') {
    const files = result.conflicts.slice(0, NAMED).join(', ');
    const later = laterWork(environment.state, job, result.conflicts).slice(0, NAMED);
    const by = later.length > 0 ? `by ${later.join(', ')}` : 'outside any run';
    throw new Refusal(
      `Nothing has changed: ${label} cannot be taken back, as ${files} changed since, ${by}.`,
    );
  }
  undone();
  if (todo.completed !== null && todo.deleted === null)
    await controller.run({ type: 'todo', action: 'reopen', n: todo.ref });
  return { commit: result.landed.commit };
}

/** Once the user has merged the run's branch, the change is taken out of theirs. */
async function targetOf({ target }: Run, { landed }: Job, forks: Forks): Promise<Target> {
  const branch = await forks.currentBranch();
  if (target.to === 'files') return target;
  const merged = branch !== null && landed?.commit && (await forks.holds(branch, landed.commit));
  return merged ? { to: 'branch', branch } : target;
}

function laterWork(state: string, { landed: own }: Job, conflicts: readonly string[]): string[] {
  return [...allRuns(state)]
    .flatMap(({ jobs }) => jobs)
    .filter(
      ({ landed, undone }) =>
        landed &&
        !undone &&
        landed.at > (own?.at ?? 0) &&
        landed.files.some((file) => conflicts.includes(file)),
    )
    .map((job) => `${jobLabel(job)} (${oneLine(job.title, 60)})`);
}
