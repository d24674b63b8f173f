import { existsSync } from 'node:fs';
import type { Fork } from '../../forks/fork';
import { commandToTake } from '../../forks/storage/kept-work';
import { messageOf } from '../../system/errors';
import { codeBlock } from '../../system/text';
import { reviewForkOf } from '../model/attempt';
import type { AttemptContext } from './context';
import { addComment, reopenTodo } from './record';

/** Removes an attempt's forks, once any work in them that has not landed is safe elsewhere. */
export async function closeAttempt(context: AttemptContext): Promise<void> {
  const { run, job, attempt, forks, controller } = context;
  await forks.find(reviewForkOf(attempt))?.remove();
  // Outside git its edits stay, and a to-do that the user has closed is theirs.
  const isOpen = controller.environment.resolve(job.todo)?.completed === null;
  if (job.end !== 'landed' && run.isolated && isOpen && !attempt.rival)
    await reopenTodo(controller, job.todo, attempt.ticked);
  const fork = forks.find(attempt.fork);
  const kept = fork && existsSync(fork.folder) ? await keepWork(context, fork) : null;
  if (kept !== null && kept !== attempt.kept) context.report({ type: 'Kept', kept });
  await (kept === fork?.folder ? fork.leave() : fork?.remove());
  context.report({ type: 'Closed' });
}

/** Gives the ref that holds the work, or else its folder. The to-do is told where the work is. */
async function keepWork(context: AttemptContext, fork: Fork): Promise<string | null> {
  const { controller, job, attempt } = context;
  let kept: string | null;
  let text: string;
  try {
    kept = await fork.keep();
    text = `Work that did not land is kept. To have it, stage or commit your own changes, then: \`${commandToTake(kept ?? '')}\``;
  } catch (error) {
    kept = fork.folder;
    text = `Work that did not land is left in \`${kept}\`, for you to remove. It could not be kept in git:\n\n${codeBlock(messageOf(error))}`;
  }
  const { rival, agent } = attempt;
  const lead = rival ? `Attempt ${rival.number}, by ${agent.name}: ` : '';
  // The agent of the attempt that was picked may still be there, and must not be woken by this.
  if (kept !== null && kept !== attempt.kept)
    await addComment(controller, job.todo, lead + text, { quiet: !!rival });
  return kept;
}
