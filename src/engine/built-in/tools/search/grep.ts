import { statSync } from 'node:fs';
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { createContext, Script } from 'node:vm';
import * as z from 'zod';
import type { ConfigVariables } from '../../../config/variables';
import { hasCode, messageOf, Refusal, unless } from '../../../system/errors';
import type { FilePolicy } from '../../policy/file-policy';
import { oneOrMore } from '../validated';
import { anchorOf, clipLine } from '../edits/anchors';
import { MAX_FILE_BYTES, readBytes } from '../text-file';
import { likelyPaths } from './ripgrep';
import { matcher, walk } from './walk';

export const searchSchema = z.object({
  pattern: z.string().max(10_000),
  path: z.string().min(1),
  glob: oneOrMore(z.string()),
  ignore_case: z.boolean(),
  literal: z.boolean(),
  limit: z.int().positive().max(50_000),
});

type SearchQuery = z.output<typeof searchSchema>;

export interface SearchHit {
  readonly path: string;
  readonly line: number;
  readonly anchor: string;
  readonly text: string;
}

export interface SearchResult {
  /** One more than the limit, if there are more. */
  readonly hits: SearchHit[];
  /** Files that may hold text and were not searched. */
  readonly skipped: string[];
}

const BATCH_CHARS = 500_000;
const TIMEOUT_MS = 2000;
const SLICE_MS = 10;

const PYTHON_SPELLINGS: Readonly<Record<string, string>> = {
  '(?P<': '(?<',
  '\\A': '^',
  '\\Z': '$',
  '\\z': '$',
};

/** Ripgrep, where there is one, picks the files. Their lines are matched here, as `cat` reads them. */
export async function grep(
  policy: FilePolicy,
  env: ConfigVariables,
  search: SearchQuery,
  signal: AbortSignal,
): Promise<SearchResult> {
  const pattern = compile(search);
  const start = policy.readable(search.path);
  const stats = statSync(start, { throwIfNoEntry: false });
  if (!stats) throw new Refusal(`${search.path} does not exist.`);
  const files = stats.isDirectory()
    ? filesIn(start, policy, search.glob, await likelyPaths(start, pattern, env, signal))
    : [start];
  const found: SearchResult = { hits: [], skipped: [] };
  const guard = createContext({ work: () => undefined });
  let batch: { path: string; text: string }[] = [];
  let size = 0;
  let since = performance.now();

  // A pattern can backtrack for ever, and only a script's time limit can stop it.
  const searchBatch = (): void => {
    guard.work = () =>
      batch.forEach(({ path, text }) => collect(found.hits, path, text, pattern, search.limit));
    try {
      new Script('work()').runInContext(guard, { timeout: TIMEOUT_MS });
    } catch (error) {
      if (!hasCode(error, 'ERR_SCRIPT_EXECUTION_TIMEOUT')) throw error;
      throw new Refusal('The pattern takes too long to match. Use a simpler one.');
    }
    [batch, size] = [[], 0];
  };

  for (const real of files) {
    const path = policy.show(real);
    const text = unless(['EACCES', 'EPERM', 'ENOENT'], () => textOf(real));
    if (text === undefined) found.skipped.push(path);
    else batch.push({ path, text });
    size += text?.length ?? 0;
    if (size < BATCH_CHARS && performance.now() - since < SLICE_MS) continue;
    searchBatch();
    if (found.hits.length > search.limit) break;
    await yieldToEventLoop(undefined, { signal });
    since = performance.now();
  }
  searchBatch();
  return found;
}

function* filesIn(
  start: string,
  policy: FilePolicy,
  glob: readonly string[],
  only?: ReadonlySet<string>,
): Generator<string> {
  const fits = glob.length > 0 ? matcher(start, glob) : () => true;
  for (const entry of walk(start, { only })) {
    if (entry.kind === 'file' && fits(entry.path) && policy.allows(entry.path)) yield entry.path;
  }
}

/** Empty for a binary file, and `undefined` for one that is too large or in UTF-16. */
function textOf(real: string): string | undefined {
  if (statSync(real).size > MAX_FILE_BYTES) return undefined;
  const bytes = readBytes(real, real);
  if (!bytes?.includes(0)) return new TextDecoder().decode(bytes ?? undefined);
  return ['fffe', 'feff'].includes(bytes.toString('hex', 0, 2)) ? undefined : '';
}

function collect(
  hits: SearchHit[],
  path: string,
  text: string,
  pattern: RegExp,
  limit: number,
): void {
  const lines = text.split(/\r\n|\n|\r/);
  if (lines.at(-1) === '') lines.pop();
  for (const [index, line] of lines.entries()) {
    if (hits.length > limit) return;
    if (pattern.test(line))
      hits.push({ path, line: index + 1, anchor: anchorOf(index, line), text: clipLine(line) });
  }
}

/** Also accepts Python's syntax, which a model that writes Python will use. */
function compile({ pattern, ignore_case, literal }: SearchQuery): RegExp {
  if (!literal && /\[:[a-z]+:\]/.test(pattern))
    throw new Refusal('POSIX classes such as [:alpha:] are not known. Use \\w, \\d, \\s or [a-z].');
  const inline = !literal && pattern.startsWith('(?i)');
  const source = literal
    ? pattern.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')
    : pattern
        .slice(inline ? 4 : 0)
        .replace(/\(\?P<|\\./g, (piece) => PYTHON_SPELLINGS[piece] ?? piece);
  try {
    return new RegExp(source, ignore_case || inline ? 'i' : '');
  } catch (error) {
    throw new Refusal(`${messageOf(error)}. To search for plain text, pass literal=True.`);
  }
}
