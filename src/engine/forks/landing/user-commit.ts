import { allEnded, askGit, type GitResult, tryGit, VIS_IDENTITY } from '../../system/git';
import type { Checkout } from '../git/checkout';
import type { Rewritten } from './destination';
import type { LandOptions, Refused } from '../fork';
import { type DraftCommit, type Hook, runHooks } from './hooks';
import type { Worktrees } from '../worktrees/worktrees';

const MESSAGE_HOOKS: readonly Hook[] = ['prepare-commit-msg', 'commit-msg'];
/** Time to type a passphrase or touch a key. */
const SIGNING_S = 5 * 60;
const TEST_SIGNING_TIMEOUT_S = 30;
const AS_USER = { asUser: true };

/** A commit that is on no branch yet, as `git commit` would make it for the user. */
export async function commitAsUser(
  worktrees: Worktrees,
  checkout: Checkout,
  draft: DraftCommit,
  { message = 'Land the work of an agent', signal }: LandOptions,
): Promise<string | Refused | Rewritten> {
  const hooks = ['pre-commit', ...MESSAGE_HOOKS] as const;
  const text = await runHooks(worktrees, checkout, draft, { hooks, message, signal });
  return typeof text === 'string' ? writeCommit(checkout, draft, text, SIGNING_S, signal) : text;
}

/** Why the commit message hooks reject `message`, if they do. */
export async function tryMessage(
  worktrees: Worktrees,
  checkout: Checkout,
  draft: DraftCommit,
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
  draft: DraftCommit,
  signal?: AbortSignal,
): Promise<Refused | null> {
  const message = 'Test that commits can be made';
  const hooks = ['pre-commit'] as const;
  return (
    refusalIn(await runHooks(worktrees, checkout, draft, { hooks, message, signal })) ??
    refusalIn(await writeCommit(checkout, draft, message, TEST_SIGNING_TIMEOUT_S, signal))
  );
}

function refusalIn(result: string | Refused | Rewritten): Refused | null {
  return typeof result !== 'string' && result.status === 'refused' ? result : null;
}

async function writeCommit(
  checkout: Checkout,
  { parent, tree, merge }: DraftCommit,
  input: string,
  seconds: number,
  signal?: AbortSignal,
): Promise<string | Refused> {
  const [setting, env] = await allEnded([
    askGit(checkout, ['config', '--type=bool', 'commit.gpgSign']),
    identityOf(checkout),
  ]);
  const signs = setting === 'true';
  const parents = ['-p', parent, ...(merge ? ['-p', merge.commit] : [])];
  const args = ['commit-tree', ...(signs ? ['-S'] : []), ...parents, tree];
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

/** Variables for a fallback author. Empty if git knows the user's identity. */
export async function identityOf(checkout: Checkout): Promise<Record<string, string>> {
  return (await askGit(checkout, ['var', 'GIT_AUTHOR_IDENT'], AS_USER)) ? {} : VIS_IDENTITY;
}
