import { COMMON } from '../../record/markdown/decode';
import { COMMAND_WORDS } from './reserved-names';
import { SHARED_ACTIONS } from './actions';
import * as setting from '../settings/setting-values';
import { defineType, type Field, type ResourceType } from './type';
import { BUILT_IN_TYPES } from './built-in-types';

export const KINDS = [
  'text',
  'number',
  'time',
  'choice',
  'ref',
  'texts',
  'numbers',
  'refs',
] as const;

/** Reads one key. A bad one is reported and gives nothing, so that the rest still applies. */
export type SettingReader = <T>(keys: string[], read: () => T) => T[];

export const READERS: {
  [K in keyof ResourceType]?: (
    what: string,
    value: unknown,
    part: SettingReader,
  ) => ResourceType[K];
} = {
  title: setting.words,
  plural: setting.words,
  abstract: setting.words,
  help: setting.words,
  icon: (_, value) => setting.identifier('an icon', value),
  view: (_, value) => setting.choice('view', value, ['small', 'wide', 'document'] as const),
  nav: setting.flag,
  spoken: setting.flag,
  notify: (what, value) =>
    setting.list(what, value, (actor) =>
      setting.choice('actor', actor, ['user', 'agent'] as const),
    ),
  names: namesOf,
  fields: (what, value, part) => eachKey(what, value, part, fieldOf),
};

/** A type from the `types` of `settings.json`. */
export function customType(name: string, value: unknown, part: SettingReader): ResourceType {
  setting.identifier("a type's name", name);
  if ([...COMMAND_WORDS, ...BUILT_IN_TYPES.map((type) => type.name)].includes(name)) {
    throw new setting.SettingError(
      `"${name}" is a word of the vis command, and cannot name a type.`,
    );
  }
  const keys = Object.keys(READERS) as (keyof ResourceType)[];
  const given = eachKey(`the type ${name}`, value, part, (typed, each, inner) => {
    const key = setting.choice(`key of the type ${name}`, typed, keys);
    return READERS[key]?.(`${name}.${key}`, each, inner);
  });
  return defineType({ ...given, name });
}

function eachKey<T>(
  what: string,
  value: unknown,
  part: SettingReader,
  read: (key: string, value: unknown, part: SettingReader) => T,
): Record<string, T> {
  const pairs = setting.entries(what, value).flatMap(([key, each]) => {
    const inner: SettingReader = (keys, below) => part([key, ...keys], below);
    return part([key], () => [key, read(key, each, inner)] as const);
  });
  return Object.fromEntries(pairs);
}

function namesOf(what: string, value: unknown, part: SettingReader): ResourceType['names'] {
  const taken: string[] = [...SHARED_ACTIONS];
  return eachKey(what, value, part, (action, given) => {
    setting.choice('action', action, SHARED_ACTIONS);
    const word = setting.identifier('a word', given);
    if (word !== action && taken.includes(word)) {
      throw new setting.SettingError(`In ${what}, "${word}" already means another action.`);
    }
    taken.push(word);
    return word;
  });
}

function fieldOf(name: string, value: unknown, part: SettingReader): Field {
  setting.identifier("a field's name", name);
  if (['n', 'type', 'data', 'to', ...Object.keys(COMMON)].includes(name)) {
    throw new setting.SettingError(`Every type has "${name}" already.`);
  }
  const given = eachKey(`the field ${name}`, value, part, (key, each) => {
    setting.choice(`key of the field ${name}`, key, ['kind', 'help', 'choices', 'default', 'of']);
    return each;
  });
  const read = <T>(key: string, reader: (each: unknown) => T): T | undefined =>
    key in given ? part([key], () => reader(given[key]))[0] : undefined;
  const choices =
    read('choices', (list) => setting.list(name, list, (each) => setting.words(name, each))) ?? [];
  const kind = read('kind', (each) => {
    if (each !== 'choice' || choices.length > 0) return setting.choice('kind', each, KINDS);
    throw new setting.SettingError(`The field ${name} needs "choices".`);
  });
  const preset = read('default', (each) => setting.choice('choice', each, choices));
  const of = read('of', (each) => setting.identifier("a type's name", each));
  return {
    kind: kind ?? (choices.length > 0 ? 'choice' : 'text'),
    help: read('help', (each) => setting.words(name, each)) ?? '',
    ...(choices.length > 0 && { choices }),
    ...(preset !== undefined && { default: preset }),
    ...(of !== undefined && { of }),
  };
}
