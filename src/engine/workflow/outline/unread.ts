import { labelOf, type Summary } from '../../record/resource';
import type { Caller } from '../../resources/bus';
import type { Environment } from '../../resources/environment';
import { ifWritable, Refusal } from '../../system/errors';

/** What changes a resource's text, or its place in an outline. */
const WRITING = ['created', 'updated', 'saved', 'rewritten', 'deleted', 'restored'];

/** Notes that an agent knows the plan's outline as it now stands. */
export function noteRead(environment: Environment, plan: Summary, { actor, seat }: Caller): void {
  const last = String(environment.record.log.lastId());
  if (actor === 'agent')
    ifWritable(() => environment.marks('plan').set(plan.ref, markOf(seat), last));
}

/** Refuses an agent's outline that would overwrite what the user has written since it read the plan. */
export function refuseStale(
  environment: Environment,
  plan: Summary,
  overwritten: readonly Summary[],
  { actor, seat }: Caller,
): void {
  if (actor !== 'agent' || overwritten.length === 0) return;
  const read = Number(environment.marks('plan').get(plan.ref, markOf(seat)) ?? 0);
  const written = environment.record.log
    .since(read)
    .filter(
      (event) =>
        event.env === environment.name && event.actor === 'user' && WRITING.includes(event.action),
    );
  const lost = overwritten.filter(({ ref }) => written.some((event) => event.ref === ref));
  if (lost.length === 0) return;
  throw new Refusal(
    `Nothing was written. The user has changed ${lost.map(labelOf).join(', ')} since you read the plan.`,
    {
      hint: 'Edit it as it is now',
      command: `vis plan show ${environment.handle(plan)} --outline`,
    },
  );
}

function markOf(seat: string | null): string {
  return `read-by-${seat}`;
}
