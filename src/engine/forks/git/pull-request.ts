import { askGit, git } from '../../system/git';
import { resultOf } from '../../system/process-result';
import { findProgram, systemProgram, childEnvironment } from '../../system/programs';
import { spawnTethered } from '../../system/tether';
import { commitOf } from './branches';
import type { Checkout } from './checkout';
import { currentBranch } from './obstacle';

export interface PullRequest {
  readonly branch: string;
  /** The branch to merge into. Unless the remote has one of this name, its default branch. */
  readonly base: string | null;
  readonly title: string;
  readonly body: string;
  readonly signal?: AbortSignal;
  /** For git and `gh`, in place of this process's own. */
  readonly env?: NodeJS.ProcessEnv;
}

export type OpenedPullRequest =
  { readonly url: string } | { readonly pushed: boolean; readonly why: string };

/** A push runs the user's `pre-push` hook, which may be a whole test suite. */
const PUSH_S = 30 * 60;
const DRY_RUN_S = 30;
const GH_S = 120;
/** GitHub's own limits. */
const MAX_TITLE = 256;
const MAX_BODY = 65_000;

const UNATTENDED = {
  GIT_TERMINAL_PROMPT: '0',
  GH_PROMPT_DISABLED: '1',
  GH_NO_UPDATE_NOTIFIER: '1',
  NO_COLOR: '1',
};

/** Pushes the branch, never by force, and opens a draft unless one is open for it already. */
export async function openPullRequest(
  checkout: Checkout,
  request: PullRequest,
): Promise<OpenedPullRequest> {
  const { branch, base, title, body, signal = new AbortController().signal } = request;
  const env = { ...childEnvironment(request.env ?? process.env), ...UNATTENDED };
  const run = (
    seconds: number,
    program: string,
    args: string[],
    input = '',
  ): ReturnType<typeof resultOf> => {
    const started = spawnTethered(program, args, { cwd: checkout.top, env });
    started.child.stdin?.end(input);
    return resultOf(started, seconds, signal);
  };

  const ref = `refs/heads/${branch}`;
  if (!(await commitOf(checkout, ref)))
    return { pushed: false, why: `There is no branch ${branch}.` };
  const remotes = (await git(checkout, ['remote'])).split('\n').filter(Boolean);
  const remote = await remoteAmong(checkout, remotes, request);
  if (!remote) return { pushed: false, why: remotes.length > 0 ? WHICH_REMOTE : NO_REMOTE };
  const push = await run(PUSH_S, systemProgram('git'), [
    'push',
    '--set-upstream',
    '--',
    remote,
    `${ref}:${ref}`,
  ]);
  if (push.code !== 0) return { pushed: false, why: `git push failed: ${endOf(push.output)}` };

  const gh = findProgram('gh', env);
  if (!gh) return { pushed: true, why: 'The GitHub CLI, gh, is not installed.' };
  const head = remotes.length > 1 ? await ownedBy(checkout, remote, branch) : branch;
  const known = base !== null && (await commitOf(checkout, `refs/remotes/${remote}/${base}`));
  const args = [
    `--head=${head}`,
    ...(known ? [`--base=${base}`] : []),
    `--title=${cut(title, MAX_TITLE)}`,
  ];
  const created = await run(
    GH_S,
    gh,
    ['pr', 'create', '--draft', ...args, '--body-file=-'],
    cut(body, MAX_BODY),
  );
  const open = ['--json=url,state', '--jq=select(.state == "OPEN").url'];
  const { code, output } =
    created.code === 0 ? created : await run(GH_S, gh, ['pr', 'view', ...open, '--', head]);
  const url = code === 0 && /^https?:\/\/\S+\/pull\/\d+$/m.exec(output)?.[0];
  return url
    ? { url }
    : { pushed: true, why: `gh opened no pull request: ${endOf(created.output)}` };
}

/** Why a push of `branch` would fail, or `null`. It sends nothing, and runs no hook. */
export async function whyNoPush(
  checkout: Checkout,
  branch: string,
  given: NodeJS.ProcessEnv = process.env,
): Promise<string | null> {
  const remotes = (await git(checkout, ['remote'])).split('\n').filter(Boolean);
  const base = await currentBranch(checkout);
  const remote = await remoteAmong(checkout, remotes, { branch, base });
  if (!remote) return remotes.length > 0 ? WHICH_REMOTE : NO_REMOTE;
  const ref = `refs/heads/${branch}`;
  const source = (await commitOf(checkout, ref)) ? ref : 'HEAD';
  const args = ['push', '--dry-run', '--no-verify', '--', remote, `${source}:${ref}`];
  const env = { ...childEnvironment(given), ...UNATTENDED };
  const started = spawnTethered(systemProgram('git'), args, { cwd: checkout.top, env });
  started.child.stdin?.end();
  const { code, output } = await resultOf(started, DRY_RUN_S, new AbortController().signal);
  return code === 0 ? null : endOf(output);
}

const NO_REMOTE = 'The repository has no remote to push to.';
const WHICH_REMOTE = 'Say which remote to push to: git config remote.pushDefault NAME';

/** The one that the user pushes to. */
async function remoteAmong(
  checkout: Checkout,
  remotes: string[],
  { branch, base }: Pick<PullRequest, 'branch' | 'base'>,
): Promise<string | undefined> {
  const keys = [`branch.${branch}.pushRemote`, 'remote.pushDefault', `branch.${branch}.remote`];
  const named = await Promise.all(
    [...keys, `branch.${base}.pushRemote`].map((key) => askGit(checkout, ['config', key])),
  );
  const only = remotes.length === 1 ? remotes : [];
  return [...named, 'origin', ...only].find((name) => name && remotes.includes(name));
}

/** With an upstream remote, `gh` would look for an unqualified branch there, not in the user's fork. */
async function ownedBy(checkout: Checkout, remote: string, branch: string): Promise<string> {
  const url = await git(checkout, ['remote', 'get-url', '--', remote]);
  const owner = /[:/]([\w-]+)\/[^/]+\/?$/.exec(url)?.[1];
  return owner ? `${owner}:${branch}` : branch;
}

function cut(text: string, length: number): string {
  const characters = [...text];
  return characters.length > length ? `${characters.slice(0, length - 1).join('')}…` : text;
}

function endOf(output: string): string {
  return output.trim().slice(-2000);
}
