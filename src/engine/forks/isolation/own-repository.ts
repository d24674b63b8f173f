import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { readText } from '../../system/files';
import { allEnded, askGit, git, gitList } from '../../system/git';
import type { Checkout } from '../git/checkout';
import { storageOf } from '../storage/objects';
import { shareFilterState } from './filter-state';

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

/** The places within a fork's `folder`. */
export function layoutOf(folder: string): Pick<Required<Checkout>, 'top' | 'ownGitDir' | 'index'> {
  const ownGitDir = join(folder, 'git');
  return { ownGitDir, top: join(ownGitDir, basename(folder)), index: join(ownGitDir, 'index') };
}

/** All of a fork. One that version 0.1 made is a plain worktree. */
export function folderOf({ top, ownGitDir }: Checkout): string {
  return ownGitDir ? dirname(ownGitDir) : top;
}

/** Gives `fork` a repository that starts with the user's refs, settings and hooks, and shares none. */
export async function createOwnRepository(
  parent: Checkout,
  fork: Checkout & { ownGitDir: string },
  { head, branch, forAgent }: OwnRepository,
): Promise<void> {
  const format = '--format=%(objectname) %(refname)';
  const [listed, settings] = await allEnded([
    git(parent, ['for-each-ref', format, 'refs/heads', 'refs/remotes', 'refs/tags']),
    gitList(parent, ['config', '-z', '--list']),
  ]);
  const config = new Map(
    settings.map((each) => each.split('\n', 2) as [string, string | undefined]),
  );
  const refs = listed.split('\n').filter((line) => line && !line.endsWith(` refs/heads/${branch}`));
  const own = (...names: string[]): string => join(fork.ownGitDir, ...names);
  for (const folder of ['objects/info', 'refs', 'info', 'hooks'])
    mkdirSync(own(folder), { recursive: true });
  mkdirSync(fork.top);
  const onBranch = branch === undefined ? [] : [`${head} refs/heads/${branch}`];
  writeFileSync(own('packed-refs'), [...refs, ...onBranch, ''].join('\n'));
  writeFileSync(own('HEAD'), branch === undefined ? `${head}\n` : `ref: refs/heads/${branch}\n`);
  writeFileSync(own('config'), configOf(fork, config, forAgent));
  writeFileSync(own('info/exclude'), excludesOf(fork));
  writeFileSync(globalConfigOf(fork), includes(globalConfigs()));
  if (!forAgent) writeFileSync(join(fork.top, '.git'), 'gitdir: ..\n');
  linkToRepository(fork);
  for (const name of ['shallow', 'info/attributes', 'hooks']) {
    await copyIfThere(join(fork.commonDir, name), own(name));
  }
  await copyIfThere(join(fork.gitDir, 'info/sparse-checkout'), own('info/sparse-checkout'));
  if ([...config.keys()].some((key) => /^filter\.(?!lfs\.)/.test(key))) {
    for (const gitDir of [fork.gitDir, fork.ownGitDir])
      await shareFilterState(parent.gitDir, gitDir);
  }
}

/** Writes the paths by which a fork finds the user's repository, again after that has moved. */
export function linkToRepository(fork: Checkout): void {
  const { gitDir, commonDir, ownGitDir } = fork;
  if (!existsSync(ownGitDir ?? fork.top)) return;
  replaceFile(join(folderOf(fork), '.git'), `gitdir: ${gitDir}\n`);
  if (!ownGitDir) return;
  const configs = [join(commonDir, 'config'), join(gitDir, 'config.worktree')];
  replaceFile(join(folderOf(fork), 'inherited-config'), includes(configs));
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

/** So that `git config --global` in a fork changes a file of the fork's. */
export function gitVariables(fork: Checkout): Record<string, string> {
  return fork.ownGitDir ? { GIT_CONFIG_GLOBAL: globalConfigOf(fork) } : {};
}

/** Never writes through a link that a child has put in the file's place. */
export function replaceFile(path: string, content: string | Buffer): void {
  const draft = `${path}.new`;
  rmSync(draft, { force: true });
  writeFileSync(draft, content, { flag: 'wx' });
  renameSync(draft, path);
}

function configOf(
  fork: Checkout,
  inherited: Map<string, string | undefined>,
  forAgent: boolean,
): string {
  const section = (name: string, values: Record<string, string | undefined>): string =>
    Object.entries(values)
      .map(([key, value]) =>
        value === undefined ? '' : `[${name}]\n\t${key} = ${quoted(value)}\n`,
      )
      .join('');
  return [
    includes(['../inherited-config']),
    section('core', {
      repositoryFormatVersion: '1',
      bare: 'false',
      worktree: basename(fork.top),
      splitIndex: 'false',
      fsmonitor: 'false',
    }),
    section('extensions', { objectFormat: inherited.get('extensions.objectformat') }),
    section('gc', { auto: '0' }),
    section('maintenance', { auto: 'false' }),
    // They may come from a conditional include that only the user's own folder matches.
    section('user', { name: inherited.get('user.name'), email: inherited.get('user.email') }),
    // A fork's history can hold the user's untracked files, and work that nobody has checked.
    section('url "agents-do-not-push://"', { pushInsteadOf: forAgent ? '' : undefined }),
  ].join('');
}

/** These only keep the child's own git tidy. What lands does not depend on them. */
function excludesOf({ commonDir, brought = [] }: Checkout): string {
  const patterns = brought.map((path) => `/${path.replace(/[*?[\\]/g, '\\$&')}`);
  return [readText(join(commonDir, 'info/exclude')) ?? '', ...patterns, ''].join('\n');
}

function globalConfigOf(fork: Checkout): string {
  return join(folderOf(fork), 'global-config');
}

function globalConfigs({ GIT_CONFIG_GLOBAL, XDG_CONFIG_HOME } = process.env): string[] {
  if (GIT_CONFIG_GLOBAL) return [GIT_CONFIG_GLOBAL];
  return [
    XDG_CONFIG_HOME ? join(XDG_CONFIG_HOME, 'git/config') : '~/.config/git/config',
    '~/.gitconfig',
  ];
}

function includes(paths: string[]): string {
  return paths.map((path) => `[include]\n\tpath = ${quoted(path)}\n`).join('');
}

function quoted(value: string): string {
  return `"${value.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
}

/** Links are followed, so that nothing written to the copy reaches the user's files. */
async function copyIfThere(from: string, to: string): Promise<void> {
  const filter = (path: string): boolean => !path.endsWith('.sample') && existsSync(path);
  if (existsSync(from)) await cp(from, to, { recursive: true, dereference: true, filter });
}
