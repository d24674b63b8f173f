import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { readText } from '../../system/files';
import { allEnded, askGit } from '../../system/git';
import type { Checkout } from '../git/checkout';
import { listRefs } from '../git/history';
import { storageOf } from '../storage/objects';
import { bringFilterState } from './filter-state';
import { formatConfig, type GitSetting, readInheritedConfig } from './inherited-config';

/*
 * A fork's folder is laid out like this:
 *
 *   ID/.git        makes it an empty worktree of the user's repository
 *   ID/git/        the fork's own repository: refs, stash, config, index and new objects
 *   ID/git/ID/     its files
 *
 * Git looks upwards for a repository, and finds the fork's own first. Claude Code and Codex look
 * for `.git`, and so treat the files as part of a repository that the user has trusted. Vis's own
 * commands use the empty worktree's git folder, and never the config that a child can change.
 */

export interface OwnRepository {
  /** The commit to check out, on a branch of this name or else on none. */
  readonly head: string;
  readonly branch?: string;
  /** Only a fork that no vendor's agent is started in can have a `.git` among its files. */
  readonly forAgent: boolean;
}

/** The paths within a fork's `folder`. */
export function layoutOf(folder: string): Pick<Required<Checkout>, 'top' | 'ownGitDir' | 'index'> {
  const ownGitDir = join(folder, 'git');
  return { ownGitDir, top: join(ownGitDir, basename(folder)), index: join(ownGitDir, 'index') };
}

/** The folder that holds the whole fork. A fork that version 0.1 made is a plain worktree. */
export function folderOf({ top, ownGitDir }: Checkout): string {
  return ownGitDir ? dirname(ownGitDir) : top;
}

/** Gives `fork` a repository that starts with the user's refs, settings and hooks, and shares none. */
export async function createOwnRepository(
  parent: Checkout,
  fork: Checkout & { ownGitDir: string },
  { head, branch, forAgent }: OwnRepository,
): Promise<void> {
  const [listed, inherited] = await allEnded([
    listRefs(parent, '%(objectname) %(refname)', 'refs/heads', 'refs/remotes', 'refs/tags'),
    readInheritedConfig(parent),
  ]);
  const config = new Map([...inherited.global, ...inherited.local]);
  const refs = listed.filter((line) => !line.endsWith(` refs/heads/${branch}`));
  const own = (...names: string[]): string => join(fork.ownGitDir, ...names);
  for (const folder of ['objects/info', 'refs', 'info', 'hooks'])
    mkdirSync(own(folder), { recursive: true });
  mkdirSync(fork.top);
  const onBranch = branch === undefined ? [] : [`${head} refs/heads/${branch}`];
  writeFileSync(own('packed-refs'), [...refs, ...onBranch, ''].join('\n'));
  writeFileSync(own('HEAD'), branch === undefined ? `${head}\n` : `ref: refs/heads/${branch}\n`);
  writeFileSync(own('config'), formatConfig(ownSettings(fork, config)));
  writeFileSync(join(folderOf(fork), 'inherited-config'), formatConfig(inherited.local));
  writeFileSync(own('info/exclude'), excludesOf(fork));
  writeFileSync(globalConfigOf(fork), formatConfig(inherited.global));
  if (!forAgent) writeFileSync(join(fork.top, '.git'), 'gitdir: ..\n');
  linkToRepository(fork);
  for (const name of ['shallow', 'info/attributes', 'hooks']) {
    await copyIfThere(join(fork.commonDir, name), own(name));
  }
  await copyIfThere(join(fork.gitDir, 'info/sparse-checkout'), own('info/sparse-checkout'));
  if ([...config.keys()].some((key) => /^filter\.(?!lfs\.)/.test(key))) {
    await bringFilterState(parent.gitDir, fork);
  }
}

/** Writes the paths by which a fork finds the user's repository, again after that has moved. */
export function linkToRepository(fork: Checkout): void {
  const { gitDir, commonDir, ownGitDir } = fork;
  if (!existsSync(ownGitDir ?? fork.top)) return;
  replaceFile(join(folderOf(fork), '.git'), `gitdir: ${gitDir}\n`);
  if (!ownGitDir) return;
  const stores = [join(commonDir, 'objects'), join(storageOf(fork), 'objects')];
  replaceFile(join(ownGitDir, 'objects/info/alternates'), `${stores.join('\n')}\n`);
}

/** Git counts a repository that it finds above the files, with no `.git`, as a bare one. */
export async function ownRepositoryProblems(checkout: Checkout): Promise<string[]> {
  if ((await askGit(checkout, ['config', 'safe.bareRepository'])) !== 'explicit') return [];
  return [
    'Your git config has safe.bareRepository=explicit, so agents cannot run git in their forks. Their work still lands.',
  ];
}

/** Git then reads the fork's copy of the global and system settings, and `--global` changes that. */
export function gitVariables(fork: Checkout): Record<string, string> {
  if (!fork.ownGitDir) return {};
  return { GIT_CONFIG_GLOBAL: globalConfigOf(fork), GIT_CONFIG_NOSYSTEM: '1' };
}

/** Never writes through a link that a child has put in the file's place. */
export function replaceFile(path: string, content: string | Buffer): void {
  const draft = `${path}.new`;
  rmSync(draft, { force: true });
  writeFileSync(draft, content, { flag: 'wx' });
  renameSync(draft, path);
}

function ownSettings(fork: Checkout, inherited: Map<string, string | undefined>): GitSetting[] {
  // Git reads the format from no included file, and the name may come from a conditional include.
  const repeated = ['extensions.objectformat', 'user.name', 'user.email'];
  return [
    ['include.path', '../inherited-config'],
    ['core.repositoryFormatVersion', '1'],
    ['core.bare', 'false'],
    ['core.worktree', basename(fork.top)],
    ['core.splitIndex', 'false'],
    ['core.fsmonitor', 'false'],
    ['gc.auto', '0'],
    ['maintenance.auto', 'false'],
    ...[...inherited].filter(([key]) => repeated.includes(key)),
  ];
}

/** These only keep the child's own git tidy. What lands does not depend on them. */
function excludesOf({ commonDir, brought = [] }: Checkout): string {
  const patterns = brought.map((path) => `/${path.replace(/[*?[\\]/g, '\\$&')}`);
  return [readText(join(commonDir, 'info/exclude')) ?? '', ...patterns, ''].join('\n');
}

function globalConfigOf(fork: Checkout): string {
  return join(folderOf(fork), 'global-config');
}

/** Links are followed, so that nothing written to the copy reaches the user's files. */
async function copyIfThere(from: string, to: string): Promise<void> {
  const filter = (path: string): boolean => !path.endsWith('.sample') && existsSync(path);
  if (existsSync(from)) await cp(from, to, { recursive: true, dereference: true, filter });
}
