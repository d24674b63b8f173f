import { type RecordEvent, type Resource, textField } from '../../record/resource';
import { linesNow } from '../../resources/comments/location';
import { parentOf, threadOf, wordsOf } from '../../resources/comments/threads';
import type { Environment } from '../../resources/environment';
import { clipBytes, oneLine, printable } from '../../system/text';
import { noticeOf, verbOf, WHO } from './describe-change';

/** Leaves room for the `REPEATED` prefix. */
const MAX_BATCH_BYTES = 7900;
/** A text that no batch could hold is cut to this, which leaves room for a short one after it. */
const CUT_BYTES = 6000;
const QUOTE_BYTES = 1000;
const REPEATED = 'This batch may have reached you before. If so, do not act on it twice.\n';

/** Marks a batch that is sent again after its turn failed. */
export function repeated(text: string): string {
  return REPEATED + text;
}

/**
 * Renders as many of `events` as fit, and at least one. Returns the text and their count.
 * `missedAfter` is the id after which the queue dropped some.
 */
export function renderBatch(
  environment: Environment,
  id: string,
  events: readonly RecordEvent[],
  missedAfter: number | null = null,
): { text: string; count: number } {
  let text = `From Vis, batch ${id}.`;
  if (missedAfter !== null) {
    text += `\n\nMore has changed than you are told here. See \`vis events --since ${missedAfter}\`.`;
  }
  const most = MAX_BATCH_BYTES - Buffer.byteLength(text);
  let count = 0;
  for (const event of events) {
    let part = `\n\n${printable(describe(environment, event))}`;
    if (Buffer.byteLength(part) > most) {
      const whole = `vis ${event.type} show ${environment.handle(event)}`;
      part = `${clipBytes(part, CUT_BYTES)}\n[Cut here. Read it whole: \`${whole}\`]`;
    }
    if (Buffer.byteLength(text + part) > MAX_BATCH_BYTES) break;
    text += part;
    count++;
  }
  return { text, count };
}

function describe(environment: Environment, event: RecordEvent): string {
  const resource = environment.resolve(event.ref) && environment.read(event.ref);
  const label = `${event.type} ${resource ? environment.handle(resource) : event.n}`;
  const who = WHO[event.actor];
  if (!resource) return `${who} ${verbOf(event)} ${label}.`;
  const type = environment.type(event.type);
  if (type.inbox && resource.deleted !== null) return `${who} took back ${label}.`;
  if (type.spoken && event.actor === 'system') return wordsOf(resource);
  if (type.spoken && resource.deleted === null && resource.completed === null) {
    const wrote = event.action === 'created' ? 'wrote' : event.action;
    const said = `${who} ${wrote} ${label}${describeTarget(environment, resource)}:\n${wordsOf(resource)}`;
    const n = environment.handle(threadOf(environment, resource));
    if (type.name === 'message')
      return `${said}\n(Answer with \`vis message reply ${n} "…"\`, or, if it started this turn, with your final message.)`;
    return type.inbox ? `${said}\n(Answer with \`vis ${type.name} reply ${n} "…"\`.)` : said;
  }
  return noticeOf(environment, event, resource);
}

/** Describes what a comment or reaction is on: a resource, or lines of a file. */
function describeTarget(environment: Environment, resource: Resource): string {
  const thread = threadOf(environment, resource);
  const parent = parentOf(environment, thread);
  const [file, then, quote] = ['file', 'lines', 'quote'].map((name) => textField(thread, name));
  const lines = linesNow(environment, thread) ?? (then && quote ? `${then} (changed since)` : then);
  const named = (of: typeof thread): string =>
    `${of.type} ${environment.handle(of)} ("${oneLine(of.title, 80)}")`;
  return [
    thread.ref === resource.ref ? '' : `, in reply to ${named(thread)}`,
    parent ? `, on ${named(parent)}` : '',
    file ? `, in ${file}${lines ? `, lines ${lines}` : ''}` : '',
    quote
      ? `, which read\n${clipBytes(quote, QUOTE_BYTES).replace(/^/gm, '> ')}\nTheir comment`
      : '',
  ].join('');
}
