import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { unless } from '../../system/errors';
import { readText } from '../../system/files';
import { askGit, gitList } from '../../system/git';
import type { Checkout } from '../git/checkout';
import type { ShellCommand } from '../commands/command';
import { packageFields } from './package-json';

/** Ecosystems whose build tool fetches what it needs, such as Go and Rust, need no entry. */
interface Ecosystem {
  /** Globs for the names of its manifests. */
  readonly manifests: readonly string[];
  /** By the lockfile that tells which package manager a project uses. */
  readonly managers: Readonly<Record<string, string>>;
  /** For a manifest with no lockfile. */
  readonly unlocked?: (top: string, manifest: string) => Install | undefined;
}

export interface Install {
  /** From the top of the repository. */
  readonly folder: string;
  readonly command: ShellCommand;
}

const NPM = 'npm install --no-audit --no-fund';

const ECOSYSTEMS: readonly Ecosystem[] = [
  {
    manifests: ['package.json', 'pnpm-workspace.yaml'],
    managers: {
      'pnpm-lock.yaml': 'pnpm install',
      'yarn.lock': 'yarn install',
      'bun.lock': 'bun install',
      'bun.lockb': 'bun install',
      'package-lock.json': NPM,
      'npm-shrinkwrap.json': NPM,
    },
    unlocked: (top, manifest) => ({
      folder: nearest(top, manifest, 'node_modules') ?? posix.dirname(manifest),
      command: `${NPM} --no-package-lock`,
    }),
  },
  {
    manifests: ['pyproject.toml', 'requirements*.txt', 'setup.py', 'setup.cfg', 'Pipfile'],
    managers: {
      'uv.lock': 'uv sync --inexact',
      'poetry.lock': 'poetry install',
      'pdm.lock': 'pdm install',
      'Pipfile.lock': 'pipenv sync --dev',
    },
    unlocked: pipInstall,
  },
  { manifests: ['composer.json'], managers: { 'composer.lock': 'composer install' } },
  { manifests: ['Gemfile'], managers: { 'Gemfile.lock': 'bundle install' } },
  { manifests: ['mix.exs'], managers: { 'mix.lock': 'mix deps.get' } },
  { manifests: ['Podfile'], managers: { 'Podfile.lock': 'pod install' } },
];

/** A change to any other field of a `package.json`, such as a script, installs nothing. */
const DEPENDENCY_FIELDS = [
  'dependencies',
  'devDependencies',
  'optionalDependencies',
  'peerDependencies',
  'overrides',
  'resolutions',
  'workspaces',
  'pnpm',
];

export const ENVIRONMENTS = ['.venv', 'venv', 'env'];
export const ENVIRONMENT_BIN = process.platform === 'win32' ? 'Scripts' : 'bin';

/** The manifests and lockfiles of a tree that differ from those that the user installed from. */
export async function changedManifests(from: Checkout, tree: string): Promise<string[]> {
  const globs = ECOSYSTEMS.flatMap(namesOf).map((name) => `:(glob)**/${name}`);
  const asked = ['diff-index', '-z', '--name-only', '--diff-filter=a', tree, '--', ...globs];
  const paths = [];
  for (const path of await gitList(from, ['--no-literal-pathspecs', ...asked])) {
    const wanted = needsOf(path, await askGit(from, ['cat-file', 'blob', `${tree}:${path}`]));
    const installed = unless(['EISDIR'], () => readText(join(from.top, path)));
    if (wanted !== needsOf(path, installed)) paths.push(path);
  }
  return paths;
}

/** What brings the packages in the fork at `top` up to date with these manifests. */
export function installsFor(top: string, manifests: readonly string[]): Install[] {
  const installs = manifests.flatMap((manifest) => installFor(top, manifest) ?? []);
  return [...new Map(installs.map((each) => [JSON.stringify(each), each])).values()];
}

function installFor(top: string, manifest: string): Install | undefined {
  const name = posix.basename(manifest).replace(/^requirements.*/, 'requirements*.txt');
  const ecosystem = ECOSYSTEMS.find((each) => namesOf(each).includes(name));
  for (const folder of foldersAbove(manifest)) {
    for (const [lockfile, command] of Object.entries(ecosystem?.managers ?? {})) {
      if (existsSync(join(top, folder, lockfile))) return { folder, command };
    }
  }
  return ecosystem?.unlocked?.(top, manifest);
}

/** Only into the fork's own environment: any other is the user's. */
function pipInstall(top: string, manifest: string): Install | undefined {
  const [folder, name] = [posix.dirname(manifest), posix.basename(manifest)];
  if (name === 'Pipfile') return undefined;
  const what = name.endsWith('.txt') ? ['--requirement', name] : ['--editable', '.'];
  for (const environment of ENVIRONMENTS) {
    const above = nearest(top, manifest, join(environment, 'pyvenv.cfg'));
    if (above === undefined) continue;
    const path = join(top, above, environment);
    const python = join(path, ENVIRONMENT_BIN, 'python');
    // An environment that uv made has no pip.
    const byUv = /^uv *=/m.test(readText(join(path, 'pyvenv.cfg')) ?? '');
    const command: ShellCommand = byUv
      ? ['uv', 'pip', 'install', '--python', python, ...what]
      : [python, '-m', 'pip', 'install', ...what];
    return { folder, command };
  }
  return undefined;
}

function namesOf({ manifests, managers }: Ecosystem): string[] {
  return [...manifests, ...Object.keys(managers)];
}

function needsOf(path: string, text: string | undefined): string {
  if (posix.basename(path) === 'package.json') return packageFields(text, DEPENDENCY_FIELDS);
  return text?.replaceAll('\r\n', '\n').trim() ?? '';
}

/** The closest folder above `path` that holds `name`. */
function nearest(top: string, path: string, name: string): string | undefined {
  return foldersAbove(path).find((folder) => existsSync(join(top, folder, name)));
}

function foldersAbove(path: string): string[] {
  const folder = posix.dirname(path);
  return folder === '.' ? [folder] : [folder, ...foldersAbove(folder)];
}
