import { Refusal } from '../system/errors';
import { nearest, unknownName } from '../system/nearest';
import type { Value } from './resource';
import { parseTime } from './times';

/** What the record needs to know of a field in order to read it. */
export interface FieldShape {
  readonly kind: 'text' | 'number' | 'time' | 'choice' | 'ref' | 'texts' | 'numbers' | 'refs';
  readonly choices?: readonly string[];
  /** What an unset field means. */
  readonly default?: Value;
  /** A text that gives a reason, and that people also type as a plain `no` or `false`. */
  readonly reason?: boolean;
}

export type Shapes = Readonly<Record<string, FieldShape>>;

export function isList({ kind }: FieldShape): boolean {
  return kind === 'texts' || kind === 'numbers' || kind === 'refs';
}

export function unsetValue(shape: FieldShape): Value {
  return shape.default ?? (isList(shape) ? [] : null);
}

/** A field's value from the text of a header or a command. Throws a `Refusal` with the cause. */
export function parseField(name: string, shape: FieldShape, typed: string | string[]): Value {
  if (isList(shape)) {
    const items = Array.isArray(typed) ? typed : typed.split(',').map((item) => item.trim());
    const given = items.filter((item) => item !== '');
    return shape.kind === 'numbers' ? given.map(wholeNumber) : given;
  }
  const text = Array.isArray(typed) ? `[${typed.join(', ')}]` : typed;
  if (text === '') return null;
  switch (shape.kind) {
    case 'number':
      return wholeNumber(text.trim());
    case 'time':
      return parseTime(text.trim());
    case 'choice':
      return choice(name, shape.choices ?? [], text.trim());
    default:
      return text;
  }
}

function wholeNumber(text: string): number {
  if (/^\d{1,15}(\.0+)?$/.test(text)) return Number(text);
  throw new Refusal(`"${text}" is not a whole number`);
}

function choice(name: string, choices: readonly string[], text: string): string {
  const chosen = choices.find((each) => each.toLowerCase() === text.toLowerCase());
  if (chosen !== undefined) return chosen;
  const unknown = unknownName(name, text, [], nearest(text, choices));
  throw new Refusal(`${unknown} The choices are ${choices.join(', ')}`);
}
