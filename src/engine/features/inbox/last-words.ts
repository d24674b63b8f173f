import type { SeatEvent, SeatView } from '../../agents/feature-hooks';
import { labelOf, type Summary } from '../../record/resource';
import type { Hooks } from '../../resources/bus';
import type { Environment } from '../../resources/environment';
import { commentsOn } from '../../resources/comments/threads';
import { planOf } from '../../workflow/phases';

/** Names the seat whose turn a message started, or which finished a plan in the turn under way. */
const IN_TURN_OF = 'in-turn-of';

export function noteFinishedPlans({ on }: Pick<Hooks, 'on'>): void {
  on(['todo.completed', 'plan.completed'], ({ environment, resource, caller: { actor, seat } }) => {
    if (actor !== 'agent' || seat === null) return;
    // Whether the plan is finished shows only once every feature has had its say.
    const plan = resource.type === 'plan' ? resource : planOf(environment, resource);
    if (plan) environment.marks('plan').set(plan.ref, IN_TURN_OF, seat);
  });
}

/** What an agent says as its turn ends answers the message that started it, and reports a finished plan. */
export async function passOnLastWords(
  { id, controller }: SeatView,
  event: SeatEvent,
): Promise<void> {
  const { environment } = controller;
  if (event.what === 'woken-for') {
    for (const ref of event.messages) environment.marks('message').set(ref, IN_TURN_OF, id);
  }
  const isOver =
    event.what === 'turn-ended' ||
    event.what === 'turn-interrupted' ||
    (event.what === 'prompted' && event.by === 'user');
  if (!isOver) return;
  environment.record.catchUp();
  const marked = [...inTurnOf(environment, 'message', id), ...inTurnOf(environment, 'plan', id)];
  if (marked.length === 0) return;
  const text = event.what === 'turn-ended' ? event.words?.trim() : undefined;
  await controller.transact(({ act, caller }) => {
    const now = marked
      .flatMap(({ ref }) => environment.resolve(ref) ?? [])
      .filter(({ deleted }) => deleted === null);
    for (const { type, ref } of marked) environment.marks(type).set(ref, IN_TURN_OF, '');
    if (!text) return;
    const unanswered = now.filter(
      (each) =>
        each.type === 'message' &&
        each.completed === null &&
        !commentsOn(environment, each).some(({ data }) => data.author === 'agent'),
    );
    const last = unanswered.pop();
    const refs = now.filter(({ data }) => data.status === 'done').map(({ ref }) => ref);
    if (last) act({ type: 'message', action: 'reply', n: last.ref, text }, caller);
    else if (refs.length > 0)
      act({ type: 'message', action: 'create', text, set: { refs } }, caller);
    const outcome = `Answered with ${last && labelOf(last)}.`;
    for (const { ref } of unanswered)
      act({ type: 'message', action: 'complete', n: ref, text: outcome }, caller);
  });
}

function inTurnOf(environment: Environment, type: string, seat: string): Summary[] {
  if (!environment.marks(type).isGiven(IN_TURN_OF)) return [];
  const marked = environment.marks(type).read();
  return environment.all(type).filter(({ ref }) => marked(ref, IN_TURN_OF) === seat);
}
