import { createHash } from 'node:crypto';
import type { Owed } from '../agents/seat-view';
import { isOpen } from '../record/resource';
import type { Caller, Order } from '../resources/bus';
import type { Controller } from '../resources/controller';
import type { Environment } from '../resources/environment';
import { isAway } from '../workflow/away';
import { unticked } from '../workflow/criteria';
import { Readiness } from '../workflow/readiness';
import type { Job, Result } from './run';

// All that a run writes to the record. Each can be made twice, and `controller` acts as the system.

export async function tell(controller: Controller, seat: string, owed: Owed): Promise<void> {
  await controller.run(nudge(seat, owed));
}

/** Starts the to-do for its seat, which is told in the same change. One that is held has to wait. */
export function hand(
  controller: Controller,
  todo: string,
  to: Caller & { seat: string },
  owed: Owed,
): Promise<boolean> {
  return controller.transact(({ act, environment }) => {
    const readiness = new Readiness(environment);
    const found = environment.resolve(todo);
    if (!found || isAway(environment) || readiness.holdInRun(found, to.seat)) return false;
    if (!readiness.claimOn(found)) act({ type: 'todo', action: 'start', n: todo }, to);
    act(nudge(to.seat, owed));
    return true;
  });
}

function nudge(seat: string, { line, text }: Owed): Order {
  return {
    type: 'nudge',
    action: 'create',
    text,
    set: { to: seat },
    // Said twice, as after a crash, it is delivered once.
    note: { line, subject: createHash('sha256').update(text).digest('hex') },
  };
}

/**
 * Resolves to whether the to-do was there. Its work lists the files that landed, as git would add
 * all that the fork caught up with.
 */
export function complete(
  controller: Controller,
  job: Job,
  { files, commit }: Result,
): Promise<boolean> {
  return controller.transact(({ act, environment }) => {
    const todo = environment.resolve(job.todo);
    if (!todo || isAway(environment)) return false;
    if (!isOpen(todo)) return true;
    const text = job.outcome ?? undefined;
    const work = new Readiness(environment).claimOn(todo);
    const set = { files: files.filter((file) => file.length < 250), commits: commit && [commit] };
    if (work) act({ type: 'work', action: 'complete', n: work.ref, text, set });
    act({ type: 'todo', action: 'complete', n: todo.ref, text });
    return true;
  });
}

/** Leaves a to-do as a job found it, for when its work has not landed or has been taken back. */
export function reopen(controller: Controller, { todo: ref, ticked }: Job): Promise<void> {
  return controller.transact(({ act, environment, caller }) => {
    const todo = environment.readIfThere(ref);
    if (todo?.deleted !== null || isAway(environment)) return;
    const body = unticked(todo.body, ticked);
    if (body !== todo.body)
      act({ type: 'todo', action: 'update', n: ref, body, note: { quiet: true } }, caller);
    if (todo.completed !== null) act({ type: 'todo', action: 'reopen', n: ref }, caller);
  });
}

export async function comment(controller: Controller, ref: string, text: string): Promise<void> {
  const { environment } = controller;
  if (environment.resolve(ref)?.deleted !== null || isAway(environment)) return;
  await controller.run({ type: 'todo', action: 'comment', n: ref, text });
}

/** A verdict on a blocked to-do says that the user has seen to the cause. */
export async function unblock(controller: Controller, ref: string): Promise<void> {
  if (controller.environment.resolve(ref)?.data.blocked)
    await controller.run({ type: 'todo', action: 'unblock', n: ref });
}

export interface Question {
  readonly title: string;
  readonly brief: string;
  readonly options: string[];
  readonly todo?: string;
}

/** Resolves to the question's reference. */
export function ask(controller: Controller, { title, brief, ...set }: Question): Promise<string> {
  return controller.transact(({ act, environment }) => {
    const asked = environment.open('question').find((question) => question.title === title);
    return (asked ?? act({ type: 'question', action: 'create', text: title, brief, set })).ref;
  });
}

/** `undefined` while it is open or git has it away; `null` if it was deleted or closed with no words. */
export function answerTo(environment: Environment, ref: string | null): string | null | undefined {
  const question = environment.resolve(ref);
  if (!question || isOpen(question)) return undefined;
  return question.deleted === null ? question.outcome : null;
}

export async function withdraw(controller: Controller, ref: string | null): Promise<void> {
  const question = controller.environment.resolve(ref);
  if (!question || !isOpen(question) || isAway(controller.environment)) return;
  await controller.run({ type: 'question', action: 'delete', n: question.ref });
}
