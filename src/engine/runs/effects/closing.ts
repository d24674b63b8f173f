import { existsSync } from 'node:fs';
import type { Fork } from '../../forks/fork';
import { messageOf } from '../../system/errors';
import { codeBlock } from '../../system/text';
import { reviewForkOf } from '../model/attempt';
import { withoutLocalPaths } from '../views/local-paths';
import { type AttemptContext, handleOf } from './context';
import { addComment, reopenTodo } from './record';

/** Removes an attempt's forks, once any work in them that has not landed is safe elsewhere. */
export async function closeAttempt(context: AttemptContext): Promise<void> {
  const { run, job, attempt, forks, controller } = context;
  await forks.find(reviewForkOf(attempt))?.remove();
  // Outside git its edits stay, and a to-do that the user has closed is theirs.
  const isOpen = controller.environment.resolve(job.todo)?.completed === null;
  if (job.end !== 'landed' && run.isolated && isOpen && !attempt.rival)
    await reopenTodo(controller, job, attempt);
  const fork = forks.find(attempt.fork);
  const kept = fork && existsSync(fork.folder) ? await keepWork(context, fork) : null;
  if (kept !== null && kept !== attempt.kept) context.report({ type: 'Kept', kept });
  await (kept === fork?.folder ? fork.leave() : fork?.remove());
  context.report({ type: 'Closed' });
}

/** Gives the ref that holds the work, or else its folder. Neither is named in the record, which is shared. */
async function keepWork(context: AttemptContext, fork: Fork): Promise<string | null> {
  const { controller, job, attempt } = context;
  try {
    return await fork.keep();
  } catch (error) {
    const why = codeBlock(withoutLocalPaths(messageOf(error), controller.environment));
    const text = `Work that did not land is left in its fork, for you to remove. \`vis todo diff ${handleOf(context)}\` says where. It could not be kept in git:\n\n${why}`;
    if (attempt.kept !== fork.folder) await addComment(controller, job.todo, text);
    return fork.folder;
  }
}
