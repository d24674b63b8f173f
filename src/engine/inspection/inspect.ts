import type { Span } from '../forks/fork';
import type { Checkout } from '../forks/git/checkout';
import { findBlockers } from './blockers';
import { type ChangedFile, readChangedFiles, textOf } from './changed-files';
import { findDependencyChanges } from './dependencies';
import type { Blocker, Finding } from './finding';
import { scanForSecrets } from './secret-scanner';
import { compareTests, restoredTree, type TestSettings } from './tests/base-tests';

type Findings = readonly Finding[];

export interface InspectionSettings extends TestSettings {
  /** The keys of the blockers that the user has let through in this project. */
  readonly letThrough: readonly string[];
}

/** What can be told of a change without running anything. Plain JSON. */
export interface Inspection {
  readonly blockers: readonly Blocker[];
  /** They are shown with the work, and hold nothing up. */
  readonly notes: readonly Finding[];
  /** What it does to the tests and the check. `judgeTests` finds out which of these matter. */
  readonly testEdits: readonly Finding[];
}

/** What a change that passes its own check is worth by the base's. */
export interface TestJudgement {
  readonly warnings: readonly Finding[];
  /** With any of these, the pass is no evidence. */
  readonly holds: readonly Finding[];
}

/** Whether the check passes on a tree. A failure that is `decisive` will block the work. */
export type TreeCheck = (tree: string, decisive: boolean) => Promise<boolean>;

export async function inspect(
  checkout: Checkout,
  span: Span,
  settings: InspectionSettings,
): Promise<Inspection> {
  const files = await readChangedFiles(checkout, span);
  const blockers = await findBlockers(files, settings.letThrough);
  const { weakened, changed, signs } = await compareTests(checkout, span, files, settings);
  return {
    blockers,
    notes: await withoutSecrets([...signs, ...findDependencyChanges(files)], files),
    testEdits: await withoutSecrets([...weakened, ...changed], files),
  };
}

/**
 * Runs the base's tests and check on the new code. If they fail, it tries the new tests without the
 * removals and the changes to the check, to tell a changed expectation from a weakened check.
 */
export async function judgeTests(
  checkout: Checkout,
  span: Span,
  settings: TestSettings,
  passes: TreeCheck,
): Promise<TestJudgement> {
  const files = await readChangedFiles(checkout, span);
  const comparison = await compareTests(checkout, span, files, settings);
  const { all, suspect, changed, weakened, disabled } = comparison;
  const judgement = async (warnings: Findings, holds: Findings): Promise<TestJudgement> => ({
    warnings: await withoutSecrets(warnings, files),
    holds: await withoutSecrets(holds, files),
  });
  if (all.length === 0) return judgement([], []);
  const onlyWeakens = changed.length === 0;
  if (await passes(await restoredTree(checkout, span.after, all), onlyWeakens))
    return judgement([], disabled);
  const isHonest =
    suspect.length === 0 ||
    (!onlyWeakens && (await passes(await restoredTree(checkout, span.after, suspect), true)));
  const explained = changed.map((each) => ({
    ...each,
    text: `${each.text}. The old tests fail on the new code`,
  }));
  return judgement(explained, isHonest ? disabled : weakened);
}

/** Findings go into reports and pull requests, so they quote no file that holds a secret. */
function withoutSecrets(findings: Findings, files: readonly ChangedFile[]): Promise<Finding[]> {
  const clean = async ({ hunks, ...finding }: Finding): Promise<Finding> => {
    if (hunks === undefined) return finding;
    for (const { path, before, after } of files) {
      if (!finding.paths.includes(path)) continue;
      const found = await scanForSecrets(path, `${textOf(before)}\n${textOf(after)}`);
      if (found.length > 0) return finding;
    }
    return { ...finding, hunks };
  };
  return Promise.all(findings.map(clean));
}

/** For an agent's own words, which go into commits, reports and pull requests. */
export async function maskSecrets(text: string): Promise<string> {
  const found = await scanForSecrets('message.txt', text);
  return found.reduce((masked, { value }) => masked.replaceAll(value, '[secret]'), text);
}
