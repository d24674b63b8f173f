import type { Forks } from '../forks/forks';
import { isOpen, type Summary } from '../record/resource';
import type { Controller } from '../resources/controller';
import { steadyNow } from '../system/clock';
import { askGit, git } from '../system/git';
import { isRecordAway } from '../workflow/away';
import { closeTodo } from './effects/record';
import { currentLandingOf, type Job, type LandedChange } from './model/job';
import type { Run } from './model/run';

/** A to-do that has stayed closed for this long is out of reach of any git command. */
const SAFE_AFTER_MS = 10_000;
const CLOCK_SLACK_S = 60;
const MAX_COMMITS = 500;

/**
 * `git stash` reads the files and then resets them, so what is written in between is in neither
 * place. This closes a landed to-do again if that was the fate of its closing.
 */
export class LostClosings {
  /** By landing: when its to-do was first seen closed, or `null` once it needs no more watching. */
  private readonly closedAt = new Map<string, number | null>();
  private seen: readonly Summary[] | undefined;

  async repair(run: Run, controller: Controller, forks: Forks): Promise<void> {
    const { environment } = controller;
    if (!run.isolated || isRecordAway(environment)) return;
    const todos = environment.all('todo');
    for (const job of run.jobs) {
      const landed = currentLandingOf(job);
      const key = `${job.todo} ${landed?.at}`;
      if (!landed || job.unrecorded || this.closedAt.get(key) === null) continue;
      const todo = environment.resolve(job.todo);
      if (todo && !isOpen(todo)) {
        const since = this.closedAt.get(key) ?? steadyNow();
        this.closedAt.set(key, steadyNow() > since + SAFE_AFTER_MS ? null : since);
      } else if (todo && todos !== this.seen && !(await isClosedInGit(forks, todo, landed))) {
        await closeAgain(controller, job);
      }
    }
    this.seen = todos;
  }
}

/** Whether a stash or another branch holds the closing, and will bring it back. */
async function isClosedInGit(
  forks: Forks,
  { path }: Summary,
  { at }: LandedChange,
): Promise<boolean> {
  const checkout = await forks.repository();
  const since = Math.floor(at / 1000) - CLOCK_SLACK_S;
  const recent = await git(checkout, ['rev-list', '--all', '--reflog', `--max-age=${since}`]);
  const commits = recent.split('\n').filter(Boolean).slice(0, MAX_COMMITS);
  const args = ['grep', '-lE', '^ *"?completed"?:', ...commits, '--', checkout.prefix + path];
  return commits.length > 0 && (await askGit(checkout, args)) !== undefined;
}

/** Leaves it open if somebody has reopened it. */
async function closeAgain(controller: Controller, job: Job): Promise<void> {
  const last = controller.environment.record.log
    .since(0)
    .findLast(
      ({ ref, action }) => ref === job.todo && /^(completed|reopened|restored)$/.test(action),
    );
  if (last?.action === 'completed') await closeTodo(controller, job);
}
