import { labelOf, type Summary } from '../../record/resource';
import type { Caller } from '../../resources/bus';
import type { Environment } from '../../resources/environment';
import { ifWritable, Refusal } from '../../system/errors';
import { planOf } from '../phases';

/** What changes a resource's text, or its place in an outline. */
const WRITING = ['created', 'updated', 'saved', 'rewritten', 'deleted', 'restored'];

/** The mark that says which version of a proposal the user read in a terminal, and after which event. */
const READ = 'read-as';

export function noteShown(environment: Environment, plan: Summary): void {
  if (plan.data.status !== 'proposed') return;
  const mark = `${environment.version(plan)} ${environment.record.log.lastId()}`;
  ifWritable(() => environment.marks('plan').set(plan.ref, READ, mark));
}

/** What the user approves is what they read: refuses a proposal that an agent has changed since. */
export function refuseUnread(environment: Environment, n: number | string): void {
  const plan = environment.read(n, 'plan');
  const [version, id] = environment.marks('plan').get(plan.ref, READ)?.split(' ') ?? [];
  if (!version || version === environment.version(plan)) return;
  const since = environment.record.log.since(Number(id)).filter(({ env, ref }) => {
    const subject = env === environment.name && environment.resolve(ref);
    return (
      subject &&
      (subject.type === 'todo' ? planOf(environment, subject) : subject)?.ref === plan.ref
    );
  });
  const isJudged = since.some(({ action }) => action === 'approved' || action === 'rejected');
  if (isJudged || !since.some(({ actor }) => actor === 'agent')) return;
  throw new Refusal(
    `${labelOf(plan)} has changed since you read it, and is not approved. Read it again: vis plan show ${environment.handle(plan)}`,
  );
}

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
