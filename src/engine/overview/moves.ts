import { Readiness } from '../workflow/readiness';
import { isOpen, labelOf } from '../record/resource';
import type { Controller } from '../resources/controller';
import { Refusal } from '../system/errors';
import type { Lane } from './standing';

/** Does to a to-do what puts it into a lane of the board. `why` is what holds it, for `held`. */
export function moveTodo(
  controller: Controller,
  ref: string,
  lane: Lane,
  why: string,
): Promise<void> {
  return controller.transact(({ environment, act, caller }) => {
    const todo = environment.read(ref, 'todo');
    const run = (action: string, text?: string): void =>
      void act({ type: 'todo', action, n: ref, text }, caller);
    if (lane === 'needs-you')
      throw new Refusal('A to-do needs you when a question or a plan holds it.');
    if (lane === 'done') return isOpen(todo) ? run('complete') : undefined;
    if (!isOpen(todo)) run('reopen');
    if (lane === 'held') return run('block', why);
    if (todo.data.blocked) run('unblock');
    if (lane === 'doing') return run('start');
    const claim = new Readiness(environment).claimOn(todo);
    if (claim) act({ type: 'work', action: 'complete', n: claim.ref, text: 'Put back.' }, caller);
    const hold = new Readiness(environment).hold(environment.read(ref));
    if (hold) throw new Refusal(`${labelOf(todo)} ${hold.why}.`);
  });
}
