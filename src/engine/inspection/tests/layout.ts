import picomatch from 'picomatch';
import { linesOf } from '../changed-files';
import { anyOf, blockEnd } from '../formats';

/** The names by which runners find a file of tests. */
const TEST_NAME = anyOf(
  /[._-](test|spec|cy)(-d)?\.[cm]?[jt]sx?$/,
  /(^|\/)(test(-[^/]*)?|tests)\.[cm]?[jt]s$/,
  /(^|\/)(test_[^/]*|[^/]*_test|tests?)\.py$/,
  /_test\.(go|exs|rb|sh)$|_spec\.rb$|\.bats$/,
  /(^|\/)(tests?|[^/]*_tests?)\.rs$/,
  /(^|\/)(Test[A-Z]\w*|\w+(Tests?|IT|TestCase))\.(java|kt)$/,
);

const TEST_FOLDER =
  /(^|\/)(tests?|__tests__|__mocks__|__snapshots__|__fixtures__|testdata|e2e)\/|^specs?\/|(^|\/)src\/\w+Test\//;

/** Runners load these without any test naming them, so even a new one can change the old tests. */
const LOADED_BY_RUNNER =
  /(^|\/)(conftest\.py|__init__\.py|__mocks__\/.*|(setupTests|(jest|vitest)\.setup)\.\w+)$/;

export function hasTestName(path: string): boolean {
  return TEST_NAME.test(path) && !/(^|\/)src\/main\//.test(path);
}

export function isLoadedByRunner(path: string): boolean {
  return LOADED_BY_RUNNER.test(path);
}

/** Whether a whole file belongs to the tests, by the usual layouts or by the user's `globs`. */
export function testFileMatcher(globs: readonly string[]): (path: string) => boolean {
  const patterns = globs.flatMap((glob) => [glob, `${glob.replace(/\/$/, '')}/**`]);
  // With negation, a repository could take files out of the tests.
  const isNamed = picomatch(patterns, { dot: true, nonegate: true });
  return (path) =>
    hasTestName(path) ||
    TEST_FOLDER.test(path) ||
    /\.snap$/.test(path) ||
    (isLoadedByRunner(path) && !path.endsWith('__init__.py')) ||
    isNamed(path);
}

/** A file cut in two: what concerns the tests or the check, and everything else. */
export interface SplitFile {
  readonly part: string;
  readonly rest: string;
}

const INLINE_TESTS: readonly (readonly [path: RegExp, start: RegExp])[] = [
  [/\.rs$/, /^#\[(cfg\((all\()?test\b|(\w+::)?test\b)/],
  [/\.[cm]?[jt]sx?$/, /^if \(import\.meta\.vitest\)/],
];

/** Takes the tests out of a source file: Rust's test modules and Vitest's in-source blocks. */
export function splitInlineTests(path: string, text: string): SplitFile {
  const start = INLINE_TESTS.find(([name]) => name.test(path))?.[1];
  if (!start) return { part: '', rest: text };
  const lines = linesOf(text);
  const [part, rest]: [string[], string[]] = [[], []];
  for (let at = 0; at < lines.length;) {
    if (!start.test(lines[at] ?? '')) {
      rest.push(lines[at++] ?? '');
      continue;
    }
    while (/^(#\[|\/\/\/)/.test(rest.at(-1) ?? '')) at -= rest.splice(-1).length;
    let item = at;
    while (/^(#\[.*\]\s*$|\/\/)/.test(lines[item] ?? '')) item++;
    // A string of several lines may reach the margin, so only the brace there ends a block.
    const opens = /\{\s*$/.test(lines[item] ?? '');
    const closing = opens ? lines.findIndex((line, n) => n > item && /^\}\s*$/.test(line)) : -1;
    const end = closing < 0 ? blockEnd(lines, item) : closing + 1;
    part.push(...lines.slice(at, end));
    at = end;
  }
  return { part: part.join('\n'), rest: rest.join('\n') };
}

/** The new file with the base's part in place of its own. */
export function withBasePart(before: SplitFile, after: SplitFile): string {
  return `${after.rest.trimEnd()}\n\n${before.part.trimEnd()}\n`;
}
