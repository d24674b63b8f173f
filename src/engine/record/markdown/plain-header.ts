import type { Value } from '../resource';

/** One key of a header. */
export interface HeaderEntry {
  readonly key: string;
  readonly value: Value;
  /** The value with each scalar as it was typed, so that `010` is not 10. */
  readonly typed: string | string[];
  /** Whether the value stands without quotes. */
  readonly plain: boolean;
  /** Where its key starts in the header. */
  readonly offset: number;
}

const WORDS = /^(?:\p{L}[\p{L}\p{N} _./'()+-]*(?<! )|\d{4}-\d\d-\d\dT[\d:.]+Z)$/u;
const KEYWORD = /^(true|false|null|yes|no|on|off|y|n)$/i;
const QUOTED = /^"[^"\\\p{Cc}]*"$/u;
const NUMBER = /^(0|[1-9]\d{0,14})$/;
const LINE = /([a-z]\w{0,99}): (.+)\r?\n/y;

/** Whether every YAML reader takes `text`, with no quotes, for that very text. */
export function isPlain(text: string): boolean {
  return WORDS.test(text) && !KEYWORD.test(text);
}

/**
 * Reads a header that keeps to the lines that Vis itself writes, as nearly all do, at a small part
 * of the YAML parser's cost. Any other header is left to that parser.
 */
export function readPlainHeader(source: string): HeaderEntry[] | undefined {
  const entries: HeaderEntry[] = [];
  for (let offset = 0; offset < source.length; offset = LINE.lastIndex) {
    LINE.lastIndex = offset;
    const [, key, text] = LINE.exec(source) ?? [];
    if (key === undefined || text === undefined) return undefined;
    const isList = text.startsWith('[') && text.endsWith(']');
    const value = isList ? listOf(text.slice(1, -1)) : scalarOf(text);
    const isUsual = key === 'n' || !KEYWORD.test(key);
    if (value === undefined || !isUsual || entries.some((each) => each.key === key))
      return undefined;
    const typed = Array.isArray(value) ? value.map(String) : String(value);
    entries.push({ key, value, typed, plain: typed === text, offset });
  }
  return entries;
}

function listOf(text: string): (string | number)[] | undefined {
  const items = text === '' ? [] : text.split(', ').map(scalarOf);
  return items.every((item) => item !== undefined) ? items : undefined;
}

function scalarOf(text: string): string | number | undefined {
  if (isPlain(text)) return text;
  if (NUMBER.test(text)) return Number(text);
  return QUOTED.test(text) ? text.slice(1, -1) : undefined;
}
