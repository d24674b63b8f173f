import { join, posix, resolve } from 'node:path';
import { Refusal } from '../../system/errors';
import { pathsIn } from '../../system/files';
import { git, gitFailure, type GitLocation, tryGit } from '../../system/git';
import { orElse } from '../worktrees/disk';

/** A git working tree, and the workspace's place in it. */
export interface Checkout extends GitLocation {
  readonly top: string;
  readonly gitDir: string;
  /** The git folder that all the repository's worktrees share. */
  readonly commonDir: string;
  /** The way from `top` to the workspace: empty, or ending in a slash. */
  readonly prefix: string;
  /** For a fork: the repository that git finds from inside it. Vis's own commands never use it. */
  readonly ownGitDir?: string;
  /** For a fork: when its files had been checked out, by the file system's clock. */
  readonly filledAt?: number;
  /** For a fork of a branch, whose submodules stay submodules until they are edited. */
  readonly ofBranch?: boolean;
  /** For a fork: the paths that were copied into it, which are never part of its work. */
  readonly brought?: readonly string[];
}

/** The first git that merges without a working tree. */
const OLDEST_GIT = { major: 2, minor: 38 };

/** `null` where git does not keep the folder's files, or is not installed. */
export async function findCheckout(folder: string): Promise<Checkout | null> {
  const asked = ['--show-toplevel', '--absolute-git-dir', '--git-common-dir', '--show-prefix'];
  const found = await tryGit({ top: folder }, ['rev-parse', ...asked]).catch(
    orElse(null, 'ENOENT'),
  );
  if (!found || found.stderr.includes('not a git repository')) return null;
  if (found.code !== 0) throw gitFailure('rev-parse', found);
  const [top = '', gitDir = '', common = '', prefix = ''] = found.stdout.toString().split('\n');
  if (prefix && (await isIgnored(folder))) return null;
  assertRecent(await git({ top }, ['version']));
  return { top: resolve(top), gitDir: resolve(gitDir), commonDir: resolve(folder, common), prefix };
}

async function isIgnored(folder: string): Promise<boolean> {
  const args = ['--no-literal-pathspecs', 'check-ignore', '--quiet', '.'];
  return (await tryGit({ top: folder }, args)).code === 0;
}

export function assertRecent(version: string): void {
  const [major = 0, minor = 0] = version.match(/\d+/g)?.map(Number) ?? [];
  if ((major - OLDEST_GIT.major || minor - OLDEST_GIT.minor) >= 0) return;
  throw new Refusal(
    `Forks need git ${OLDEST_GIT.major}.${OLDEST_GIT.minor} or later, and this is ${version}.`,
  );
}

export function indexOf({ index, gitDir }: Checkout): string {
  return index ?? join(gitDir, 'index');
}

export function workspaceOf({ top, prefix }: Checkout): string {
  return resolve(top, prefix);
}

/** A path that git gave, as seen from the workspace. */
export function fromWorkspace({ prefix }: Checkout, path: string): string {
  return posix.relative(`/${prefix}`, `/${path}`);
}

/** Paths that git gave, as the user is shown them. */
export function workspacePaths(checkout: Checkout, paths: readonly string[]): string[] {
  return paths.map((path) => fromWorkspace(checkout, path) || '.');
}

/** The git folder of each of the repository's worktrees. */
export function gitDirsOf({ commonDir }: Checkout): string[] {
  return [commonDir, ...pathsIn(join(commonDir, 'worktrees'))];
}
