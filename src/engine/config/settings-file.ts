import { readFileSync, statSync } from 'node:fs';
import { type Document, isMap, isNode, isScalar, LineCounter, parseDocument, visit } from 'yaml';
import type * as z from 'zod';
import { ifExists, messageOf } from '../system/errors';
import { unknownName } from '../system/nearest';

const MAX_BYTES = 256 * 1024;

export type KeyPath = readonly PropertyKey[];

export interface ParsedSettings<T> {
  /** Unset where the file cannot be used. */
  readonly value?: T;
  /** The settings as the file has them, with no defaults. Set along with `value`. */
  readonly written?: Partial<T>;
  readonly problems: string[];
  /** Starts a message about a key with its file and line. */
  readonly at: (path: KeyPath) => string;
}

/**
 * Reads a YAML file of settings; a missing one is empty. Top-level keys in `forbidden` are
 * reported and left out. Messages never quote a value, which may be a key.
 */
export function readSettings<T>(
  file: string,
  schema: z.ZodType<T>,
  forbidden: readonly string[] = [],
): ParsedSettings<T> {
  const lines = new LineCounter();
  const atOffset = (offset: number): string => `${file}:${lines.linePos(offset).line || 1}:`;
  try {
    const source = readSource(file);
    if (/^\s*```/.test(source))
      throw new Error('It starts with a markdown fence. Remove the ``` lines.');
    // Settings copied from a web page are often indented with no-break spaces.
    const document = parseDocument(source.replaceAll('\u00a0', ' ').replace(/\r(?!\n)/g, '\n'), {
      lineCounter: lines,
      prettyErrors: false,
      merge: true,
    });
    const at = (path: KeyPath): string => atOffset(offsetOf(document, path));
    const [error] = document.errors;
    if (error) return { problems: [`${atOffset(error.pos[0])} ${error.message}`], at };

    const ignored = forbidden.filter((key) => isMap(document.contents) && document.has(key));
    const problems = ignored.map(
      (key) => `${at([key])} "${key}" is ignored: only ~/.vis/config.yml can set it.`,
    );
    for (const key of ignored) document.delete(key);
    // A key with nothing after it, as when its items are commented out, is unset.
    visit(document, {
      Pair: (_, { value }) => (isScalar(value) && value.value === null ? visit.REMOVE : undefined),
    });
    const written = (document.toJS() ?? {}) as Partial<T>;
    const result = schema.safeParse(written, { reportInput: true });
    if (result.success) return { value: result.data, written, problems, at };
    return { problems: [...problems, ...explain(result.error.issues, at)], at };
  } catch (error) {
    return { problems: [`${file}: ${messageOf(error)}`], at: () => `${file}:` };
  }
}

export function readSource(file: string): string {
  const stats = ifExists(() => statSync(file));
  if (!stats) return '';
  if (!stats.isFile()) throw new Error('It is not a file.');
  if (stats.size > MAX_BYTES) throw new Error(`It is over the limit of ${MAX_BYTES / 1024} KB.`);
  return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file));
}

function explain(issues: z.core.$ZodIssue[], at: (path: KeyPath) => string): string[] {
  // A misspelt key also shows as a missing one, and the spelling is the thing to fix.
  const unknown = issues.flatMap((issue) =>
    issue.code === 'unrecognized_keys'
      ? issue.keys.map(
          (key) =>
            `${at([...issue.path, key])} ${unknownName('key', key, issue.message.split(','))}`,
        )
      : [],
  );
  const all =
    unknown.length > 0 ? unknown : issues.map((each) => `${at(each.path)} ${fault(each)}`);
  return all.slice(0, 10);
}

function fault(issue: z.core.$ZodIssue): string {
  const key = issue.path.filter((step) => typeof step === 'string').join('.') || 'The file';
  if (issue.input === undefined) return `${key} is missing.`;
  if (issue.code === 'invalid_value') return `${key}: expected one of ${issue.values.join(', ')}.`;
  return `${key}: ${issue.message.replace(/^Invalid input: /, '')}.`;
}

/** Where the key at `path` is written or, if it is missing, the nearest thing around it. */
function offsetOf(document: Document, path: KeyPath): number {
  if (path.length === 0) return 0;
  const outer = path.slice(0, -1);
  const parent = document.getIn(outer, true);
  const node = isMap(parent)
    ? parent.items.find(({ key }) => isScalar(key) && String(key.value) === path.at(-1))?.key
    : document.getIn(path, true);
  return isNode(node) && node.range ? node.range[0] : offsetOf(document, outer);
}
