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

const HOOKS = ['pre-commit', 'prepare-commit-msg', 'commit-msg'];
/** Time to type a passphrase or touch a key. */
const SIGNING_MS = 5 * 60_000;
const AS_USER = { asUser: true };

interface Draft {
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
  const [hooks, signs, env] = await allEnded([
    hooksOf(checkout),
    askGit(checkout, ['config', '--type=bool', 'commit.gpgSign']),
    identityOf(checkout),
  ]);
  const text = `${message.trim()}\n`;
  const input = hooks
    ? await inTrial(
        worktrees,
        checkout,
        { ...draft, ofBranch: true, recurring: true },
        { signal },
        (trial) => runHooks(trial, hooks, draft, text),
      )
    : text;
  if (typeof input !== 'string') {
    return 'status' in input ? input : { status: 'refused', output: input.output };
  }
  const args = ['commit-tree', ...(signs === 'true' ? ['-S'] : []), '-p', draft.parent, draft.tree];
  const late = AbortSignal.timeout(SIGNING_MS);
  try {
    const either = AbortSignal.any(signal ? [signal, late] : [late]);
    const made = await tryGit(checkout, args, { ...AS_USER, input, env, signal: either });
    return made.code === 0 ? made.stdout.toString().trim() : refusedBy(made);
  } catch (error) {
    if (!late.aborted) throw error;
    return { status: 'refused', output: 'The commit was not signed within five minutes.' };
  }
}

export function refusedBy({ stdout, stderr }: GitResult): Refused {
  return { status: 'refused', output: `${stdout.toString()}${stderr}`.trim().slice(-6000) };
}

/** Nothing, unless git does not know who the user is. */
export async function identityOf(checkout: Checkout): Promise<Record<string, string>> {
  return (await askGit(checkout, ['var', 'GIT_AUTHOR_IDENT'], AS_USER)) ? {} : VIS_IDENTITY;
}

/**
 * The folder of the user's hooks, if it has one for commits. A relative `core.hooksPath` is taken
 * from the user's own checkout: it may be ignored, as Husky's is, and a fork must not supply it.
 */
async function hooksOf(checkout: Checkout): Promise<string | undefined> {
  const found = await tryGit(checkout, ['rev-parse', '--git-path', 'hooks'], AS_USER);
  if (found.code !== 0) throw gitFailure('rev-parse', found);
  const folder = resolve(checkout.top, found.stdout.toString().replace(/\n$/, ''));
  return HOOKS.some((hook) => existsSync(join(folder, hook))) ? folder : undefined;
}

/** Runs them with the work staged, and gives the message that they leave. */
async function runHooks(
  { checkout, run }: Trial,
  folder: string,
  { parent, tree }: Draft,
  message: string,
): Promise<string | Refused | Rewritten> {
  await git(checkout, ['update-ref', '--no-deref', 'HEAD', parent]);
  const file = join(checkout.gitDir, 'COMMIT_EDITMSG');
  writeText(file, message);
  const given = [[], [file, 'message'], [file]];
  for (const [at, hook] of HOOKS.entries()) {
    if (!existsSync(join(folder, hook))) continue;
    const args = ['-c', `core.hooksPath=${folder}`, 'hook', 'run', '--ignore-missing', hook, '--'];
    const { passed, output } = await run([systemProgram('git'), ...args, ...(given[at] ?? [])]);
    if (!passed) return { status: 'refused', output: `The ${hook} hook failed.\n${output}` };
  }
  const staged = await git(checkout, ['write-tree']);
  if (staged !== tree) return { status: 'rewritten', tree: staged };
  const left = await git(checkout, ['stripspace'], readText(file));
  return left ? `${left}\n` : { status: 'refused', output: 'A hook left the message empty.' };
}
