import { linesOf } from '../changed-files';
import { blockEnd, indentOf } from '../formats';

/** One test, or one group of tests, as the lines from `start` up to `end`. */
export interface TestCase {
  readonly name: string;
  readonly isGroup: boolean;
  readonly start: number;
  readonly end: number;
  /** Its lines, trimmed, without blank ones and comments. */
  readonly code: readonly string[];
}

interface Syntax {
  readonly files: RegExp;
  /** The line that starts a test. Its first group, if any, is the name. */
  readonly test: RegExp;
  readonly group?: RegExp;
  /** One of the annotations above it has to match this. */
  readonly annotated?: RegExp;
}

const SYNTAXES: readonly Syntax[] = [
  {
    files: /\.[cm]?[jt]sx?$/,
    test: /^\s*(?:await )?(?:t\.|Deno\.)?[xf]?(?:it|test|specify)(?!\.(?:describe|before|after|use|step|extend))(?:\.\w+)*\s*[(`]/,
    group: /^\s*(?:test\.)?[xf]?(?:describe|suite|context)(?:\.\w+)*\s*[(`]/,
  },
  { files: /\.py$/, test: /^\s*(?:async )?def (test\w*)\(/, group: /^class (\w*Test\w*)/ },
  { files: /\.go$/, test: /^func (?:\(.*?\) )?((?:Test(?!Main\()|Example|Fuzz)(?![a-z])\w*)\(/ },
  {
    files: /\.rs$/,
    test: /^\s*(?:#\[.*\] )?(?:pub )?(?:async )?fn (\w+)/,
    annotated: /#\[(\w+::)?(test|rstest|test_case)\b/,
  },
  {
    files: /\.(java|kt)$/,
    test: /^\s*(?:@\w+ )*(?:public |protected )?(?:void|fun) (\w+|`.+`)\s*\(/,
    annotated: /@([\w.]+\.)?(Parameterized|Repeated)?Test\b|void test/,
  },
];

/** The tests and groups in a file, found by the look and the indentation of its lines. */
export function casesIn(path: string, text: string): TestCase[] {
  const syntax = SYNTAXES.find(({ files }) => files.test(path));
  if (!syntax) return [];
  const lines = withoutComments(path, text);
  return lines.flatMap((line, at): TestCase | [] => {
    const test = syntax.test.exec(line);
    const match = test ?? syntax.group?.exec(line);
    if (!match) return [];
    const start = annotationsStart(lines, at);
    if (syntax.annotated?.test(lines.slice(start, at + 1).join('\n')) === false) return [];
    const end = blockEnd(lines, at);
    const code = lines.slice(start, end).flatMap((each) => each.trim() || []);
    return { name: match[1] ?? titleIn(code), isGroup: !test, start, end, code };
  });
}

/** A file's lines, with those that are only comments left empty. */
export function withoutComments(path: string, text: string): string[] {
  const isPython = path.endsWith('.py');
  const comments = isPython
    ? /^[ \t]*#.*|("""|''')[^]*?\1/gm
    : /^[ \t]*(\/\/(?!go:build| \+build| Output:).*|\/\*[^]*?\*\/)/gm;
  return linesOf(text.replace(comments, (comment) => comment.replace(/[^\n]/g, '')));
}

/** The first of the decorators or attributes above a line. One may take several lines. */
function annotationsStart(lines: readonly string[], at: number): number {
  const depth = indentOf(lines[at] ?? '');
  let start = at;
  for (let above = at - 1; above >= 0; above--) {
    const line = lines[above] ?? '';
    if (line.trim() === '' || indentOf(line) > depth || /^\s*[)\]]/.test(line)) continue;
    if (!/^\s*(@|#\[)/.test(line)) break;
    start = above;
  }
  return start;
}

function titleIn(code: readonly string[]): string {
  const text = code.join(' ');
  // The title of a table of tests comes after the table.
  const title = /^[\w. ]*\.(each|for)\b/.test(text)
    ? /[)`]\(\s*(['"`])(.+?)\1/.exec(text)
    : /\(\s*(['"`])(.+?)(?<!\\)\1/.exec(text);
  return title?.[2] ?? code[0] ?? '';
}
