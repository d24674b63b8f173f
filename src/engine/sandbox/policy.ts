import { existsSync, mkdirSync } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { ConfigLoader } from '../config/loader';
import { realPath } from '../config/narrow';
import { layoutOf } from '../forks/isolation/own-repository';
import { steadyNow } from '../system/clock';
import { Refusal, unless } from '../system/errors';
import { gitLines } from '../system/git';
import { isInside } from '../system/paths';
import type { Variables } from '../system/programs';
import { credentialPaths } from './credentials';
import { gitSettings } from './git-settings';
import { type PackageAccess, packageAccess } from './package-managers';

const ANSWERS_KEPT_MS = 5 * 60_000;

/** What git, the editor, Vis or an agent would run or obey in the user's own checkout. */
export const GUARDED_IN_CHECKOUT = ['.git', '.vscode', 'vis.yml', '.claude', '.codex', '.mcp.json'];

/** What a sandboxed command may do, whichever sandbox enforces it. All paths are real and exist. */
export interface SandboxPolicy {
  readonly writable: readonly string[];
  /** What must stay unchanged, even within `writable`. */
  readonly readOnly: readonly string[];
  /** Everything else can be read. */
  readonly unreadable: readonly string[];
  /** The hosts that it can reach, beside servers of its own on loopback. */
  readonly domains: readonly string[];
  /** What to add to its environment, so that the usual tools work within those limits. */
  readonly variables: Readonly<Record<string, string>>;
}

export interface SandboxRequest {
  /** The user's workspace. */
  readonly root: string;
  /** Where commands run: a fork, or `root` itself. */
  readonly cwd: string;
  /** `~/.vis`. */
  readonly home: string;
  readonly variables: Variables;
  /** More folders to write in, such as the record. */
  readonly writable?: readonly string[];
  /** Nothing outside the sandbox runs git in this fork, so its git config and hooks may change. */
  readonly agentless?: boolean;
}

const answers = new Map<string, { at: number; access: Promise<PackageAccess> }>();

/** The one policy for agents, checks, set-up commands and hooks. */
export async function sandboxPolicy(request: SandboxRequest): Promise<SandboxPolicy> {
  const { home, variables } = request;
  const [root, cwd] = [realPath(request.root), realPath(request.cwd)];
  refuseWildcards([root, cwd, home]);
  const { registries, caches } = await recentAccess(root, dirname(home), variables);
  const { domains } = new ConfigLoader(home, root).load().config.policy;
  const { folders, gitDir } = forkAt(cwd, realPath(join(home, 'forks')));
  const ownCaches = caches.map(realPath).filter((cache) => {
    // A project may keep its cache among its own files, and the fork then has one of its own.
    return !isInside(root, cache) && !isInside(cache, root) && !isInside(cache, realPath(home));
  });
  // A sandbox can only open a folder that exists.
  for (const cache of ownCaches)
    unless(['EACCES', 'EROFS', 'EPERM'], () => mkdirSync(cache, { recursive: true }));
  const existing = (paths: readonly string[]): string[] => [
    ...new Set(paths.filter(existsSync).map(realPath)),
  ];
  const writable = existing([...folders, ...(request.writable ?? []), ...ownCaches]);
  const guarded = existing([home, ...GUARDED_IN_CHECKOUT.map((name) => join(root, name))]);
  const [repository = ''] = await gitLines(root, ['rev-parse', '--git-common-dir']);
  return {
    writable,
    readOnly: existing([
      ...guarded.filter((path) => writable.some((folder) => isInside(folder, path))),
      // An agent's own program runs git in the fork, outside the sandbox.
      ...(gitDir && !request.agentless ? [join(gitDir, 'config'), join(gitDir, 'hooks')] : []),
      // Claude Code would open the repository of a linked worktree by itself.
      ...(repository ? [resolve(root, repository.trim())] : []),
    ]),
    unreadable: credentialPaths(home, variables),
    domains: [...new Set([...registries, ...domains])],
    // The keys are hidden, so a commit that had to be signed would fail. Vis signs what lands.
    variables: gitSettings(variables, { 'commit.gpgSign': 'false', 'tag.gpgSign': 'false' }),
  };
}

/** Every sandbox reads such a path as a pattern, and would guard other files than the ones meant. */
export function refuseWildcards(paths: readonly string[]): void {
  const path = paths.find((each) => /[*?[\]]/.test(each));
  if (path === undefined) return;
  throw new Refusal(
    `A sandbox cannot guard a path with *, ? or square brackets in it: ${path}. Rename that folder.`,
  );
}

/**
 * Returns the folders and the repository of the fork that contains `cwd`. They are derived from the
 * path, because an agent can make git report any folder.
 */
function forkAt(cwd: string, forks: string): { folders: string[]; gitDir?: string } {
  const [id] = relative(forks, cwd).split(sep);
  if (!id || !isInside(forks, cwd)) return { folders: [cwd] };
  const { top, ownGitDir } = layoutOf(join(forks, id));
  if (isInside(top, cwd)) return { folders: [cwd, top, ownGitDir], gitDir: ownGitDir };
  return { folders: [cwd, join(forks, id)] };
}

/** Asking takes a second or more, and a run needs the answer for every seat and check. */
function recentAccess(root: string, profile: string, variables: Variables): Promise<PackageAccess> {
  const known = answers.get(root);
  if (known && steadyNow() < known.at + ANSWERS_KEPT_MS) return known.access;
  const access = packageAccess(root, profile, variables);
  answers.set(root, { at: steadyNow(), access });
  return access;
}
