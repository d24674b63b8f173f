import type { RecordEvent, Summary } from '../record/resource';
import type { Environment } from '../resources/environment';
import { seenMark } from '../resources/present';
import type { ResourceType } from '../resources/types/type';
import { ifWritable } from '../system/errors';

/** The mark that names the seat to which the user's words were delivered. */
export const DELIVERED_TO = 'delivered-to';

/** The mark that names the seat which was told of the user's answer or verdict, and that event. */
const DECIDED_FOR = 'decided-for';

/** Whether the event is one that only the user can bring about: an answer, an approval. */
export function isDecision(type: ResourceType, { actor, action, data }: RecordEvent): boolean {
  if (actor !== 'user' || data.rides) return false;
  if (action === 'completed') return type.userOnly.includes('complete');
  return Object.values(type.words).some(
    ({ by, event, rides }) => by === 'user' && event === action && !rides,
  );
}

/** Notes that a seat's model has been given an event. */
export function noteDelivered(environment: Environment, event: RecordEvent, seat: string): void {
  const type = environment.findType(event.type);
  if (!type) return;
  const marks = environment.marks(type.name);
  ifWritable(() => {
    if (type.inbox) marks.set(event.ref, DELIVERED_TO, seat);
    if (type.inbox) marks.set(event.ref, seenMark('agent'));
    else if (isDecision(type, event)) marks.set(event.ref, DECIDED_FOR, `${seat} ${event.id}`);
  });
}

/** Makes what the user has just decided on count as unseen again. */
export function noteDecided(environment: Environment, { type, ref }: Summary): void {
  const marks = environment.marks(type);
  if (marks.get(ref, seenMark('agent'))) marks.set(ref, seenMark('agent'), '');
}

/** The answers and verdicts that a seat was given, if it has neither looked at them nor acted since. */
export function unseenDecisions(environment: Environment, seat: string): Summary[] {
  const { log } = environment.record;
  return environment.types
    .filter(({ name }) => environment.marks(name).isGiven(DECIDED_FOR))
    .flatMap(({ name }) => {
      const marked = environment.marks(name).read();
      return environment.all(name).filter(({ ref, deleted }) => {
        const [told, id] = marked(ref, DECIDED_FOR)?.split(' ') ?? [];
        if (told !== seat || deleted !== null || marked(ref, seenMark('agent'))) return false;
        return !log
          .since(Number(id))
          .some((event) => event.seat === seat && event.actor === 'agent');
      });
    });
}
