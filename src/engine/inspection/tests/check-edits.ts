import { posix } from 'node:path';
import { type ChangedFile, linesOf, textOf } from '../changed-files';
import { anyOf, blockEnd, objectIn, parseObject, sectionsOf } from '../formats';
import { hunksOf } from '../hunks';
import { cannotFail, type CheckReach, reachedRules, reachedScripts } from './check-command';
import { type SplitFile, withBasePart } from './layout';

/** A change to what the check runs. */
export interface CheckEdit {
  readonly label: string;
  /** The new file with the base's check in it. Without this, the base's whole file is used. */
  readonly restored?: string;
  /** The check can no longer fail, for all later work too. */
  readonly disablesCheck: boolean;
  readonly hunks: string;
}

/** Files that do nothing but tell a test runner what to do. */
const RUNNER_CONFIG = anyOf(
  /^((jest|vitest|playwright|cypress|ava|karma)\.(\w+\.)?(conf|config|workspace)\.\w+)$/,
  /^(\.(mocharc|taprc|nycrc|c8rc)(\.\w+)?|mocha\.opts|jasmine\.json|bunfig\.toml)$/,
  /^(\.?pytest\.(ini|toml)|tox\.ini|noxfile\.py|\.coveragerc)$/,
  // Python would load these in place of the runner, or before it.
  /^((pytest|unittest|sitecustomize|usercustomize)\.py)$/,
  /^(nextest\.toml|junit-platform\.properties|testng\.xml|maven\.config|\.rspec)$/,
);

/** The settings of other tools, which count if the check runs that tool. */
const TOOL_CONFIG: Readonly<Record<string, RegExp>> = {
  tsc: /^tsconfig.*\.json$/,
  eslint: /^(eslint\.config\.\w+|\.eslintrc.*|\.eslintignore)$/,
  vitest: /^vite\.config\.\w+$/,
  mypy: /^\.?mypy\.ini$/,
  ruff: /^\.?ruff\.toml$/,
  flake8: /^\.flake8$/,
  'golangci-lint': /^\.golangci\./,
  just: /^[jJ]ustfile$/,
};

const RUNNER_KEYS = ['jest', 'mocha', 'ava', 'tap', 'c8', 'nyc'];

/** Files with other jobs too, and the lines of them that concern the tests. */
const SETTINGS: readonly (readonly [path: RegExp, part: (text: string) => string])[] = [
  [/(^|\/)\.npmrc$/, (text) => matches(text, /^(script-shell|ignore-scripts|node-options).*/gm)],
  [/(^|\/)\.cargo\/config(\.toml)?$/, (text) => matches(text, /^.*\b(runner|test)\b.*/gim)],
  [
    /(^|\/)Cargo\.toml$/,
    (text) =>
      matches(text, /^((doc)?test|autotests|harness|required-features|default(-members)?)\s*=.*/gm),
  ],
  [
    /(^|\/)pom\.xml$/,
    (text) =>
      matches(
        text,
        /<artifactId>maven-(surefire|failsafe)-plugin[^]*?<\/plugin>|<(skip(Tests|ITs)|maven\.test\.[\w.]+|testFailureIgnore|testSourceDirectory|test|excludedGroups)>.*/g,
      ).replace(/<version>.*<\/version>/g, ''),
  ],
  [/\.gradle(\.kts)?$/, gradleTestBlocks],
];

/** `null` if the file has nothing to do with the check, or that part of it is unchanged. */
export function describeCheckEdit(file: ChangedFile, reach: CheckReach): CheckEdit | null {
  const { path } = file;
  const name = posix.basename(path);
  const [before, after] = [textOf(file.before), textOf(file.after)];
  const edit = (was: string, is: string, restored?: string): CheckEdit | null =>
    was.trim() === is.trim()
      ? null
      : { label: path, restored, disablesCheck: false, hunks: hunksOf(path, was, is) };

  if (name === 'package.json') return file.before && file.after && inManifest(file, reach);
  if (name === 'pyproject.toml' || name === 'setup.cfg') {
    const [was, is] = [splitPythonConfig(before, reach), splitPythonConfig(after, reach)];
    return edit(was.part, is.part, file.after ? withBasePart(was, is) : undefined);
  }
  if (name === 'Makefile' && reach.words.has('make') && file.before)
    return edit(reachedRules(before, reach.words), reachedRules(after, reach.words));
  const part = SETTINGS.find(([pattern]) => pattern.test(path))?.[1];
  if (part) return edit(part(before), part(after));
  const isConfig =
    RUNNER_CONFIG.test(name) ||
    Object.entries(TOOL_CONFIG).some(([tool, names]) => reach.words.has(tool) && names.test(name));
  return isConfig || (file.before && reach.files.has(path)) ? edit(before, after) : null;
}

function inManifest({ path, before, after }: ChangedFile, reach: CheckReach): CheckEdit | null {
  const [was, is] = [parseObject(textOf(before)), parseObject(textOf(after))];
  const [oldScripts, newScripts] = [objectIn(was.scripts), objectIn(is.scripts)];
  const reached = reachedScripts(textOf(before), reach.words);
  // A package that had no check, or only what `npm init` writes, has none to weaken.
  if (Object.values(reached).every((script) => script.includes('no test specified'))) {
    if (RUNNER_KEYS.every((key) => was[key] === undefined) && reach.words.has('npm')) return null;
  }
  const hooks = Object.keys(reached).flatMap((name) => [name, `pre${name}`, `post${name}`]);
  const scripts = [...new Set(hooks)].filter((name) => oldScripts[name] !== newScripts[name]);
  const keys = RUNNER_KEYS.filter((key) => JSON.stringify(was[key]) !== JSON.stringify(is[key]));
  if (scripts.length + keys.length === 0) return null;
  const pick = (from: typeof was, names: string[]): object =>
    Object.fromEntries(names.map((name) => [name, from[name]]));
  const shown = (manifest: typeof was): string =>
    JSON.stringify(
      { ...pick(objectIn(manifest.scripts), scripts), ...pick(manifest, keys) },
      null,
      2,
    );
  const restored = {
    ...is,
    ...pick(was, keys),
    scripts: { ...newScripts, ...pick(oldScripts, scripts) },
  };
  const isDisabled = (name: string): boolean => {
    const [old, now] = [reached[name], newScripts[name]];
    return old !== undefined && !cannotFail(old) && typeof now === 'string' && cannotFail(now);
  };
  // A formatter may be part of the check, so the file keeps its indentation.
  const indent = /^[ \t]+/m.exec(textOf(after))?.[0] ?? '';
  return {
    label: `${[...scripts, ...keys].map((name) => `"${name}"`).join(', ')} in ${path}`,
    restored: `${JSON.stringify(restored, null, indent)}\n`,
    disablesCheck: scripts.some(isDisabled),
    hunks: hunksOf(path, shown(was), shown(is)),
  };
}

function splitPythonConfig(text: string, { words }: CheckReach): SplitFile {
  const sections = sectionsOf(text);
  const isCheck = ({ name }: { name: string }): boolean => {
    const tool = /^(?:tool[.:])?([\w-]+)/.exec(name)?.[1] ?? '';
    if (tool === 'pytest' || tool === 'coverage') return true;
    return ['tox', 'mypy', 'ruff', 'flake8', 'pyright'].includes(tool) && words.has(tool);
  };
  const join = (some: typeof sections): string => some.map((each) => each.text).join('');
  return {
    part: join(sections.filter(isCheck)),
    rest: join(sections.filter((each) => !isCheck(each))),
  };
}

function gradleTestBlocks(text: string): string {
  const lines = linesOf(text);
  const start = /^\s*(test\s*[{.]|tasks\b.*(\btest\b|\bTest\b)|.*excludedTaskNames)/;
  return lines
    .flatMap((line, at) => (start.test(line) ? lines.slice(at, blockEnd(lines, at)) : []))
    .join('\n');
}

function matches(text: string, pattern: RegExp): string {
  return text.match(pattern)?.join('\n') ?? '';
}
