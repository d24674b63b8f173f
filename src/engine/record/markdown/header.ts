import {
  type Document,
  isMap,
  isNode,
  isScalar,
  isSeq,
  type Pair,
  type ParsedNode,
  parseDocument,
  type YAMLMap,
} from 'yaml';
import { messageOf } from '../../system/errors';
import { anchorBelow } from './key-order';
import { BrokenFile, lineAt, MAX_HEADER_DEPTH } from '../limits';
import { isPlain, type HeaderEntry } from './plain-header';
import type { Value } from '../resource';

type Item = Pair<ParsedNode, ParsedNode | null>;

const UP_TO_VALUE = /^[ \u00a0]*(?:-[ \u00a0]+)?(?:[\w-]+:[ \u00a0]+)?/gm;

/** The keys of a header, with those of a nested `data` among them. */
export function readHeader(source: string): HeaderEntry[] {
  const document = parse(source);
  try {
    checkDepth(document.toJS({ maxAliasCount: 100 }), 0);
  } catch (error) {
    throw new BrokenFile(`the header is too involved: ${messageOf(error)}`);
  }
  return mapsOf(document).flatMap((map) =>
    map.items
      .filter((item) => !isNestedData(item))
      .map((item) => ({
        key: keyOf(item),
        value: (item.value?.toJS(document) as Value | undefined) ?? null,
        typed: typedText(item.value, source, document),
        plain: isScalar(item.value) && item.value.type === 'PLAIN',
        offset: item.key.range[0],
      })),
  );
}

/** The header with one key set, or removed for `null`. Every other byte stays as it is. */
export function setKey(source: string, key: string, value: Value, eol: string): string {
  const maps = mapsOf(parse(source));
  for (const map of maps) {
    const item = findItem(map, key);
    if (item) return replace(source, item, value, map.flow === true);
  }
  if (value === null) return source;
  const [top] = maps;
  if (top?.flow) {
    const comma = top.items.length > 0 ? ',' : '';
    return splice(source, top.range[0] + 1, 0, ` "${key}": ${quoted(value)}${comma}`);
  }
  const indent = top ? source.slice(lineStart(source, top.range[0]), top.range[0]) : '';
  const anchor = top && anchorBelow(key, (name) => findItem(top, name));
  const at = anchor ? lineStart(source, anchor.key.range[0]) : source.length;
  return splice(source, at, 0, indent + headerLine(key, value) + eol);
}

export function headerLine(key: string, value: Value): string {
  return `${/^[a-z][\w-]*$/i.test(key) ? key : quoted(key)}: ${written(value)}`;
}

function parse(source: string): Document.Parsed {
  const document = parseDocument(source, { prettyErrors: false, logLevel: 'silent' });
  const [error] = document.errors;
  if (!error && (document.contents === null || isMap(document.contents))) return document;
  // Text from a web page has no-break spaces where YAML wants blanks. Every offset stays the same.
  const spaced = source.replace(UP_TO_VALUE, (start) => start.replaceAll('\u00a0', ' '));
  if (spaced !== source) return parse(spaced);
  if (error) throw new BrokenFile(`bad YAML: ${error.message}`, lineAt(source, error.pos[0]));
  throw new BrokenFile('the header is not made of "key: value" lines');
}

function checkDepth(value: unknown, depth: number): void {
  if (depth > MAX_HEADER_DEPTH) throw new Error(`it nests more than ${MAX_HEADER_DEPTH} deep`);
  if (typeof value !== 'object' || value === null) return;
  for (const child of Object.values(value)) checkDepth(child, depth + 1);
}

function mapsOf({ contents }: Document.Parsed): YAMLMap.Parsed[] {
  if (!isMap(contents)) return [];
  const nested = contents.items.find(isNestedData)?.value;
  return isMap(nested) ? [contents, nested] : [contents];
}

function isNestedData(item: Item): boolean {
  return keyOf(item) === 'data' && isMap(item.value);
}

function keyOf({ key }: Item): string {
  return isScalar(key) ? key.source : String(key);
}

function findItem(map: YAMLMap.Parsed, key: string): Item | undefined {
  return map.items.find((item) => keyOf(item).toLowerCase() === key.toLowerCase());
}

function typedText(node: unknown, source: string, document: Document): string | string[] {
  if (isScalar(node)) return node.source ?? '';
  if (isSeq(node)) return node.items.map((item) => String(typedText(item, source, document)));
  if (isMap(node) && node.range) return source.slice(node.range[0], node.range[1]).trim();
  return isNode(node) ? String(node.toJS(document)) : '';
}

function replace(source: string, { key, value: old }: Item, value: Value, flow: boolean): string {
  const end = source.slice(0, (old ?? key).range[1]).trimEnd().length;
  if (value === null && !flow) {
    const start = lineStart(source, key.range[0]);
    return splice(source, start, source.indexOf('\n', end) + 1 - start, '');
  }
  const text = flow ? quoted(value) : written(value);
  const onSameLine =
    old && old.range[0] < end && !source.slice(key.range[1], old.range[0]).includes('\n');
  if (onSameLine) return splice(source, old.range[0], end - old.range[0], text);
  return splice(source, key.range[1], end - key.range[1], `: ${text}`);
}

/** A value on one line. */
function written(value: Value): string {
  if (Array.isArray(value)) return `[${value.map(written).join(', ')}]`;
  if (typeof value !== 'string') return quoted(value);
  return isPlain(value) ? value : quoted(value);
}

/** JSON is YAML, but for a few characters that YAML wants escaped. */
function quoted(value: Value): string {
  return JSON.stringify(value).replace(
    /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

function lineStart(text: string, offset: number): number {
  return offset === 0 ? 0 : text.lastIndexOf('\n', offset - 1) + 1;
}

function splice(text: string, at: number, length: number, insert: string): string {
  return text.slice(0, at) + insert + text.slice(at + length);
}
