import {
  findNodeAtLocation,
  parse,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from 'jsonc-parser';
import { problemOf } from '../../record/collection';
import type { Layout } from '../../record/layout';
import { BrokenFile, lineAt } from '../../record/limits';
import type { Problem } from '../../record/resource';
import { ifExists, Refusal } from '../../system/errors';
import { customType } from '../types/custom-type';
import { choice, entries, flag, SettingError, wholeNumber, withKeys } from './setting-values';
import type { ResourceType } from '../types/type';
import { BUILT_IN_TYPES } from '../types/built-in-types';

/** When a feature speaks up: at a cadence, or at a moment. */
export type Trigger =
  | { readonly every: number; readonly unit: 'percent' | 'uses' | 'minutes' | 'idle' | 'start' }
  | { readonly on: 'idle' | 'start' };

/** One environment's `settings.json`. */
export interface RecordSettings {
  readonly features: Readonly<Record<string, boolean>>;
  readonly triggers: Readonly<Record<string, Trigger>>;
  /** The built-in types and the user's own, in priority order. */
  readonly types: readonly ResourceType[];
  readonly gate: 'off' | 'lenient' | 'strict';
  /** What was wrong in the file. The default stands in for each such part. */
  readonly problems: readonly Problem[];
}

export interface FeatureNames {
  readonly all: readonly string[];
  readonly triggered: readonly string[];
}

const DEFAULTS: RecordSettings = {
  features: {},
  triggers: {},
  types: BUILT_IN_TYPES,
  gate: 'lenient',
  problems: [],
};

export function readSettings(layout: Layout, path: string, features: FeatureNames): RecordSettings {
  try {
    const text = ifExists(() => layout.readAuthored(path))?.replace(/^\uFEFF/, '') ?? '';
    return text.trim() === '' ? DEFAULTS : settingsOf(text, path, features);
  } catch (error) {
    // Nesting deep enough to exhaust the parser's stack is a RangeError.
    if (![BrokenFile, Refusal, RangeError].some((kind) => error instanceof kind)) throw error;
    return { ...DEFAULTS, problems: [problemOf(path, error)] };
  }
}

function settingsOf(text: string, path: string, features: FeatureNames): RecordSettings {
  const problems: Problem[] = [];
  /** The value of one part, or nothing and a problem on the line of its key. */
  const part = <T>(keys: string[], read: () => T): T[] => {
    try {
      return [read()];
    } catch (error) {
      if (!(error instanceof SettingError)) throw error;
      problems.push({ path, line: lineOfKey(text, keys), cause: error.message, broken: false });
      return [];
    }
  };
  const given = new Map(entries('the file', parseJson(text)));
  const each = <T>(section: string, read: (name: string, value: unknown) => T): T[] =>
    part([section], () => entries(section, given.get(section) ?? {}))
      .flat()
      .flatMap(([name, value]) => part([section, name], () => read(name, value)));

  for (const key of given.keys()) {
    part([key], () => choice('setting', key, ['features', 'triggers', 'types', 'gate', '$schema']));
  }
  const switches = each('features', (name, value) => {
    return [choice('feature', name, features.all), flag(name, value)] as const;
  });
  const triggers = each('triggers', (name, value) => {
    return [choice('trigger', name, features.triggered), triggerOf(name, value)] as const;
  });
  const [gate = DEFAULTS.gate] = part(['gate'], () =>
    choice('gate', given.get('gate') ?? DEFAULTS.gate, ['off', 'lenient', 'strict'] as const),
  );
  const types = each('types', (name, value) =>
    customType(name, value, (keys, read) => part(['types', name, ...keys], read)),
  );
  return {
    features: Object.fromEntries(switches),
    triggers: Object.fromEntries(triggers),
    types: [...BUILT_IN_TYPES, ...types],
    gate,
    problems,
  };
}

function triggerOf(name: string, value: unknown): Trigger {
  const { on, every, unit } = withKeys(`the trigger ${name}`, value, ['on', 'every', 'unit']);
  if (on !== undefined) return { on: choice('moment', on, ['idle', 'start'] as const) };
  return {
    every: wholeNumber(`"every" of ${name}`, every),
    unit: choice('unit', unit, ['percent', 'uses', 'minutes', 'idle', 'start'] as const),
  };
}

function lineOfKey(text: string, keys: string[]): number {
  const tree = parseTree(text);
  return lineAt(text, (tree && findNodeAtLocation(tree, keys))?.parent?.offset ?? 0);
}

/** JSON as VS Code's own settings allow it: with comments and trailing commas. */
function parseJson(text: string): unknown {
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true });
  const [first] = errors;
  if (!first) return value;
  throw new BrokenFile(`bad JSON: ${printParseErrorCode(first.error)}`, lineAt(text, first.offset));
}
