import { parse } from 'jsonc-parser';

export type JsonObject = Readonly<Record<string, unknown>>;

/** What can be read of a JSON object. A file that is broken is for the check to report. */
export function parseObject(text: string): JsonObject {
  return objectIn(parse(text));
}

export function objectIn(value: unknown): JsonObject {
  return typeof value === 'object' && value !== null ? (value as JsonObject) : {};
}

/** A TOML or INI file cut before each `[header]`. The texts add up to the whole. */
export function sectionsOf(text: string): { name: string; text: string }[] {
  return text.split(/^(?=\[)/m).map((section) => ({
    name: /^\[+([^\]\n]*)/.exec(section)?.[1]?.trim() ?? '',
    text: section,
  }));
}

/** The index after the block that starts at line `start`: deeper lines, and the one that closes it. */
export function blockEnd(lines: readonly string[], start: number): number {
  const depth = indentOf(lines[start] ?? '');
  let end = start + 1;
  for (let at = end; at < lines.length; at++) {
    const line = lines[at] ?? '';
    if (line.trim() === '') continue;
    const indent = indentOf(line);
    const closes = indent === depth && /^\s*([)\]}`]|\{\s*$)/.test(line);
    if (indent <= depth && !closes) break;
    end = at + 1;
    if (closes && !/[{([:,]\s*$/.test(line)) break;
  }
  return end;
}

export function indentOf(line: string): number {
  return line.length - line.trimStart().length;
}

export function anyOf(...patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join('|'));
}
