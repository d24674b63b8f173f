import { parseField } from '../record/fields';
import type { Value } from '../record/resource';
import { Refusal, UsageError } from '../system/errors';
import { unknownName } from '../system/nearest';
import type { Caller, Order } from './bus';
import type { Environment } from './environment';
import { actionsOf, findAction, type Action } from './manifest';
import type { Field, ResourceType } from './type';

const text = (help: string): Field => ({ kind: 'text', help });

/** What `set` takes on every type. `to` addresses the event. */
const EVERY_TYPE: Readonly<Record<string, Field>> = {
  title: text('Its title'),
  abstract: text('One line on what it is'),
  outcome: text('How it ended'),
  refs: { kind: 'refs', help: 'Resources that it refers to' },
  to: text('The seat that is told'),
};

export function actionNamed(type: ResourceType, word: string): Action {
  const action = findAction(type, word);
  if (action) return action;
  const known = actionsOf(type).flatMap((each) => [each.word, each.name]);
  throw new UsageError(
    `${unknownName(`${type.name} action`, word, known)} See: vis ${type.name} --help`,
  );
}

/** The order with its action's shared name and its fields as values, if `caller` may give it. */
export function validated(environment: Environment, order: Order, caller: Caller): Order {
  const type = environment.type(order.type);
  const action = actionNamed(type, order.action);
  const usage = `vis ${type.name} ${action.word}${action.targeted ? ' N' : ''}`;
  if (action.by === 'user' && caller.actor === 'agent') {
    throw new Refusal(
      `Only the user may "${type.name} ${action.word}". Ask them: vis question ask "…"`,
    );
  }
  if (action.targeted && order.n === undefined)
    throw new UsageError(`Which ${type.name}? Use: ${usage}`);
  // Words that come on standard input serve wherever a text is needed, but for a plain title.
  const promoted =
    action.text?.required && !order.text && (action.name !== 'create' || type.spoken);
  const words = promoted ? { text: order.brief, brief: undefined } : order;
  if (action.text?.required && !words.text?.trim()) {
    throw new UsageError(
      `The ${action.text.means} is missing. Use: ${usage} "${action.text.means}"`,
    );
  }
  const set = Object.entries(order.set ?? {}).map(([given, value]) => {
    const name = given.toLowerCase();
    return [name, fieldValue(environment, type, name, value, caller)] as const;
  });
  return {
    ...order,
    action: action.name,
    text: words.text,
    brief: words.brief,
    set: Object.fromEntries(set),
  };
}

function fieldValue(
  environment: Environment,
  type: ResourceType,
  name: string,
  given: Value,
  caller: Caller,
): Value {
  const fields = { ...EVERY_TYPE, ...type.fields };
  const field = Object.hasOwn(fields, name) ? fields[name] : undefined;
  if (caller.actor === 'agent' && (field?.userOnly ?? name === 'status')) {
    throw new Refusal(`An agent may not set "${name}". See: vis ${type.name} --help`);
  }
  if (!field) throw new UsageError(unknownName(`${type.name} field`, name, Object.keys(fields)));
  if (given === null) return null;
  const value = parsed(name, field, given);
  if (!field.kind.startsWith('ref')) return value;
  const refOf = (reference: Value): string => {
    const target = environment.read(typedText(reference), field.of ?? type.name);
    if (field.of === undefined || target.type === field.of) return target.ref;
    throw new UsageError(`"${name}" takes a ${field.of}, and ${target.ref} is none.`);
  };
  return Array.isArray(value) ? [...new Set(value.map(refOf))] : value && refOf(value);
}

function parsed(name: string, field: Field, given: Value): Value {
  try {
    return parseField(name, field, Array.isArray(given) ? given.map(typedText) : typedText(given));
  } catch (error) {
    throw error instanceof Refusal ? new UsageError(`${name}: ${error.message}.`) : error;
  }
}

function typedText(value: Value): string {
  return typeof value === 'string' ? value : JSON.stringify(value);
}
