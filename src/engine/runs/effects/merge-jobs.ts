import { workspacePaths } from '../../forks/git/checkout';
import { mergeCommits } from '../../forks/git/trees';
import type { MergeSource } from '../../forks/remote/behind';
import type { Summary } from '../../record/resource';
import type { Controller } from '../../resources/controller';
import { oneLine } from '../../system/text';
import { RunClaims } from '../../workflow/run-claims';
import type { NewJob } from '../model/job';
import type { AttemptContext } from './context';
import { ensureTodo } from './record';

/** Writes the to-do of a job that merges `source` into `branch`. One that was left open is used again. */
export async function addMergeTodo(
  controller: Controller,
  branch: string,
  { commit, name, isRemote }: MergeSource,
): Promise<NewJob> {
  // Commit linters know git's own wording, and let it pass.
  const kind = isRemote ? 'remote-tracking branch' : 'branch';
  const text = oneLine(`Merge ${kind} '${name}' into ${branch}`, 200);
  const brief = 'Keep what both sides meant, and change nothing else.';
  const isUnclaimed = (todo: Summary): boolean => !new RunClaims(controller.environment).on(todo);
  const job = await ensureTodo(controller, { text, brief }, isUnclaimed);
  return { ...job, merges: { commit, name, isBase: !name.endsWith(`/${branch}`) } };
}

/** The files in which git cannot merge a job's commit into the branch. */
export async function mergeConflicts({ run, job, forks }: AttemptContext): Promise<string[]> {
  if (!job.merges) return [];
  const checkout = await forks.repository();
  const sides = [`refs/heads/${run.target.branch}`, job.merges.commit];
  return workspacePaths(checkout, (await mergeCommits(checkout, sides)).conflicts);
}
