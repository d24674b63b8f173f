import { Refusal } from '../../system/errors';
import { askGit, git } from '../../system/git';
import { spawnManaged } from '../../system/managed-process';
import { resultOf } from '../../system/process-result';
import { childEnvironment, systemProgram, type Variables } from '../../system/programs';
import type { Checkout } from '../git/checkout';
import { commitOf } from '../git/history';

const FETCH_S = 5 * 60;
const OUTPUT_CHARACTERS = 2000;

/** A branch of a remote. */
export interface RemoteBranch {
  readonly remote: string;
  readonly name: string;
}

/** Whose credentials a command uses, and what ends it. */
export interface NetworkAccess {
  /** In place of this process's own environment. */
  readonly env?: Variables;
  readonly signal?: AbortSignal;
}

/** A branch of Vis's, and the user's branch that it started from. */
export interface BranchNames {
  readonly name: string;
  readonly base: string | null;
  /** What its pull request goes into, which a maintainer can change. */
  readonly pullRequestBase?: string;
}

export function trackingRef({ remote, name }: RemoteBranch): string {
  return `refs/remotes/${remote}/${name}`;
}

export async function remotesOf(checkout: Checkout): Promise<string[]> {
  return (await git(checkout, ['remote'])).split('\n').filter(Boolean);
}

/** Where the user would push the branch. `undefined` with no remote, or with several and no default. */
export async function pushTargetOf(
  checkout: Checkout,
  { name, base }: BranchNames,
): Promise<RemoteBranch | undefined> {
  const remotes = await remotesOf(checkout);
  const keys = [
    `branch.${name}.pushRemote`,
    'remote.pushDefault',
    `branch.${name}.remote`,
    `branch.${base}.pushRemote`,
  ];
  const named =
    remotes.length > 1
      ? [...(await Promise.all(keys.map((key) => askGit(checkout, ['config', key])))), 'origin']
      : remotes;
  const remote = named.find((each) => each !== undefined && remotes.includes(each));
  return remote === undefined ? undefined : { remote, name };
}

/** The remote's version of a local branch: the one that it tracks, or else that of the same name. */
export async function upstreamOf(
  checkout: Checkout,
  branch: string,
  fallbackRemote: string | undefined,
): Promise<RemoteBranch | undefined> {
  const format = '--format=%(upstream:remotename) %(upstream:remoteref)';
  const tracked = await git(checkout, ['for-each-ref', format, `refs/heads/${branch}`]);
  const [, remote, name] = /^(\S+) refs\/heads\/(\S+)$/.exec(tracked) ?? [];
  if (remote && name && remote !== '.') return { remote, name };
  const namesake = fallbackRemote ? { remote: fallbackRemote, name: branch } : undefined;
  return namesake && (await commitOf(checkout, trackingRef(namesake))) ? namesake : undefined;
}

/** The branch that pull requests go into unless they name another, if git knows it. */
export async function defaultBranchOf(
  checkout: Checkout,
  remote: string,
): Promise<RemoteBranch | undefined> {
  const prefix = trackingRef({ remote, name: '' });
  const head = await askGit(checkout, ['symbolic-ref', '--quiet', `${prefix}HEAD`]);
  return head ? { remote, name: head.slice(prefix.length) } : undefined;
}

/** Brings its tracking ref up to date, and deletes that if the remote has no such branch. */
export async function fetchBranch(
  checkout: Checkout,
  branch: RemoteBranch,
  direction: 'fetch' | 'push',
  access: NetworkAccess,
): Promise<void> {
  const { remote, name } = branch;
  const pushUrl = ['remote', 'get-url', '--push', '--', remote];
  const from = direction === 'push' ? await git(checkout, pushUrl) : remote;
  const options = ['--prune', '--no-tags', '--no-write-fetch-head', '--no-recurse-submodules'];
  // Unlike a name, a pattern that matches nothing is no error.
  const refspec = `+refs/heads/${name}*:${trackingRef(branch)}*`;
  const args = ['fetch', '--quiet', '--no-prune-tags', ...options, '--', from, refspec];
  const failure = await remoteGit(checkout, args, FETCH_S, access);
  if (failure !== null) throw new Refusal(`git could not fetch ${remote}/${name}: ${failure}`);
}

/** Runs a git command that uses the network, as the user. Gives its output if it fails, or `null`. */
export async function remoteGit(
  { top }: Checkout,
  args: readonly string[],
  seconds: number,
  { env = process.env, signal = new AbortController().signal }: NetworkAccess,
): Promise<string | null> {
  const started = spawnManaged(systemProgram('git'), args, {
    cwd: top,
    env: { ...childEnvironment(env), GIT_TERMINAL_PROMPT: '0' },
  });
  started.child.stdin?.end();
  const { code, output } = await resultOf(started, seconds, signal);
  return code === 0 ? null : output.trim().slice(-OUTPUT_CHARACTERS);
}
