import { isWakeLine, WAKE_PREFIX } from '../../agents/agent';
import type { RecordEvent } from '../../record/resource';
import { verbOf } from '../queue/describe-change';

const NUMBERS_SHOWN = 5;

/** Returns a line like `[vis] 2 new messages 5, 6; plan 2 approved`. It has no user-written text. */
export function wakeLine(events: readonly RecordEvent[]): string {
  const groups = new Map<string, RecordEvent[]>();
  for (const event of events) {
    const key = `${event.type} ${event.action}`;
    groups.set(key, [...(groups.get(key) ?? []), event]);
  }
  const line = WAKE_PREFIX + [...groups.values()].map(phrase).join('; ');
  return isWakeLine(line) ? line : `${WAKE_PREFIX}${events.length} new events`;
}

function phrase(events: RecordEvent[]): string {
  const last = events.at(-1);
  if (!last) return '';
  const { type, action, data } = last;
  if (typeof data.line === 'string') return data.line;
  const numbers = [...new Set(events.flatMap(({ n }) => n ?? []))];
  const noun = numbers.length > 1 ? `${type}s` : type;
  const named = numbers.length > NUMBERS_SHOWN ? noun : `${noun} ${numbers.join(', ')}`.trim();
  if (action === 'created') return `${numbers.length > 1 ? `${numbers.length} ` : ''}new ${named}`;
  return `${numbers.length > NUMBERS_SHOWN ? `${numbers.length} ` : ''}${named} ${verbOf(last)}`;
}
