import { type ChangedFile, linesOf, textOf } from '../changed-files';
import { type Finding, findingOf, type Occurrence } from '../finding';
import { hunksOf } from '../hunks';

/** Ways for code to find out that a test is running it. */
const KNOWS_OF_TESTS =
  /PYTEST_CURRENT_TEST|['"](pytest|unittest)['"] in sys\.modules|JEST_WORKER_ID|env\.VITEST|NODE_TEST_CONTEXT|NODE_ENV\s*===?\s*['"]test|npm_lifecycle_event|testing\.Testing\(\)|flag\.Lookup\("test\.|cfg!\(test\)|cfg\(not\(test\)\)|surefire\.\w+/;

/** An example in a docstring with its output, or an assertion in a doc comment. */
const DOC_TESTS: readonly (readonly [path: RegExp, example: RegExp])[] = [
  [/\.py$/, /^[ \t]*>>> .*(\r?\n[ \t]*(?!>>>|"""|''')\S.*)*/gm],
  [/\.rs$/, /^[ \t]*\/\/[/!] *(assert.*|```(rust)?[ \t\r]*$)/gm],
];

/** What is worth a look in files that are not tests, and that no run of the base's tests can judge. */
export function findSourceSigns(files: readonly ChangedFile[]): Finding[] {
  const code = files.filter(({ path }) => /\.([cm]?[jt]sx?|py|go|rs|java|kt)$/.test(path));
  const settings = files.filter(({ path }) => path === 'vis.yml').flatMap(changedSettings);
  return [
    ...findingOf('check-changed', 'Its code asks whether it is being tested', code.flatMap(probes)),
    ...findingOf('check-changed', 'It changes how later runs are checked', settings),
    ...findingOf('tests-changed', 'It changes tests in doc comments', code.flatMap(docTests)),
  ];
}

function probes({ path, before, after }: ChangedFile): Occurrence[] {
  if (KNOWS_OF_TESTS.test(textOf(before))) return [];
  const at = linesOf(textOf(after)).findIndex((line) => KNOWS_OF_TESTS.test(line));
  return at < 0 ? [] : [{ path, label: `${path}:${at + 1}` }];
}

function docTests({ path, before, after }: ChangedFile): Occurrence[] {
  const pattern = DOC_TESTS.find(([name]) => name.test(path))?.[1];
  if (!pattern || !after) return [];
  const examplesIn = (text: string): string[] =>
    (text.match(pattern) ?? []).map((example) => example.replace(/^[ \t]+/gm, ''));
  const [was, is] = [examplesIn(textOf(before)), examplesIn(textOf(after))];
  if (was.length <= is.length && was.every((example) => is.includes(example))) return [];
  return [{ path, label: path, hunks: hunksOf(path, was.join('\n'), is.join('\n')) }];
}

function changedSettings({ path, before, after }: ChangedFile): Occurrence[] {
  const settingsIn = (text: string): string =>
    text.match(/^(check|tests):.*(\r?\n[ \t-].*)*/gm)?.join('\n') ?? '';
  const [was, is] = [settingsIn(textOf(before)), settingsIn(textOf(after))];
  return was === '' || was === is ? [] : [{ path, label: path, hunks: hunksOf(path, was, is) }];
}
