import { existsSync } from 'node:fs';
import { join, posix, relative, resolve, sep } from 'node:path';
import ignore from 'ignore';
import { Refusal } from '../../system/errors';
import { readText } from '../../system/files';
import { allEnded, gitList } from '../../system/git';
import { groupBy } from '../../system/group-by';
import { isInside } from '../../system/paths';
import { type Checkout, workspaceOf } from '../git/checkout';
import { isWithin } from '../worktrees/disk';
import { instructionPlaceOf, INSTRUCTIONS, instructionsAt } from './instructions';
import { packageFields } from './package-json';

/** What package managers install inside a project, at any depth. */
const INSTALLED = [
  'node_modules',
  '.pnp.cjs',
  '.pnp.loader.mjs',
  '.yarn/cache',
  '.yarn/unplugged',
  '.yarn/install-state.gz',
  '.husky/_',
  'bower_components',
  '__pypackages__',
  'vendor',
  'vendor/bundle',
  'Pods',
  '.dart_tool',
];

/** The fields of a `package.json` that name the files which others load. */
const ENTRY_POINTS = ['main', 'module', 'types', 'bin', 'exports', 'files'];

/** What is copied into a fork. Paths start at the top of the repository. */
export interface Brought {
  readonly paths: readonly string[];
  /** Those of `paths` that are a workspace package's build, which a check may make anew. */
  readonly builds: readonly string[];
  /** The entries of `forks.bring` that match nothing. */
  readonly unmatched: readonly string[];
}

/** Dependencies and agent instructions that git ignores, and whatever the user has named. */
export async function findBrought(from: Checkout, bring: readonly string[]): Promise<Brought> {
  const entries = bring.filter((entry) => !entry.startsWith('!'));
  const [ignored, unignored, named] = await allEnded([
    untracked(from, ['--ignored', '--exclude-standard']),
    untracked(from, ['--exclude-standard']),
    allEnded(entries.map((entry) => matchesOf(from, entry))),
  ]);
  const builds = ignored.filter((path) => isPackageBuild(from.top, path));
  const candidates = ignored.flatMap((path) => [path, ...knownInside(from.top, path)]);
  const instructions = await allEnded(candidates.map((path) => instructionsAt(from.top, path)));
  const found = [
    ...candidates.filter((path) => isDependency(from.top, path)),
    ...instructions.flat(),
    // Before Python 3.13, a new environment does not ignore itself.
    ...unignored.filter((path) => isEnvironment(join(from.top, path))),
    ...builds,
    ...named.flat(),
    ...(await includedBy(from, ignored)),
  ];
  const negated = bring.filter((entry) => entry.startsWith('!'));
  const leftOut = ignore().add(negated.map((entry) => patternOf(from, entry.slice(1))));
  const neverForked = new Set(['.git', `${from.prefix}.vis`]);
  const wanted = new Set(
    found.filter((path) => !isWithin(path, neverForked) && !leftOut.ignores(`${path}/`)),
  );
  const paths = [...wanted].filter((path) => !isWithin(posix.dirname(path), wanted)).sort();
  return {
    paths,
    builds: builds.filter((path) => paths.includes(path)),
    unmatched: entries.filter((_, at) => named[at]?.length === 0),
  };
}

/** One line for what is brought, and one for each entry that matches nothing. */
export function describeBrought({ paths, builds, unmatched }: Brought): string[] {
  const groups = groupBy(paths, (path) =>
    builds.includes(path)
      ? 'the builds of workspace packages'
      : (instructionPlaceOf(path) ?? posix.basename(path)),
  );
  const names = [...groups].map(([name, all]) =>
    all.length === 1 ? all[0] : `${name} (${all.length} places)`,
  );
  return [
    ...(names.length > 0 ? [`Each fork gets a copy of ${names.join(', ')}.`] : []),
    ...unmatched.map((entry) => `forks.bring names ${entry}, which matches nothing.`),
  ];
}

function isDependency(top: string, path: string): boolean {
  return (
    INSTALLED.some((name) => `/${path}`.endsWith(`/${name}`)) ||
    isEnvironment(join(top, path)) ||
    (posix.basename(path) === 'deps' && existsSync(join(top, path, '../mix.exs')))
  );
}

/** The dependencies and instructions directly in an ignored folder, such as `.yarn` or `.claude`. */
function knownInside(top: string, path: string): string[] {
  return [...INSTALLED, ...INSTRUCTIONS]
    .filter((name) => name.startsWith(`${posix.basename(path)}/`))
    .map((name) => posix.join(posix.dirname(path), name))
    .filter((inner) => existsSync(join(top, inner)));
}

/** A Python environment can have any name. */
function isEnvironment(folder: string): boolean {
  return ['pyvenv.cfg', 'conda-meta'].some((name) => existsSync(join(folder, name)));
}

/** The packages of a workspace load each other's builds through links in `node_modules`. */
function isPackageBuild(top: string, path: string): boolean {
  const [folder, name] = [posix.dirname(path), posix.basename(path)];
  if (folder === '.' || name.startsWith('.')) return false;
  const fields = packageFields(readText(join(top, folder, 'package.json')), ENTRY_POINTS);
  return [`"${name}"`, `"${name}/`, `"./${name}"`, `"./${name}/`].some((it) => fields.includes(it));
}

/** An entry is a path if there is such a file, and otherwise a glob. */
async function matchesOf(from: Checkout, entry: string): Promise<string[]> {
  const source = resolve(workspaceOf(from), entry);
  if (!isInside(from.top, source)) {
    throw new Refusal(`forks.bring names ${entry}, which is outside the repository.`);
  }
  if (!existsSync(source)) return matching(from, `--exclude=${patternOf(from, entry)}`);
  const path = relative(from.top, source).replaceAll(sep, '/') || '.';
  const tracked = await gitList(from, ['ls-files', '-z', '--', path]);
  if (tracked.length === 0) return [path];
  // What an agent adds to a folder that git tracks is work, so only the rest counts as brought.
  return [...(await untracked(from, ['--', path])), ...tracked.filter((each) => each === path)];
}

function patternOf({ prefix }: Checkout, entry: string): string {
  return posix.join('/', prefix, entry.replaceAll(sep, '/'));
}

/** `.worktreeinclude` names, in the syntax of `.gitignore`, the ignored files that a worktree needs. */
async function includedBy(from: Checkout, ignored: string[]): Promise<string[]> {
  const file = join(from.top, '.worktreeinclude');
  if (!existsSync(file)) return [];
  const all = new Set(ignored);
  return (await matching(from, `--exclude-from=${file}`)).filter((path) => isWithin(path, all));
}

async function matching(from: Checkout, patterns: string): Promise<string[]> {
  const paths = await untracked(from, ['--ignored', patterns]);
  // Git also lists a folder that does not match, if all that is in it does.
  return paths.filter((path, at) => !paths[at + 1]?.startsWith(`${path}/`));
}

async function untracked(from: Checkout, args: string[]): Promise<string[]> {
  const paths = await gitList(from, ['ls-files', '-z', '--others', '--directory', ...args]);
  return paths.map((path) => path.replace(/\/$/, ''));
}
