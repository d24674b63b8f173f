import type { ResourceEdit } from '../record/markdown/encode';
import type { Resource, Value } from '../record/resource';
import { now } from '../record/times';
import { Refusal, UsageError } from '../system/errors';
import type { InternalRequest } from './bus';
import type { Environment } from './environment';
import { titleAndBody, wordsOf } from './comments/threads';
import type { SharedAction } from './types/actions';
import type { ResourceType, TypeAction } from './types/type';

/** What an action does to its resource's file, and what the event is called. */
export interface Effect {
  readonly edit: ResourceEdit;
  readonly event: string;
}

const MAX_TITLE_LENGTH = 1000;

/** The title and body of a new or reworded resource. */
export function wording(
  type: ResourceType,
  { text, brief }: InternalRequest,
): { title?: string; body?: string } {
  if (text === undefined) return {};
  if (text.trim() === '') throw new UsageError('A title cannot be blank.');
  if (type.spoken) {
    const cut = titleAndBody(text);
    return { title: cut.title, body: [cut.body, brief].filter(Boolean).join('\n\n') };
  }
  if (text.length <= MAX_TITLE_LENGTH) return { title: text };
  throw new Refusal(
    `A title holds at most ${MAX_TITLE_LENGTH} characters. Put the rest in its text.`,
    { hint: 'Give the text with', command: '--brief' },
  );
}

/** The request's fields that belong in the file. */
export function storedFields(type: ResourceType, request: InternalRequest): Record<string, Value> {
  const { to, ...fields } = request.set ?? {};
  return to !== undefined && 'to' in type.fields ? { ...fields, to } : fields;
}

export function effectOf(
  environment: Environment,
  request: InternalRequest,
  resource: Resource,
): Effect {
  const type = environment.type(request.type);
  const word = type.words[request.action];
  const { edit, event } = word
    ? wordEffect(word, request, resource)
    : sharedEffect(environment, request, resource);
  const set = {
    ...type.sets[request.action as SharedAction],
    ...edit.set,
    ...storedFields(type, request),
  };
  const { brief, body = edit.body } =
    request.action === 'update' ? request : ({} as Partial<InternalRequest>);
  return { edit: { brief, ...edit, body, set }, event: request.event ?? event };
}

/** The names of what differs: `title`, `body`, or a field. */
export function changedIn(before: Resource, after: Resource): string[] {
  const flat = (resource: Resource): Record<string, unknown> => {
    const { title, body, abstract, outcome, refs, data } = resource;
    return { ...data, title, body, abstract, outcome, refs };
  };
  const [was, is] = [flat(before), flat(after)];
  return Object.keys(is).filter((name) => JSON.stringify(was[name]) !== JSON.stringify(is[name]));
}

function wordEffect(word: TypeAction, { text = '' }: InternalRequest, resource: Resource): Effect {
  const set = {
    ...word.set,
    ...(typeof word.text === 'object' && { [word.text.field]: text }),
    ...(word.completes && resource.completed === null && { completed: now() }),
  };
  const entry = text.trimEnd().replace(/\n(?=.)/g, '\n  ');
  const append = word.text === 'body' ? `- ${now()} ${entry}` : undefined;
  return { edit: { set, append }, event: word.event };
}

function sharedEffect(
  environment: Environment,
  request: InternalRequest,
  resource: Resource,
): Effect {
  const setting = (event: string, set: Record<string, Value>): Effect => ({ edit: { set }, event });
  const { text = '' } = request;
  switch (request.action) {
    case 'complete':
      return setting('completed', { completed: now(), ...(text && { outcome: text }) });
    case 'reopen':
      return setting('reopened', { completed: null, outcome: null });
    case 'delete':
      return setting('deleted', { deleted: now() });
    case 'restore':
      return setting('restored', { deleted: null });
    case 'reference': {
      const { ref } = environment.read(text, request.type);
      return setting('referenced', { refs: [...refsBut(environment, resource, ref), ref] });
    }
    case 'unreference': {
      const ref = environment.resolve(text, request.type)?.ref ?? text;
      const refs = refsBut(environment, resource, ref);
      if (refs.length === resource.refs.length)
        throw new Refusal(`${resource.ref} has no reference to ${text}.`);
      return setting('unreferenced', { refs });
    }
    default:
      return {
        edit: rewording(environment.type(request.type), request, resource),
        event: 'updated',
      };
  }
}

/** A body stays, unless it is the old text in full. A message or a comment is one text. */
function rewording(type: ResourceType, request: InternalRequest, resource: Resource): ResourceEdit {
  const stays = !type.inbox && wordsOf(resource) !== resource.body;
  const brief = request.brief ?? (stays ? resource.body : undefined);
  const { title, body } = wording(type, { ...request, brief });
  if (title === undefined) return {};
  return { set: { title }, body: stays && title === request.text ? undefined : body };
}

function refsBut(environment: Environment, resource: Resource, ref: string): string[] {
  return resource.refs.filter(
    (each) => (environment.resolve(each, resource.type)?.ref ?? each) !== ref,
  );
}
