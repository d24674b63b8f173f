import { COMMON } from '../record/decode';
import { COMMAND_WORDS } from './command-words';
import { SHARED_ACTIONS } from './manifest';
import * as setting from './setting-values';
import { defineType, type Field, type ResourceType } from './type';
import { BUILT_IN_TYPES } from './types';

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

export const READERS: {
  [K in keyof ResourceType]?: (what: string, value: unknown) => ResourceType[K];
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
  fields: (what, value) => Object.fromEntries(setting.entries(what, value).map(fieldOf)),
};

/** A type from the `types` of `settings.json`. */
export function customType(name: string, value: unknown): ResourceType {
  setting.identifier("a type's name", name);
  if ([...COMMAND_WORDS, ...BUILT_IN_TYPES.map((type) => type.name)].includes(name)) {
    throw new setting.SettingError(
      `"${name}" is a word of the vis command, and cannot name a type.`,
    );
  }
  const keys = Object.keys(READERS) as (keyof ResourceType)[];
  const given = setting.withKeys(`the type ${name}`, value, keys);
  const read = keys
    .filter((key) => key in given)
    .map((key) => [key, READERS[key]?.(`${name}.${key}`, given[key])]);
  return defineType({ ...(Object.fromEntries(read) as Partial<ResourceType>), name });
}

function namesOf(what: string, value: unknown): ResourceType['names'] {
  const taken: string[] = [...SHARED_ACTIONS];
  const names = setting.entries(what, value).map(([action, given]) => {
    const word = setting.identifier('a word', given);
    if (word !== action && taken.includes(word)) {
      throw new setting.SettingError(`In ${what}, "${word}" already means another action.`);
    }
    taken.push(word);
    return [setting.choice('action', action, SHARED_ACTIONS), word] as const;
  });
  return Object.fromEntries(names);
}

function fieldOf([name, value]: [string, unknown]): [string, Field] {
  setting.identifier("a field's name", name);
  if (['n', 'type', 'data', 'to', ...Object.keys(COMMON)].includes(name)) {
    throw new setting.SettingError(`Every type has "${name}" already.`);
  }
  const given = setting.withKeys(`the field ${name}`, value, [
    'kind',
    'help',
    'choices',
    'default',
    'of',
  ]);
  const choices = setting.list(name, given.choices ?? [], (each) => setting.words(name, each));
  const field: Field = {
    kind: setting.choice('kind', given.kind ?? (choices.length > 0 ? 'choice' : 'text'), KINDS),
    help: setting.words(name, given.help ?? ''),
    ...(choices.length > 0 && { choices }),
    ...('default' in given && { default: setting.choice('choice', given.default, choices) }),
    ...('of' in given && { of: setting.identifier("a type's name", given.of) }),
  };
  if (field.kind === 'choice' && choices.length === 0) {
    throw new setting.SettingError(`The field ${name} needs "choices".`);
  }
  return [name, field];
}
