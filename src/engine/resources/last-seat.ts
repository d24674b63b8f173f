import type { Summary } from '../record/resource';
import type { Caller } from './bus';
import type { Environment } from './environment';
import { seenMark } from './present';
import { parentOf } from './comments/threads';

/** The mark that names the last seat to act on a resource, which is told what becomes of it. */
const LAST_SEAT = 'seat';

/** Notes who has acted on a resource. */
export function noteActor(
  environment: Environment,
  resource: Summary,
  { actor, seat }: Caller,
): void {
  if (actor !== 'system') environment.marks(resource.type).set(resource.ref, seenMark(actor));
  if (actor !== 'agent' || seat === null) return;
  for (const { type, ref } of withParent(environment, resource)) {
    environment.marks(type).set(ref, LAST_SEAT, seat);
  }
}

export function lastSeatOf(environment: Environment, resource: Summary): string | null {
  const seats = withParent(environment, resource).map(({ type, ref }) =>
    environment.marks(type).get(ref, LAST_SEAT),
  );
  return seats.find(Boolean) ?? null;
}

function withParent(environment: Environment, resource: Summary): Summary[] {
  const parent = parentOf(environment, resource);
  return parent ? [resource, parent] : [resource];
}
