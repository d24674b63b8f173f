import { existsSync, readdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, delimiter, dirname, isAbsolute, join, relative, sep } from 'node:path';
import { realPath } from '../../config/narrow';
import type { ConfigVariables } from '../../config/variables';
import { type JailRequest, startJailed } from '../../sandbox/jail';
import type { Installation } from '../../system/installation';
import { isInside } from '../../system/paths';
import type { ManagedProcess } from '../../system/managed-process';
import type { FilePolicy } from './file-policy';
import { sha256 } from '../../system/hash';

export interface JailOptions {
  readonly installation: Installation;
  readonly root: string;
  readonly state: string;
  readonly policy: FilePolicy;
  readonly domains: readonly string[];
  readonly env: ConfigVariables;
}

/** The top-level folders that programs need in order to run. All others are hidden. */
const SYSTEM =
  /^(s?bin|lib.*|usr|etc|opt|var|run|dev|proc|sys|nix|snap|System|Library|Applications|private)$/;

/** Starts `command` in the jail that `policy.jail` asks for, which shows only the roots. */
export function startInJail(jail: JailOptions, command: string): ManagedProcess {
  const { installation, policy, state, env } = jail;
  const folder = sha256(policy.cwd).slice(0, 12);
  // The jail mounts a fork's files separately from its repository, which is in the parent folder.
  const inFork = forkAround(policy.cwd, policy.home).length > 0;
  const variables = inFork ? { ...env, GIT_DISCOVERY_ACROSS_FILESYSTEM: '1' } : env;
  return startJailed(installation, variables, {
    command,
    cwd: policy.cwd,
    lock: join(state, 'jails', folder),
    domains: [...jail.domains],
    filesystem: filesystemOf(jail),
  });
}

function filesystemOf({ installation, policy, root, env }: JailOptions): JailRequest['filesystem'] {
  const { roots, cwd, home } = policy;
  const paths = roots.map(({ path }) => path);
  const writable = roots.filter(({ access }) => access === 'read-write').map(({ path }) => path);
  const others = readdirSync('/')
    .filter((name) => !SYSTEM.test(name))
    .map((name) => `/${name}`);
  const hidden = [...others, dirname(home), tmpdir(), '/var/tmp'].filter(existsSync).map(realPath);
  const programs = (env.PATH ?? '')
    .split(delimiter)
    .filter((folder) => isAbsolute(folder))
    .flatMap((folder) =>
      basename(folder) === 'bin' ? [folder, join(dirname(folder), 'lib')] : [folder],
    )
    .filter((folder) => existsSync(folder) && !isInside(folder, dirname(home)));
  const readOnly = paths.filter(
    (path) => !writable.includes(path) && writable.some((outer) => isInside(outer, path)),
  );
  // The jail creates an empty file for a missing protected path, and a folder for its parent.
  const protectedPaths = policy
    .protectedPaths()
    .filter((path) => existsSync(path) || path !== join(cwd, '.vis'));
  const guarded = protectedPaths.filter(
    (path) => !protectedPaths.some((outer) => outer !== path && isInside(outer, path)),
  );
  const repositories = [join(root, '.git'), ...forkAround(cwd, home)];
  const readable = [...paths, ...programs, join(installation.dist, 'jail'), ...repositories];
  return {
    denyRead: [
      ...new Set([...hidden.filter((path) => !paths.some((each) => isInside(each, path))), home]),
    ],
    allowRead: readable
      .filter(existsSync)
      .flatMap((path) => withoutSubfolders(path, [...writable, home])),
    allowWrite: writable,
    denyWrite: [...guarded, ...readOnly, ...(isInside(home, cwd) ? [] : [home])],
  };
}

/** A fork's repository is in a folder above its files. */
function forkAround(cwd: string, home: string): string[] {
  const forks = join(home, 'forks');
  const [id = ''] = relative(forks, cwd).split(sep);
  return id && isInside(forks, cwd) ? [join(forks, id)] : [];
}

/** Lists `path` without the `holes` below it, which the jail would otherwise expose too. */
function withoutSubfolders(path: string, holes: readonly string[]): string[] {
  if (holes.includes(path)) return [];
  if (!holes.some((hole) => isInside(path, hole))) return [path];
  return readdirSync(path, { withFileTypes: true })
    .filter((entry) => !entry.isSymbolicLink())
    .flatMap((entry) => withoutSubfolders(join(path, entry.name), holes));
}
