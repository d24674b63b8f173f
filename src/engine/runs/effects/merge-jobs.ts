import { workspacePaths } from '../../forks/git/checkout';
import { mergeCommits } from '../../forks/git/trees';
import type { MergeSource } from '../../forks/remote/behind';
import type { Controller } from '../../resources/controller';
import { oneLine } from '../../system/text';
import { RunClaims } from '../../workflow/run-claims';
import type { NewJob } from '../model/job';
import type { AttemptContext } from './context';

/** Writes the to-do of a job that merges `source` into `branch`. One that was left open is used again. */
export async function addMergeTodo(
  controller: Controller,
  branch: string,
  { commit, name, isRemote }: MergeSource,
): Promise<NewJob> {
  // Commit linters know git's own wording, and let it pass.
  const text = oneLine(
    `Merge ${isRemote ? 'remote-tracking ' : ''}branch '${name}' into ${branch}`,
    200,
  );
  const brief = 'Keep what both sides meant, and change nothing else.';
  const { ref, n, title } = await controller.transact(({ act, environment }) => {
    const claims = new RunClaims(environment);
    const written = environment
      .open('todo')
      .find((todo) => todo.title === text && !claims.on(todo));
    return written ?? act({ type: 'todo', action: 'create', text, brief });
  });
  return { todo: ref, n, title, merges: { commit, name, isBase: !name.endsWith(`/${branch}`) } };
}

/** The files in which git cannot merge a job's commit into the branch. */
export async function mergeConflicts({ run, job, forks }: AttemptContext): Promise<string[]> {
  if (!job.merges) return [];
  const checkout = await forks.repository();
  const sides = [`refs/heads/${run.target.branch}`, job.merges.commit];
  return workspacePaths(checkout, (await mergeCommits(checkout, sides)).conflicts);
}
