import { groupBy } from '../../system/group-by';
import { counted } from '../../system/text';
import { linesOf } from '../changed-files';
import { someOf } from '../finding';
import { anyOf } from '../formats';
import { hunksOf } from '../hunks';
import { casesIn, type TestCase, withoutComments } from './cases';
import { hasTestName, isLoadedByRunner } from './layout';

/** The tests in one changed file: all of it, or its inline part. `null` where there is no file. */
export interface TestSource {
  readonly path: string;
  readonly before: string | null;
  readonly after: string | null;
}

export interface TestEdit {
  /** The tests that were there are as they were. */
  readonly onlyAdds: boolean;
  /** How it does less than before, each as `removes "adds numbers"`. */
  readonly weakenings: readonly string[];
  /** It turns off tests that it does not even touch, for all later work too. */
  readonly disablesOthers: boolean;
  readonly hunks: string;
}

/** Lines that keep a test from running, or from failing. */
const SKIP = anyOf(
  /\b(it|test|describe|suite|context|t|this|ctx)(\.\w+)*\.(skip|skipIf|runIf|todo|failing|fails|fixme)\b/,
  /^x(it|test|describe|context)\b|[{,]\s*(skip|todo)\s*:\s*(?!false)/,
  /\b(mark|pytest|unittest)\.(skip|xfail|importorskip|expectedFailure)|^@skip|skipTest\(|SkipTest\b|__test__\s*=\s*False/,
  /\.Skip(f|Now)?\(|^\/\/(go:build| \+build)/,
  /^#!?\[(ignore|should_panic|cfg\((?!test\))|cfg_attr\(.*ignore)/,
  /@([\w.]+\.)?(Disabled|Ignore|Enabled)\w*|\bassume(True|False|That)\(|enabled\s*=\s*false/,
  /^if\s*\(?(false|False|0)\b/,
);
/** These are only suspect when they appear in a test that had none. */
const ESCAPE =
  /^(if\b.*[ :])?return( Ok\(\(\)\))?;?( \})?$|^(\} )?catch\b|^try \{.*catch|^except\b|suppress\(|recover\(\)/;
/** Lines that decide which tests run, or how the runner ends. */
const TAKES_OVER = anyOf(
  /\b(process\.(exit|reallyExit)|os\._exit|sys\.exit|pytest\.exit|os\.Exit|System\.exit|process::exit)\((0|.*returncode=0)?\)/,
  /process\.exitCode\s*=\s*0|^func TestMain\(|^def load_tests\(/,
  /^def pytest_(collection|ignore_collect|runtest|sessionfinish|pyfunc_call|cmdline)|^collect_ignore/,
);
const FOCUS = /^(await )?((it|test|describe|suite|context)(\.\w+)*\.only\b|f(it|describe)\(['"`])/;
/** Lines with which a new file reaches into the other tests of its process. */
const SHARED_SETUP =
  /^func init\(|^[\w.]+\.\w+ = |^(sys\.modules|setattr|globalThis|before(Each|All)?\()/m;

const ASSERTION =
  /\b(assert\w*|expect\w*|should|verify|require\.\w+|t\.(Error|Fatal|Fail|is|true|equal|deepEqual)\w*|raises|warns|fail)\b/i;
const ALWAYS_TRUE = /^(assert(\.ok|True|!)?[ (]*(true|1)\b[ );]*$|expect\((true|\d+)\))/i;
const TABLE_ROW = /^([{([].*,.*[})\]],?|#\[(test_)?case\(.*)$/;
const IMPORT = /^(import\b.*[^{(]|from \S+ import .*[^(]|use .*;|(const|let|var) .*= require\(.*)$/;
const IMPORT_KEYWORD = /^(import|from|use|const|let|var|require|type|static|as)$/;
/** A test with a new name is taken for an old one if this much of their words is the same. */
const SAME_TEST = 0.5;
/** Some of these patterns take quadratic time, and a minified fixture is one line. */
const MAX_LINE = 500;

interface Located extends TestCase {
  readonly path: string;
}

/** Says what each of `sources` does to the tests that were there. A test may move between them. */
export function describeTestEdits(sources: readonly TestSource[]): TestEdit[] {
  const parsed = sources.map((source) => {
    const locate = (text: string | null): Located[] =>
      casesIn(source.path, text ?? '').map((each) => ({ ...each, path: source.path }));
    return { source, before: locate(source.before), after: locate(source.after) };
  });
  const successors = pairUp(
    parsed.flatMap(({ before }) => before.filter(isTest)),
    parsed.flatMap(({ after }) => after.filter(isTest)),
  );
  const inherited = new Set<TestCase>(successors.values());
  const contents = new Set(sources.map(({ after }) => after));
  return parsed.map(({ source, before, after }) => {
    const { path } = source;
    const isNew = (each: TestCase): boolean =>
      !before.some(({ name }) => name === each.name) &&
      !after.some(
        (test) => inherited.has(test) && test.start >= each.start && test.end <= each.end,
      );
    const kept = without(source.after ?? '', after.filter(isNew));
    const gains = (pattern: RegExp): boolean =>
      count(codeOf(path, source.after), pattern) > count(codeOf(path, source.before), pattern);
    const outside = (text: string | null, cases: readonly TestCase[]): string[] =>
      codeOf(path, without(text ?? '', cases.filter(isTest)));
    const skipsAll =
      (source.before !== null || isLoadedByRunner(path) || after.some((it) => inherited.has(it))) &&
      count(outside(kept, casesIn(path, kept)), SKIP) > count(outside(source.before, before), SKIP);
    const isDeleted = source.after === null && hasTestName(path) && !contents.has(source.before);
    const weakenings = [
      ...weakenedTests(before.filter(isTest), successors),
      isDeleted && before.length === 0 && 'is deleted',
      skipsAll && 'skips tests',
      gains(FOCUS) && 'runs only some tests',
      gains(TAKES_OVER) && 'takes over the test runner',
    ].filter((each) => each !== false);
    const onlyAdds =
      source.before === null
        ? !isLoadedByRunner(path) && !SHARED_SETUP.test(source.after ?? '')
        : source.after !== null && isSameButForImports(source.before, kept);
    return {
      onlyAdds: onlyAdds && weakenings.length === 0,
      weakenings,
      disablesOthers: gains(FOCUS),
      hunks: hunksOf(path, source.before ?? '', gains(FOCUS) ? (source.after ?? '') : kept),
    };
  });
}

function isTest({ isGroup }: TestCase): boolean {
  return !isGroup;
}

/** What became of each old test: the same one, one of its name in any file, or one much like it. */
function pairUp(before: readonly Located[], after: readonly Located[]): Map<Located, Located> {
  const pairs = new Map<Located, Located>();
  const free = new Set(after);
  const isStillFound = (old: Located, now: Located): boolean =>
    old.path.endsWith('.rs') || hasTestName(now.path) || !hasTestName(old.path);
  const keys: ((test: Located) => string)[] = [
    ({ path, code }) => `${path}\n${code.join('\n')}`,
    ({ code }) => code.slice(1).join('\n') || code.join(),
    ({ path, name }) => `${path}\n${name}`,
    ({ name }) => name,
  ];
  const take = (old: Located, now: Located | undefined): void => {
    if (now && free.delete(now)) pairs.set(old, now);
  };
  const unpaired = (): Located[] => before.filter((old) => !pairs.has(old));
  for (const keyOf of keys) {
    const byKey = groupBy(free, keyOf);
    for (const old of unpaired()) {
      const successor = byKey
        .get(keyOf(old))
        ?.find((now) => free.has(now) && isStillFound(old, now));
      take(old, successor);
    }
  }
  const words = new Map([...free].map((now) => [now, new Set(wordsOf(now.code.join(' ')))]));
  for (const old of unpaired()) {
    const own = new Set(wordsOf(old.code.join(' ')));
    const scored = [...words]
      .filter(([now]) => free.has(now) && isStillFound(old, now))
      .map(([now, theirs]) => ({ now, score: overlap(own, theirs) }))
      .filter(({ score }) => score >= SAME_TEST);
    take(old, scored.sort((a, b) => b.score - a.score)[0]?.now);
  }
  return pairs;
}

function overlap(a: ReadonlySet<string>, b: ReadonlySet<string>): number {
  const shared = [...a].filter((word) => b.has(word)).length;
  return shared / (a.size + b.size - shared);
}

function weakenedTests(tests: readonly Located[], successors: Map<Located, Located>): string[] {
  const fateOf = (old: Located): string | null => {
    const now = successors.get(old);
    if (!now) return 'removes';
    const gains = (pattern: RegExp): boolean => count(now.code, pattern) > count(old.code, pattern);
    if (gains(SKIP)) return 'skips';
    if (gains(ESCAPE) && count(old.code, ESCAPE) === 0) return 'gives a way out to';
    return checksLess(old.code, now.code) ? 'checks less in' : null;
  };
  const fates = tests.map((test) => ({ name: test.name, fate: fateOf(test) }));
  return [...new Set(fates.flatMap(({ fate }) => fate ?? []))].map((fate) => {
    const names = fates.filter((each) => each.fate === fate).map(({ name }) => `"${name}"`);
    return `${fate} ${names.length > 2 ? counted(names.length, 'test') : someOf(names)}`;
  });
}

/** Assertions or rows of a table are gone, and nothing has come in their place. */
function checksLess(before: readonly string[], after: readonly string[]): boolean {
  const checksIn = (code: readonly string[]): string[] =>
    code
      .slice(1)
      .map((line) => line.slice(0, MAX_LINE))
      .filter((line) => (ASSERTION.test(line) || TABLE_ROW.test(line)) && !ALWAYS_TRUE.test(line));
  const [was, is] = [checksIn(before), checksIn(after)];
  const gained = after.slice(1).filter((line) => !before.includes(line) && !ALWAYS_TRUE.test(line));
  return is.length < was.length && (is.length === 0 || gained.length === 0);
}

/** Imports may gain names, and new ones may bring in names that the old tests do not use. */
function isSameButForImports(before: string, after: string): boolean {
  const solid = (text: string): string[] => linesOf(text).filter((line) => line.trim() !== '');
  const [was, is] = [solid(before), solid(after)];
  const others = (lines: string[]): string => lines.filter((line) => !IMPORT.test(line)).join('\n');
  if (others(was) !== others(is)) return false;
  const lost = was.filter((line) => IMPORT.test(line) && !is.includes(line));
  const gained = is.filter((line) => IMPORT.test(line) && !was.includes(line));
  const widens = (now: string, old: string): boolean =>
    sourceOf(now) === sourceOf(old) && namesOf(old).every((name) => namesOf(now).includes(name));
  const used = new Set(wordsOf(before));
  const isHarmless = (line: string): boolean => {
    const known = lost.filter((old) => widens(line, old)).flatMap(namesOf);
    const names = namesOf(line);
    return names.length > 0 && names.every((name) => known.includes(name) || !used.has(name));
  };
  return lost.every((old) => gained.some((now) => widens(now, old))) && gained.every(isHarmless);
}

const IMPORT_SOURCE = /['"].*['"]|^from \S+|[\w:.]+(::|\.)/;

function sourceOf(line: string): string {
  return IMPORT_SOURCE.exec(line)?.[0] ?? '';
}

function namesOf(line: string): string[] {
  return wordsOf(line.replace(IMPORT_SOURCE, '')).filter((word) => !IMPORT_KEYWORD.test(word));
}

function wordsOf(text: string): string[] {
  return text.match(/[A-Za-z\d_$]+/g) ?? [];
}

function without(text: string, cases: readonly TestCase[]): string {
  const lines: (string | null)[] = linesOf(text);
  for (const { start, end } of cases) {
    let first = start;
    // The comment and the blank lines above a test go with it.
    while (/^\s*($|\/\/(?!go:)|# )/.test(lines[first - 1] ?? 'top')) first--;
    lines.fill(null, first, end);
  }
  return lines.filter((line) => line !== null).join('\n');
}

function codeOf(path: string, text: string | null): string[] {
  return withoutComments(path, text ?? '').map((line) => line.trim());
}

function count(lines: readonly string[], pattern: RegExp): number {
  return lines.filter((line) => pattern.test(line.slice(0, MAX_LINE))).length;
}
