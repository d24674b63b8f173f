import { isOpen, type RecordEvent } from '../record/resource';
import type { Environment } from '../resources/environment';
import type { Seat } from './seat-file';

/** An event on its way to one agent. */
export interface Letter {
  readonly event: RecordEvent;
  /** The seat that it is for, or `null` for whichever takes it first. */
  readonly to: string | null;
  /** Otherwise it rides along with the next delivery or prompt. */
  readonly wakes: boolean;
  /** It means nothing to any other seat, so it ends with its own. */
  readonly personal: boolean;
}

/** Who is told of an event, and how. */
export function lettersFor(
  environment: Environment,
  event: RecordEvent,
  live: readonly Seat[],
): Letter[] {
  const type = environment.findType(event.type);
  if (!type?.notify.includes('agent') || event.data.quiet) return [];
  const urgent = event.actor === 'user' || (event.actor === 'system' && type.spoken);
  const wakes = urgent && type.travels !== 'ride' && !event.data.rides;
  if (type.travels === 'all') {
    // A seat that started later has it in its briefing.
    return live
      .filter(({ id, started }) => id !== event.seat && started <= Date.parse(event.at))
      .map(({ id }) => ({ event, to: id, wakes, personal: true }));
  }
  if (event.actor === 'user') return [{ event, to: event.to, wakes, personal: false }];
  const forAnother = event.to !== null && event.to !== event.seat;
  return forAnother ? [{ event, to: event.to, wakes, personal: true }] : [];
}

/** Without what was deleted or dealt with before any agent heard of it, or has been said again. */
export function stillWorthSending(environment: Environment, letters: readonly Letter[]): Letter[] {
  const withdrawn = new Set<string>();
  const latest = new Map<string, Letter>();
  for (const letter of letters) {
    const { action, ref, type } = letter.event;
    if (action !== 'created') continue;
    const resource = environment.resolve(ref);
    const gone = resource ? resource.deleted !== null : !environment.mayExist(ref, type);
    const handled = resource && environment.findType(type)?.inbox && !isOpen(resource);
    if (gone || handled) withdrawn.add(ref);
  }
  for (const letter of letters.filter(({ event }) => !withdrawn.has(event.ref))) {
    latest.set(subjectOf(letter), letter);
  }
  return [...latest.values()];
}

function subjectOf({ event: { id, at, action, ref, data }, to }: Letter): string {
  if (typeof data.subject === 'string') return `${to} ${data.subject}`;
  return ['saved', 'updated'].includes(action) ? `${to} ${action} ${ref}` : `${to} ${id} ${at}`;
}
