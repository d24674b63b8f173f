import { labelOf, type Resource } from '../record/resource';
import { ASK_THE_USER, Refusal, see, UsageError } from '../system/errors';
import { nearest, unknownName } from '../system/nearest';
import type { Caller, InternalRequest } from './bus';
import type { Environment } from './environment';
import { fieldValue, joinedFields } from './types/field-values';
import { actionsOf, findAction, whyNot, type Action } from './types/manifest';
import { synonymOf } from './types/synonyms';
import type { ResourceType } from './types/type';
import { versionOf } from './version';

export function actionNamed(type: ResourceType, word: string): Action {
  const action = findAction(type, word);
  if (action) return action;
  const known = actionsOf(type).flatMap((each) => [each.word, each.name]);
  const meant = findAction(type, synonymOf(word, known) ?? nearest(word, known) ?? '')?.word;
  throw new UsageError(
    unknownName(`${type.name} action`, word, [], meant),
    see(`vis ${type.name} --help`),
  );
}

/**
 * The request with its action's shared name and its fields as values, if `caller` may give it. Each
 * of its parts is used or refused by name, and only `create` and `update` keep a `brief`.
 */
export function validated(
  environment: Environment,
  request: InternalRequest,
  caller: Caller,
): InternalRequest {
  const type = environment.type(request.type);
  const action = actionNamed(type, request.action);
  const usage = `vis ${type.name} ${action.word}${action.targeted ? ' N' : ''}`;
  if (action.by === 'user' && caller.actor === 'agent') {
    throw new Refusal(`Only the user may "${type.name} ${action.word}".`, ASK_THE_USER);
  }
  if (action.targeted && request.n === undefined)
    throw new UsageError(`Which ${type.name}? Use: ${usage}`);
  const fields = Object.entries(joinedFields(type, Object.entries(request.set ?? {})));
  const set = Object.fromEntries(
    fields.map((field) => [field[0], fieldValue(environment, type, field, caller)]),
  );
  const { text, brief } = wordsFor(type, action, request);
  if (action.text?.required && !text?.trim()) {
    throw new UsageError(
      `The ${action.text.means} is missing. Use: ${usage} "${action.text.means}"`,
    );
  }
  const filled = fieldFilledBy(type, action);
  if (text && filled !== undefined && filled in set && set[filled] !== text)
    throw new UsageError(`"${filled}" is given twice: as the text, and as a field.`);
  if (!action.targeted && request.n !== undefined)
    throw new UsageError(`"${action.word}" takes no n: Vis gives the number.`);
  if (action.name === 'force-delete' && fields.length > 0)
    throw new UsageError('"force-delete" sets no field.');
  return { ...request, action: action.name, text, brief, set };
}

/** Refuses a validated request that does not fit its resource as that now stands. */
export function checkTarget(
  environment: Environment,
  { action, text, brief, set, seen }: InternalRequest,
  resource: Resource,
  caller: Caller,
): void {
  const type = environment.type(resource.type);
  const cannot = (why: string, word: string): Refusal =>
    new Refusal(
      `"${actionNamed(type, action).word}" does not apply to ${labelOf(resource)}: ${why}.`,
      see(`vis ${type.name} ${word} ${environment.handle(resource)}`),
    );
  const state = whyNot(type, action, resource);
  if (state !== null)
    throw cannot(`it is ${state}`, { deleted: 'restore', closed: 'reopen' }[state] ?? 'show');
  const isCurrent = (version: string): boolean =>
    type.words[action]?.recordsApproval
      ? version === environment.version(resource)
      : version.split('.')[0] === versionOf(type, resource);
  if (seen !== undefined && !isCurrent(seen)) {
    throw new Refusal(
      `Nothing was done, as ${labelOf(resource)} has changed since you saw it. Read it again first.`,
    );
  }
  const rewords = (action === 'update' && (text ?? brief) !== undefined) || set?.title;
  const isUsers = type.inbox && resource.data.author === 'user';
  if (rewords && isUsers && caller.actor === 'agent')
    throw cannot("these are the user's own words", 'show');
}

/** Where an action writes no brief, one that comes with it is more of its text. */
function wordsFor(
  type: ResourceType,
  { name, word, text: takes }: Action,
  { text, brief }: InternalRequest,
): Pick<InternalRequest, 'text' | 'brief'> {
  if (name === 'update') return { text, brief };
  const isSaid =
    name === 'create' ? type.spoken : name === 'comment' || type.words[name]?.text === 'comment';
  if (isSaid && !text) return { text: brief };
  if (isSaid || name === 'create') return { text, brief };
  const isProse = name === 'complete' || type.words[name]?.text !== undefined;
  if (brief?.trim() && !isProse) {
    const how = `To change the brief: vis ${type.name} update N --brief "…"`;
    throw new UsageError(`"${word}" takes no brief. ${how}`);
  }
  if (text?.trim() && !takes) {
    const how = `To say something: vis ${type.name} ${type.names.comment ?? 'comment'} N "…"`;
    throw new UsageError(`"${word}" takes no text. ${how}`);
  }
  return { text: [text, brief?.trimEnd()].filter(Boolean).join('\n\n') || undefined };
}

function fieldFilledBy(type: ResourceType, { name }: Action): string | undefined {
  if (name === 'create' || name === 'update') return 'title';
  const into = type.words[name]?.text;
  return name === 'complete' ? 'outcome' : typeof into === 'object' ? into.field : undefined;
}
