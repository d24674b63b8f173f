import { existsSync } from 'node:fs';
import type { Fork, Landed } from '../forks/fork';
import { messageOf } from '../system/errors';
import type { JobHost } from './job-host';
import { comment, complete, reopen, withdraw } from './job-record';
import type { Result } from './run';
import { dismissReviewer } from './seating';
import { indented } from './troubles';

const KEPT_FILE_NAMES = 200;

export async function close(host: JobHost): Promise<void> {
  const { controller, seats, forks } = host;
  const { fork: id, seat, question } = host.job();
  const fork = id === null ? undefined : forks.find(id);
  const landed = fork?.landed();
  if (landed && !host.job().landed)
    host.save({ landed: resultOf(landed, host.job().accepted.check === undefined) });
  const job = host.job();
  await withdraw(controller, question);
  const unrecorded = job.landed !== null && !(await complete(controller, job, job.landed));
  // Git has just taken the record away, and the job waits for it.
  if (unrecorded && !host.run.stopping) return;
  host.save({ unrecorded });
  if (seat !== null) await seats.stop(seat);
  await dismissReviewer(host);
  // Outside git its edits stay, and a to-do that the user has closed is theirs.
  const isOpen = controller.environment.resolve(job.todo)?.completed === null;
  if (!job.landed && host.run.isolated && isOpen) await reopen(controller, job);
  const removable = !fork || !existsSync(fork.folder) || (await keepWork(host, fork));
  await (removable ? fork?.remove() : fork?.leave());
  host.save({ progress: { is: 'over' }, fork: null, question: null });
}

/** Whether the fork can go with nothing lost. The to-do is told where its work is. */
async function keepWork(host: JobHost, fork: Fork): Promise<boolean> {
  const { todo, kept: known } = host.job();
  const note = async (kept: string, text: string): Promise<void> => {
    if (kept !== known) await comment(host.controller, todo, text);
    host.save({ kept });
  };
  let ref: string | null;
  try {
    ref = await fork.keep();
  } catch (error) {
    await note(
      fork.folder,
      `Work that did not land is left in \`${fork.folder}\`, for you to remove with \`git worktree remove\`. It could not be kept in git:\n\n${indented(messageOf(error))}`,
    );
    return false;
  }
  if (ref)
    await note(
      ref,
      `Work that did not land is kept. To have it, stage or commit your own changes, then: \`git cherry-pick -n ${ref}\``,
    );
  return true;
}

export function resultOf({ before, after, commit, changes }: Landed, checked: boolean): Result {
  const sum = (lines: 'added' | 'removed'): number =>
    changes.reduce((all, each) => all + each[lines], 0);
  const files = changes.slice(0, KEPT_FILE_NAMES).map(({ path }) => path);
  return {
    before,
    after,
    commit,
    files,
    count: changes.length,
    added: sum('added'),
    removed: sum('removed'),
    checked,
    at: Date.now(),
  };
}
