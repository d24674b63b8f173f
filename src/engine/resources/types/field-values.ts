import { isList, parseField } from '../../record/fields';
import type { Value } from '../../record/resource';
import { Refusal, see, UsageError } from '../../system/errors';
import { unknownName } from '../../system/nearest';
import type { Caller } from '../bus';
import type { Environment } from '../environment';
import { synonymOf } from './synonyms';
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

/** What other trackers call a brief. */
export const BRIEF_NAMES = ['description', 'body', 'content', 'details'];

export function fieldNamed(type: ResourceType, name: string): Field | undefined {
  return [type.fields, EVERY_TYPE].find((fields) => Object.hasOwn(fields, name))?.[name];
}

/** Fields by their own names. A list that is given twice has both parts; any other is refused. */
export function joinedFields(
  type: ResourceType,
  given: readonly (readonly [string, Value])[],
): Record<string, Value> {
  const set = new Map<string, Value>();
  for (const [typed, value] of given) {
    const name = typed.toLowerCase();
    const [field, earlier] = [fieldNamed(type, name), set.get(name)];
    if (earlier === undefined || earlier === value) set.set(name, value);
    else if (field && isList(field)) set.set(name, [earlier, value].flatMap(itemsOf));
    else throw new UsageError(`"${name}" is given twice, and takes one value.`);
  }
  return Object.fromEntries(set);
}

/** A field's value as it is stored, with references resolved, if `caller` may set it. */
export function fieldValue(
  environment: Environment,
  type: ResourceType,
  [name, given]: [string, Value],
  caller: Caller,
): Value {
  const field = fieldNamed(type, name);
  const isAnswer = name === 'outcome' && type.userOnly.includes('complete');
  if (caller.actor === 'agent' && (isAnswer || (field?.userOnly ?? name === 'status'))) {
    throw new Refusal(`An agent may not set "${name}".`, see(`vis ${type.name} --help`));
  }
  if (!field) throw new UsageError(unknownField(type, name));
  const value = given === null ? null : parsed(name, field, given);
  if (name === 'title' && (typeof value !== 'string' || value.trim() === ''))
    throw new UsageError('A title cannot be blank.');
  if (!field.kind.startsWith('ref')) return value;
  const refOf = (reference: Value): string => {
    const target = environment.read(typedText(reference), field.of ?? type.name);
    if (field.of === undefined || target.type === field.of) return target.ref;
    throw new UsageError(`"${name}" takes a ${field.of}, and ${target.ref} is none.`);
  };
  return Array.isArray(value) ? [...new Set(value.map(refOf))] : value && refOf(value);
}

function unknownField(type: ResourceType, name: string): string {
  const kind = `${type.name} field`;
  if (['brief', ...BRIEF_NAMES].includes(name))
    return `Unknown ${kind} "${name}". The body is given as --brief.`;
  const known = Object.keys({ ...EVERY_TYPE, ...type.fields });
  return unknownName(kind, name, known, synonymOf(name, known));
}

function parsed(name: string, field: Field, given: Value): Value {
  const items = isList(field) ? itemsOf(given) : [given].flat();
  if (items.some((item) => typeof item === 'object') || (!isList(field) && items.length > 1)) {
    throw new UsageError(`"${name}" takes ${isList(field) ? 'a list of texts' : 'one value'}.`);
  }
  const typed = items.map(typedText);
  const [first = ''] = typed;
  if (field.reason && /^(false|no)$/i.test(first)) return null;
  try {
    return parseField(name, field, isList(field) ? typed : first);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const meant = synonymOf(first, field.choices ?? []);
    throw new UsageError(`${name}: ${error.message}.${meant ? ` Did you mean "${meant}"?` : ''}`);
  }
}

/** A list comes as one, as text with commas, or as the text of a JSON array. */
function itemsOf(given: Value): Value[] {
  if (typeof given !== 'string') return given === null ? [] : [given].flat();
  return jsonIn(given, '[') ?? given.split(',').map((item) => item.trim());
}

/** Models and clients often send a list or an object as its JSON text. */
export function jsonIn(given: string, opening: '['): Value[] | undefined;
export function jsonIn(given: string, opening: '{'): Record<string, Value> | undefined;
export function jsonIn(given: string, opening: string): Value | undefined {
  try {
    return given.trimStart().startsWith(opening) ? (JSON.parse(given) as Value) : undefined;
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

function typedText(value: Value): string {
  return typeof value === 'string' ? value : JSON.stringify(value);
}
