import { isOpen, type RecordEvent } from '../../record/resource';
import type { Environment } from '../../resources/environment';
import { AUTO } from '../../resources/settings/auto';
import type { ResourceType } from '../../resources/types/type';
import { isRecordAway } from '../../workflow/away';
import { DELIVERED_TO, isDecision } from '../../workflow/delivery-marks';
import { RunClaims } from '../../workflow/run-claims';
import { type Queue, queuedElsewhere, type QueuedEvent } from './queue';

/** Of the events that wake no agent, only this many of the oldest and of the newest are kept. */
const KEPT_AT_EACH_END = 250;

/** Whether an event happened on this machine, and not in a clone. `null` means not known yet. */
export type IsLocalEvent = (event: RecordEvent) => boolean | null;

/** The queue with the log's newest events added. `live` are the ids of the running seats. */
export function withNewEvents(
  environment: Environment,
  queue: Queue,
  live: readonly string[],
  isLocalEvent: IsLocalEvent,
): Queue {
  const log = environment.record.log.identity();
  const cursor = log === queue.log ? queue.cursor : 0;
  const known = log === queue.log ? cursor : queuedElsewhere(environment, log);
  const logged = environment.record.log.since(cursor);
  environment.record.catchUp();
  const areLocal = logged.map((event) => event.env === environment.name && isLocalEvent(event));
  if (areLocal.includes(null)) return queue;
  const fresh = logged
    .filter((_, at) => areLocal[at])
    .filter((event) => event.id > known || isUndelivered(environment, event))
    .flatMap((event) => recipientsOf(environment, event, live));
  const events = withoutObsolete(environment, [...queue.events, ...fresh]).filter(
    ({ personal, to }) => !personal || live.includes(to ?? ''),
  );
  const nonWaking = events.filter(({ wakes }) => !wakes);
  const missed = new Set(nonWaking.slice(KEPT_AT_EACH_END, -KEPT_AT_EACH_END));
  const [firstMissed] = missed;
  return {
    log,
    cursor: logged.at(-1)?.id ?? cursor,
    events: events.filter((queued) => !missed.has(queued)),
    batches: queue.batches,
    missedAfter: queue.missedAfter ?? (firstMissed ? firstMissed.event.id - 1 : null),
  };
}

/** Drops duplicates, and events about resources that were deleted or handled before delivery. */
export function withoutObsolete(
  environment: Environment,
  events: readonly QueuedEvent[],
): QueuedEvent[] {
  const withdrawn = new Set<string>();
  for (const { action, ref, type } of events.map(({ event }) => event)) {
    if (action !== 'created') continue;
    const resource = environment.resolve(ref);
    const gone = resource
      ? resource.deleted !== null
      : !environment.mayExist(ref, type) && !isRecordAway(environment);
    const handled = resource && environment.findType(type)?.inbox && !isOpen(resource);
    if (gone || handled) withdrawn.add(ref);
  }
  const kept = events.filter(({ event }) => !withdrawn.has(event.ref));
  return [...new Map(kept.map((queued) => [subjectOf(queued), queued])).values()];
}

/** Whether the event is a message or comment from the user. */
export function isUserMessage(environment: Environment, event: RecordEvent): boolean {
  return event.actor === 'user' && !!environment.findType(event.type)?.inbox;
}

/** Whether the user deleted a message or comment, or turned auto off. That starts no work. */
export function isRetraction(environment: Environment, event: RecordEvent): boolean {
  if (event.type === AUTO) return event.action === 'disabled';
  return isUserMessage(environment, event) && ['deleted', 'removed'].includes(event.action);
}

/** Whether an event is shown to the user: their own are, and those of a type that notifies them. */
export function isShownToUser(environment: Environment, { actor, type }: RecordEvent): boolean {
  return actor === 'user' || (environment.findType(type)?.notify.includes('user') ?? true);
}

/** Returns the queue entries for an event: which seats get it, and whether it wakes them. */
function recipientsOf(
  environment: Environment,
  event: RecordEvent,
  live: readonly string[],
): QueuedEvent[] {
  const type = environment.findType(event.type);
  if (!type?.notify.includes('agent') || event.data.quiet) return [];
  const wakes = needsTurn(type, event) && !event.data.rides;
  if (type.travels === 'all') {
    // A seat that starts later has it in its briefing.
    return live
      .filter((id) => id !== event.seat)
      .map((to) => ({ event, to, wakes, personal: true }));
  }
  if (event.actor === 'user') return [{ event, to: event.to, wakes, personal: false }];
  const forAnother = event.to !== null && event.to !== event.seat;
  return forAnother && !isBetweenRivals(environment, event)
    ? [{ event, to: event.to, wakes, personal: true }]
    : [];
}

/** Agents that try one to-do at once hear nothing of each other's progress on it. */
function isBetweenRivals(environment: Environment, { type, ref, seat }: RecordEvent): boolean {
  return type === 'todo' && new RunClaims(environment).isRival({ ref }, seat);
}

/** Messages, comments, answers, verdicts and nudges start a turn. Other events wait for one. */
function needsTurn(type: ResourceType, event: RecordEvent): boolean {
  if (type.travels === 'ride') return false;
  if (event.actor === 'system') return type.spoken;
  const says = ['created', 'updated', 'reopened', 'restored'].includes(event.action);
  return (event.actor === 'user' && type.inbox && says) || isDecision(type, event);
}

/** Whether this is a message or comment that no agent has received. */
function isUndelivered(environment: Environment, { type, ref, action }: RecordEvent): boolean {
  if (action !== 'created' || !environment.findType(type)?.inbox) return false;
  return environment.marks(type).get(ref, DELIVERED_TO) === undefined;
}

function subjectOf({ event: { id, at, action, ref, data }, to }: QueuedEvent): string {
  if (typeof data.subject === 'string') return `${to} ${data.subject}`;
  return ['saved', 'updated'].includes(action)
    ? `${to} ${action} ${ref} ${JSON.stringify(data.changed)}`
    : `${to} ${id} ${at}`;
}
