import { isOpen, type Summary } from '../../record/resource';
import type { Caller, InternalRequest } from '../../resources/bus';
import type { Controller } from '../../resources/controller';
import { Refusal } from '../../system/errors';
import { sha256 } from '../../system/hash';
import { isRecordAway } from '../../workflow/away';
import { reticked, unticked } from '../../workflow/criteria';
import { Readiness } from '../../workflow/readiness';
import { type Job, type NewJob, sessionsOf } from '../model/job';

// What a run writes to the record. Each can be made twice, and `controller` acts as the system.

const MAX_PATH_LENGTH = 250;

export interface RunPrompt {
  /** The wake line, which may hold only fixed words and numbers. */
  readonly line: string;
  readonly text: string;
}

/** Git or the user changed the record in that very instant. The effect is tried again later. */
export class RecordChanged extends Refusal {}

/** Starts the to-do for its seat, and prompts that in the same change. */
export function handTodo(
  controller: Controller,
  todo: string,
  to: Caller & { seat: string },
  prompt: RunPrompt,
): Promise<void> {
  return controller.transact(({ act, environment }) => {
    const readiness = new Readiness(environment);
    // Read from disk, so that what is judged is the very text that the agent is given.
    const found = environment.readIfThere(todo);
    if (!found || isRecordAway(environment) || readiness.holdInRun(found, to.seat))
      throw new RecordChanged('Its to-do is held, or is not in the record just now.');
    if (!readiness.claimOn(found, to.seat)) act({ type: 'todo', action: 'start', n: todo }, to);
    act(promptRequest(to.seat, prompt));
  });
}

/**
 * Writes the to-do of a job that Vis adds itself. An open one with the same title that `isReusable`
 * is taken in its place, so that a crash leaves no second.
 */
export async function ensureTodo(
  controller: Controller,
  fields: Pick<InternalRequest, 'text' | 'brief' | 'set'>,
  isReusable: (todo: Summary) => boolean,
): Promise<NewJob> {
  const { ref, n, title } = await controller.transact(({ act, environment }) => {
    const written = environment
      .open('todo')
      .find((todo) => todo.title === fields.text && isReusable(todo));
    return written ?? act({ type: 'todo', action: 'create', ...fields });
  });
  return { todo: ref, n, title };
}

export function promptRequest(seat: string, { line, text }: RunPrompt): InternalRequest {
  return {
    type: 'nudge',
    action: 'create',
    text,
    set: { to: seat },
    // Sent twice, as after a crash, it is delivered once.
    note: { line, subject: sha256(text) },
  };
}

/**
 * Closes a landed job's to-do, and resolves to false if its file is not there. Its work lists the
 * files that landed, as git would add all that the fork caught up with.
 */
export function closeTodo(controller: Controller, job: Job): Promise<boolean> {
  return controller.transact(({ act, environment }) => {
    const todo = environment.readIfThere(job.todo);
    if (!todo || isRecordAway(environment)) return false;
    if (!isOpen(todo) || !job.landed) return true;
    // A merge that git made by itself is nothing for a team to read.
    if (job.merges && sessionsOf(job).length === 0) {
      act({ type: 'todo', action: 'force-delete', n: todo.ref, note: { quiet: true } });
      return true;
    }
    const { files, commit } = job.landed;
    const attempt = job.attempts.at(-1);
    const text = attempt?.submission?.outcome ?? undefined;
    // A rival's ticks are not in the to-do yet, and a stop had opened those of resumed work again.
    const isTicked = !!attempt?.sessions.length && !attempt.rival;
    const body = isTicked ? todo.body : reticked(todo.body, attempt?.ticked ?? []);
    if (body !== todo.body)
      act({ type: 'todo', action: 'update', n: todo.ref, body, note: { quiet: true } });
    const work = new Readiness(environment).claimOn(todo, attempt?.seat);
    const set = {
      files: files.filter((file) => file.length < MAX_PATH_LENGTH),
      commits: commit && [commit],
    };
    if (work) act({ type: 'work', action: 'complete', n: work.ref, text, set });
    act({ type: 'todo', action: 'complete', n: todo.ref, text });
    return true;
  });
}

/** Leaves a to-do as a job found it, for when its work has not landed or has been taken back. */
export function reopenTodo(
  controller: Controller,
  { todo: ref, attempts }: Job,
  attempt = attempts.at(-1),
): Promise<void> {
  return controller.transact(({ act, environment, caller }) => {
    const todo = environment.readIfThere(ref);
    if (todo?.deleted !== null || isRecordAway(environment)) return;
    const body = unticked(todo.body, attempt?.ticked ?? []);
    if (body !== todo.body)
      act({ type: 'todo', action: 'update', n: ref, body, note: { quiet: true } }, caller);
    if (todo.completed !== null) act({ type: 'todo', action: 'reopen', n: ref }, caller);
  });
}

export async function addComment(controller: Controller, ref: string, text: string): Promise<void> {
  const { environment } = controller;
  if (environment.resolve(ref)?.deleted !== null || isRecordAway(environment)) return;
  await controller.run({ type: 'todo', action: 'comment', n: ref, text, note: { quiet: true } });
}

export async function unblockTodo(controller: Controller, ref: string): Promise<void> {
  if (controller.environment.resolve(ref)?.data.blocked)
    await controller.run({ type: 'todo', action: 'unblock', n: ref });
}
