import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { readText, writeText } from '../system/files';
import { allEnded, askGit, git, gitFailure, type GitResult, tryGit } from '../system/git';
import { VIS_IDENTITY } from '../system/git';
import { systemProgram } from '../system/programs';
import type { Checkout } from './checkout';
import type { Rewritten } from './destination';
import type { LandOptions, Refused } from './fork';
import { inTrial, type Trial } from './trial';
import type { Worktrees } from './worktrees';

type Hook = 'pre-commit' | 'prepare-commit-msg' | 'commit-msg';

const MESSAGE_HOOKS: readonly Hook[] = ['prepare-commit-msg', 'commit-msg'];
/** Time to type a passphrase or touch a key. */
const SIGNING_S = 5 * 60;
const TRIAL_SIGNING_S = 30;
const AS_USER = { asUser: true };

/** A commit that is yet to be made on `branch`. */
export interface Draft {
  readonly branch: string;
  readonly parent: string;
  readonly tree: string;
}

/** A commit that no branch knows of yet, as `git commit` would make it for the user. */
export async function commitAsUser(
  worktrees: Worktrees,
  checkout: Checkout,
  draft: Draft,
  { message = 'Land the work of an agent', signal }: LandOptions,
): Promise<string | Refused | Rewritten> {
  const hooks = ['pre-commit', ...MESSAGE_HOOKS] as const;
  const text = await runHooks(worktrees, checkout, draft, { hooks, message, signal });
  return typeof text === 'string' ? writeCommit(checkout, draft, text, SIGNING_S, signal) : text;
}

/** What the message hooks have against `message`, if anything. */
export async function tryMessage(
  worktrees: Worktrees,
  checkout: Checkout,
  draft: Draft,
  message: string,
  signal?: AbortSignal,
): Promise<Refused | null> {
  const hooks = MESSAGE_HOOKS;
  return refusalIn(await runHooks(worktrees, checkout, draft, { hooks, message, signal }));
}

/** Whether the `pre-commit` hook and signing work. No ref moves. */
export async function tryCommit(
  worktrees: Worktrees,
  checkout: Checkout,
  draft: Draft,
  signal?: AbortSignal,
): Promise<Refused | null> {
  const message = 'Test that commits can be made';
  const hooks = ['pre-commit'] as const;
  return (
    refusalIn(await runHooks(worktrees, checkout, draft, { hooks, message, signal })) ??
    refusalIn(await writeCommit(checkout, draft, message, TRIAL_SIGNING_S, signal))
  );
}

function refusalIn(result: string | Refused | Rewritten): Refused | null {
  return typeof result !== 'string' && result.status === 'refused' ? result : null;
}

async function writeCommit(
  checkout: Checkout,
  { parent, tree }: Draft,
  input: string,
  seconds: number,
  signal?: AbortSignal,
): Promise<string | Refused> {
  const [setting, env] = await allEnded([
    askGit(checkout, ['config', '--type=bool', 'commit.gpgSign']),
    identityOf(checkout),
  ]);
  const signs = setting === 'true';
  const args = ['commit-tree', ...(signs ? ['-S'] : []), '-p', parent, tree];
  const late = AbortSignal.timeout(seconds * 1000);
  try {
    const either = AbortSignal.any(signal ? [signal, late] : [late]);
    const made = await tryGit(checkout, args, { ...AS_USER, input, env, signal: either });
    if (made.code === 0) return made.stdout.toString().trim();
    return refusedBy(made, signs ? 'signing' : 'other');
  } catch (error) {
    if (!late.aborted) throw error;
    const output = `The commit was not signed within ${seconds} seconds. The key may be locked.`;
    return { status: 'refused', cause: 'signing', output };
  }
}

export function refusedBy(
  { stdout, stderr }: GitResult,
  cause: Refused['cause'] = 'other',
): Refused {
  return { status: 'refused', cause, output: `${stdout.toString()}${stderr}`.trim().slice(-6000) };
}

/** Nothing, unless git does not know who the user is. */
export async function identityOf(checkout: Checkout): Promise<Record<string, string>> {
  return (await askGit(checkout, ['var', 'GIT_AUTHOR_IDENT'], AS_USER)) ? {} : VIS_IDENTITY;
}

/**
 * A relative `core.hooksPath` is taken from the user's own checkout: it may be ignored, as Husky's
 * is, and a fork must not supply it.
 */
async function hooksFolder(checkout: Checkout): Promise<string> {
  const found = await tryGit(checkout, ['rev-parse', '--git-path', 'hooks'], AS_USER);
  if (found.code !== 0) throw gitFailure('rev-parse', found);
  return resolve(checkout.top, found.stdout.toString().replace(/\n$/, ''));
}

/** Runs those of `hooks` that the user has, with the work staged. Gives the message they leave. */
async function runHooks(
  worktrees: Worktrees,
  checkout: Checkout,
  draft: Draft,
  request: { hooks: readonly Hook[]; message: string; signal?: AbortSignal },
): Promise<string | Refused | Rewritten> {
  const folder = await hooksFolder(checkout);
  const hooks = request.hooks.filter((hook) => existsSync(join(folder, hook)));
  const message = `${request.message.trim()}\n`;
  if (hooks.length === 0) return message;
  const result = await inTrial(
    worktrees,
    checkout,
    { ...draft, ofBranch: true, recurring: true },
    { signal: request.signal },
    (trial) => runHooksIn(trial, folder, hooks, draft, message),
  );
  if (typeof result === 'string' || 'status' in result) return result;
  return { status: 'refused', cause: 'other', output: result.output };
}

async function runHooksIn(
  { checkout, run }: Trial,
  folder: string,
  hooks: readonly Hook[],
  { parent, tree }: Draft,
  message: string,
): Promise<string | Refused | Rewritten> {
  await git(checkout, ['update-ref', '--no-deref', 'HEAD', parent]);
  const file = join(checkout.gitDir, 'COMMIT_EDITMSG');
  writeText(file, message);
  const given = { 'pre-commit': [], 'prepare-commit-msg': [file, 'message'], 'commit-msg': [file] };
  for (const hook of hooks) {
    const args = ['-c', `core.hooksPath=${folder}`, 'hook', 'run', '--ignore-missing', hook, '--'];
    const { passed, output } = await run([systemProgram('git'), ...args, ...given[hook]]);
    const cause = hook === 'pre-commit' ? 'hook' : 'message';
    if (!passed) return { status: 'refused', cause, output: `The ${hook} hook failed.\n${output}` };
  }
  const staged = await git(checkout, ['write-tree']);
  if (staged !== tree) return { status: 'rewritten', tree: staged };
  const left = await git(checkout, ['stripspace'], readText(file));
  if (left) return `${left}\n`;
  return { status: 'refused', cause: 'message', output: 'A hook left the message empty.' };
}
