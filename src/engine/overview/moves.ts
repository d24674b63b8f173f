import { Readiness } from '../workflow/readiness';
import { isOpen, labelOf, type Summary, textField } from '../record/resource';
import type { Transaction } from '../resources/bus';
import type { Controller } from '../resources/controller';
import type { Environment } from '../resources/environment';
import type { Request } from '../resources/request';
import { Refusal } from '../system/errors';
import { counted } from '../system/text';
import type { Lane } from './stages';
import { type UndoableChange, undoable } from './triage';

export interface Move {
  readonly ref: string;
  /** The lane in which the user saw the card. */
  readonly from: Lane;
  readonly lane: Lane;
}

/** Does to each to-do what puts it into a lane of the board. `why` is what holds them, for `held`. */
export function moveTodos(
  controller: Controller,
  moves: readonly Move[],
  why: string,
): Promise<UndoableChange> {
  return controller.transact((transaction) => {
    const { environment } = transaction;
    const reversals = moves.map((move) => {
      const before = snapshotOf(environment, move.ref);
      applyMove(transaction, move, why);
      return reversalOf(before, snapshotOf(environment, move.ref));
    });
    const requests = reversals.includes(null) ? [] : reversals.flatMap((each) => each ?? []);
    return undoable(environment, `Moved ${counted(moves.length, 'to-do')}`, requests);
  });
}

/** Refuses moves that would be refused, so that the user is not asked for a reason in vain. */
export function checkMove(controller: Controller, moves: readonly Move[]): Promise<void> {
  return controller.dryRun((transaction) => {
    for (const move of moves) applyMove(transaction, move, 'On hold');
  });
}

/** All that a move can change. */
interface TodoSnapshot {
  readonly todo: Summary;
  readonly claim: Summary | undefined;
}

function snapshotOf(environment: Environment, ref: string): TodoSnapshot {
  const todo = environment.read(ref, 'todo');
  return { todo, claim: new Readiness(environment).claimOn(todo) };
}

/** `null` if the move took the to-do from an agent, to which Vis cannot give it back. */
function reversalOf(before: TodoSnapshot, after: TodoSnapshot): Request[] | null {
  const lostClaim = before.claim && !after.claim;
  if (lostClaim && before.claim.data.seat) return null;
  const [was, is] = [before.todo, after.todo];
  const blocked = textField(was, 'blocked');
  const on = (action: string, text?: string | null): Request => ({
    type: 'todo',
    action,
    n: was.ref,
    text: text ?? undefined,
  });
  const requests: (Request | false | undefined)[] = [
    isOpen(was) && !isOpen(is) && on('reopen'),
    !before.claim &&
      after.claim && { type: 'work', action: 'complete', n: after.claim.ref, text: 'Put back.' },
    blocked !== textField(is, 'blocked') && on(blocked === null ? 'unblock' : 'block', blocked),
    lostClaim && on('start'),
    !isOpen(was) && isOpen(is) && on('complete', was.outcome),
  ];
  return requests.filter((request) => !!request);
}

function applyMove({ environment, act, caller }: Transaction, move: Move, why: string): void {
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
