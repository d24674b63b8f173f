import { textField, type RecordEvent, type Resource } from '../record/resource';
import type { Environment } from '../resources/environment';
import { linesNow } from '../resources/place';
import { parentOf, threadOf, wordsOf } from '../resources/threads';
import { clipBytes, oneLine, printable } from '../system/text';

export const MAX_BATCH_BYTES = 8000;
const POINTER_BYTES = 400;
const QUOTE_BYTES = 1000;
/** Less of a long text than this is not worth showing. */
const LEAST_PART_BYTES = 300;

const WHO = { user: 'The user', agent: 'Another agent', system: 'Vis' };

/** What an agent is told of `events`: their full text while it fits, then where to find the rest. */
export function renderBatch(
  environment: Environment,
  id: string,
  events: readonly RecordEvent[],
): string {
  let text = `From Vis, batch ${id}. If you have seen this batch already, do not act on it twice.`;
  for (const [at, event] of events.entries()) {
    const part = `\n\n${printable(describe(environment, event))}`;
    const room = MAX_BATCH_BYTES - POINTER_BYTES - Buffer.byteLength(text);
    if (Buffer.byteLength(part) <= room) {
      text += part;
      continue;
    }
    const shown = room >= LEAST_PART_BYTES;
    const whole = `vis ${event.type} show ${environment.handle(event)}`;
    if (shown) text += `${clipBytes(part, room)}\n[Cut here. Read it whole: \`${whole}\`]`;
    const rest = events.slice(shown ? at + 1 : at);
    if (!rest[0]) return text;
    const since = rest.reduce((least, { id }) => Math.min(least, id), Infinity) - 1;
    return `${text}\n\nThere is more than fits here. See \`vis inbox\` and \`vis events --since ${since}\`.`;
  }
  return text;
}

function describe(environment: Environment, event: RecordEvent): string {
  const resource = environment.resolve(event.ref) && environment.read(event.ref);
  const label = `${event.type} ${resource ? environment.handle(resource) : event.n}`;
  const who = WHO[event.actor];
  if (!resource) return `${who} ${event.action} ${label}.`;
  const type = environment.type(event.type);
  if (type.spoken && event.actor === 'system') return wordsOf(resource);
  if (type.spoken && resource.deleted === null && resource.completed === null) {
    const wrote = event.action === 'created' ? 'wrote' : event.action;
    const said = `${who} ${wrote} ${label}${placeOf(environment, resource)}:\n${wordsOf(resource)}`;
    const n = environment.handle(threadOf(environment, resource));
    return type.inbox ? `${said}\n(Answer with \`vis ${type.name} reply ${n} "…"\`.)` : said;
  }
  const { comment } = event.data;
  const note = typeof comment === 'string' ? environment.resolve(comment) : undefined;
  const action = event.action === 'completed' ? closing(type.names.complete) : event.action;
  return [
    `${who} ${action} ${label}: ${oneLine(resource.title, 200)}`,
    ...(event.action === 'completed' && resource.outcome ? [`Outcome: ${resource.outcome}`] : []),
    ...(note ? [`With the words:\n${wordsOf(environment.read(note.ref))}`] : []),
  ].join('\n');
}

function closing(word: string | undefined): string {
  return word === undefined ? 'completed' : `closed ("${word}")`;
}

/** What a comment or a reaction is on: the resource, or the file with its lines and their text. */
function placeOf(environment: Environment, resource: Resource): string {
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
    quote ? `, which read\n${clipBytes(quote, QUOTE_BYTES).replace(/^/gm, '> ')}\nTheir words` : '',
  ].join('');
}
