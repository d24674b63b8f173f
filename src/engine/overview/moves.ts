import { Readiness } from '../workflow/readiness';
import { isOpen, labelOf } from '../record/resource';
import type { Transaction } from '../resources/bus';
import type { Controller } from '../resources/controller';
import { Refusal } from '../system/errors';
import type { Lane } from './stages';

export interface Move {
  readonly ref: string;
  /** The lane in which the user saw the card. */
  readonly from: Lane;
  readonly lane: Lane;
}

/** Does to a to-do what puts it into a lane of the board. `why` is what holds it, for `held`. */
export function moveTodo(controller: Controller, move: Move, why: string): Promise<void> {
  return controller.transact((transaction) => carryOut(transaction, move, why));
}

/** Refuses a move that would be refused, so that the user is not asked for a reason in vain. */
export function checkMove(controller: Controller, move: Move): Promise<void> {
  return controller.dryRun((transaction) => carryOut(transaction, move, 'On hold'));
}

function carryOut({ environment, act, caller }: Transaction, move: Move, why: string): void {
  const { ref, from, lane } = move;
  const todo = environment.read(ref, 'todo');
  const run = (action: string, text?: string): void =>
    void act({ type: 'todo', action, n: ref, text }, caller);
  if (lane === 'needs-you')
    throw new Refusal('A to-do needs you when a question or a plan holds it.');
  if (lane === 'done') return isOpen(todo) ? run('complete') : undefined;
  // Either would be undone unseen, and its words with it.
  if (!isOpen(todo) && from !== 'done')
    throw new Refusal(`${labelOf(todo)} was closed meanwhile, and stays so.`);
  if (todo.data.blocked && (from === 'ready' || from === 'doing'))
    throw new Refusal(`${labelOf(todo)} was blocked meanwhile, and stays so.`);
  if (!isOpen(todo)) run('reopen');
  if (lane === 'held') run('block', why);
  else if (todo.data.blocked) run('unblock');
  if (lane === 'doing') return run('start');
  const claim = new Readiness(environment).claimOn(todo);
  if (claim) act({ type: 'work', action: 'complete', n: claim.ref, text: 'Put back.' }, caller);
  const hold = new Readiness(environment).hold(environment.read(ref));
  if (hold && hold.kind !== 'blocked') throw new Refusal(`${labelOf(todo)} ${hold.why}.`);
}
