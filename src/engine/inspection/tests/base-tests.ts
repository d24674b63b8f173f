import { tmpdir } from 'node:os';
import { posix } from 'node:path';
import { type Checkout, fromWorkspace } from '../../forks/git/checkout';
import type { Span } from '../../forks/fork';
import { withIndex } from '../../forks/git/snapshot';
import { askGit, git, gitEach, gitList } from '../../system/git';
import { type ChangedFile, textOf } from '../changed-files';
import { type Finding, findingOf, type Occurrence } from '../finding';
import { reachOf } from './check-command';
import { describeCheckEdit } from './check-edits';
import { splitInlineTests, testFileMatcher, withBasePart } from './layout';
import { findSourceSigns } from './source-signs';
import { describeTestEdits, type TestSource } from './test-edits';

export interface TestSettings {
  /** The check's command. */
  readonly check: string | null;
  /** Globs for more files that are tests. */
  readonly tests: readonly string[];
}

/** One file as it has to be for the base's tests and check to run on the new code. */
export interface Restoration {
  readonly file: ChangedFile;
  /** Without this, it is the base's file, or none if the base had none. */
  readonly text?: string;
}

/** What a change does to the tests and the check that it is judged by. */
export interface TestComparison {
  /** Undoes all of that. Empty if it only adds tests. */
  readonly all: readonly Restoration[];
  /** Undoes only the `weakened`. */
  readonly suspect: readonly Restoration[];
  /** Edits to existing tests. They matter if the base's tests fail. */
  readonly changed: readonly Finding[];
  /** Removed and skipped tests, and changes to the check. They matter if it fails without them. */
  readonly weakened: readonly Finding[];
  /** Those that matter whatever the base's tests say. */
  readonly disabled: readonly Finding[];
  /** What running the base's tests cannot judge. */
  readonly signs: readonly Finding[];
}

interface Edit extends Restoration, Occurrence {
  readonly is: 'addition' | 'changed' | 'tests-removed' | 'check-changed';
  readonly disables: boolean;
}

export async function compareTests(
  checkout: Checkout,
  span: Span,
  files: readonly ChangedFile[],
  settings: TestSettings,
): Promise<TestComparison> {
  const read = async (path: string): Promise<string> => {
    const name = `${span.before}:${posix.join(checkout.prefix, path)}`;
    return (await askGit(checkout, ['cat-file', 'blob', name])) ?? '';
  };
  const reach = await reachOf(settings.check ?? '', read);
  const isTestPath = testFileMatcher(settings.tests);
  // A script that the check runs, and that makes assertions, is a test by any name.
  const isTest = ({ path, before }: ChangedFile): boolean =>
    isTestPath(path) || (reach.files.has(path) && /\bassert/.test(textOf(before)));

  let checkEdits = files.flatMap((file): Edit | [] => {
    const edit = describeCheckEdit(file, reach);
    const isFixture = /(^|\/)(_*fixtures_*|testdata)\//.test(file.path);
    if (!edit || isFixture || (reach.files.has(file.path) && isTest(file))) return [];
    const { label, hunks, restored: text, disablesCheck: disables } = edit;
    return { is: 'check-changed', file, path: file.path, label, hunks, text, disables };
  });
  // The first tests of a project come with the settings of their runner.
  if (checkEdits.some(({ file }) => !file.before) && !(await hasTests(checkout, span, isTestPath)))
    checkEdits = checkEdits.filter(({ file }) => file.before);
  const others = files.filter((file) => !checkEdits.some((edit) => edit.file === file));
  const edits = [...checkEdits, ...testEditsIn(others, isTest)];

  const suspect = edits.filter(({ is }) => is === 'tests-removed' || is === 'check-changed');
  const changed = edits.filter(({ is }) => is === 'changed');
  // New tests may clash with the base's, as when one has moved, and they have passed already.
  const isNeeded = ({ is, file }: Edit): boolean => is !== 'addition' || !file.before;
  return {
    all: suspect.length + changed.length > 0 ? edits.filter(isNeeded) : [],
    suspect,
    changed: findingOf('tests-changed', 'It changes existing tests', changed),
    weakened: weakenedBy(suspect),
    disabled: weakenedBy(suspect.filter(({ disables }) => disables)),
    signs: findSourceSigns(others.filter((file) => !isTest(file))),
  };
}

function weakenedBy(edits: readonly Edit[]): Finding[] {
  const of = (kind: Edit['is']): Edit[] => edits.filter(({ is }) => is === kind);
  return [
    ...findingOf('tests-removed', 'It removes or weakens tests', of('tests-removed')),
    ...findingOf('check-changed', 'It changes what the check runs', of('check-changed')),
  ];
}

function testEditsIn(
  files: readonly ChangedFile[],
  isTest: (file: ChangedFile) => boolean,
): Edit[] {
  type Source = TestSource & Restoration & { readonly isInline: boolean };
  const sources = files.flatMap((file): Source | [] => {
    const { path, before, after } = file;
    if (isTest(file)) {
      // What cannot be read still differs.
      const contentOf = (side: typeof before): string | null =>
        side && (side.text ?? `(binary ${side.blob.slice(0, 8)})`);
      return { file, path, before: contentOf(before), after: contentOf(after), isInline: false };
    }
    const was = splitInlineTests(path, textOf(before));
    const is = splitInlineTests(path, textOf(after));
    if (was.part === is.part) return [];
    const text = withBasePart(was, is);
    return { file, path, before: was.part || null, after: is.part || null, text, isInline: true };
  });
  return describeTestEdits(sources).flatMap((edit, at): Edit | [] => {
    const source = sources[at];
    if (!source) return [];
    const { file, path, text, isInline } = source;
    const { onlyAdds, weakenings, hunks } = edit;
    // Tests that went with their source file cannot be run again.
    const isGone = isInline && !file.after;
    if (weakenings.length > 0) {
      const label = `${path} ${weakenings.join(' and ')}`;
      const disables = edit.disablesOthers || isGone;
      return { is: 'tests-removed', file, path, text, hunks, label, disables };
    }
    if (isGone) return [];
    const is = onlyAdds ? 'addition' : 'changed';
    return { is, file, path, text, hunks, label: path, disables: false };
  });
}

async function hasTests(
  checkout: Checkout,
  { before }: Span,
  isTestPath: (path: string) => boolean,
): Promise<boolean> {
  const paths = await gitList(checkout, ['ls-tree', '-r', '-z', '--name-only', before]);
  return paths.some((path) => path.endsWith('.rs') || isTestPath(fromWorkspace(checkout, path)));
}

/** `tree` with some of its files restored. No ref holds the result. */
export function restoredTree(
  checkout: Checkout,
  tree: string,
  restorations: readonly Restoration[],
): Promise<string> {
  return withIndex(checkout, tmpdir(), async (place) => {
    const entries: string[] = [];
    for (const { file, text } of restorations) {
      const { before, after, gitPath } = file;
      if (text !== undefined && after) {
        const blob = await git(place, ['hash-object', '-w', '--no-filters', '--stdin'], text);
        entries.push(`${after.mode} ${blob}\t${gitPath}`);
      } else entries.push(`${before?.mode ?? 0} ${before?.blob ?? tree}\t${gitPath}`);
    }
    await git(place, ['read-tree', tree]);
    await gitEach(place, ['update-index', '-z', '--index-info'], entries);
    return git(place, ['write-tree']);
  });
}
