import { allEnded, askGit, type GitResult, tryGit, VIS_IDENTITY } from '../../system/git';
import { refused, type Refused } from '../fork';
import type { Checkout } from '../git/checkout';
import type { Worktrees } from '../worktrees/worktrees';
import type { Rewritten } from './destination';
import { type DraftCommit, type Hook, runHooks } from './hooks';

const MESSAGE_HOOKS: readonly Hook[] = ['prepare-commit-msg', 'commit-msg'];
/** Time to type a passphrase or touch a key. */
const SIGNING_S = 5 * 60;
const TEST_SIGNING_TIMEOUT_S = 30;
const AS_USER = { asUser: true };

/** Commits a draft as `git commit` would for the user, with their hooks and key. No ref moves. */
export class UserCommit {
  constructor(
    private readonly worktrees: Worktrees,
    private readonly checkout: Checkout,
    private readonly draft: DraftCommit,
    private readonly signal?: AbortSignal,
  ) {}

  async make(message = 'Land the work of an agent'): Promise<string | Refused | Rewritten> {
    const text = await this.runHooks(['pre-commit', ...MESSAGE_HOOKS], message);
    return typeof text === 'string' ? this.write(text, SIGNING_S) : text;
  }

  /** Why the commit message hooks reject `message`, if they do. */
  async tryMessage(message: string): Promise<Refused | null> {
    return refusalIn(await this.runHooks(MESSAGE_HOOKS, message));
  }

  /** Why the `pre-commit` hook or signing fails, if one does. */
  async tryCommit(): Promise<Refused | null> {
    const message = 'Test that commits can be made';
    return (
      refusalIn(await this.runHooks(['pre-commit'], message)) ??
      refusalIn(await this.write(message, TEST_SIGNING_TIMEOUT_S))
    );
  }

  private runHooks(hooks: readonly Hook[], message: string): Promise<string | Refused | Rewritten> {
    const { worktrees, checkout, draft, signal } = this;
    return runHooks(worktrees, checkout, draft, { hooks, message, signal });
  }

  private async write(input: string, seconds: number): Promise<string | Refused> {
    const { checkout, draft, signal } = this;
    const [setting, env] = await allEnded([
      askGit(checkout, ['config', '--type=bool', 'commit.gpgSign']),
      identityOf(checkout),
    ]);
    const signs = setting === 'true';
    const parents = ['-p', draft.parent, ...(draft.merge ? ['-p', draft.merge.commit] : [])];
    const args = ['commit-tree', ...(signs ? ['-S'] : []), ...parents, draft.tree];
    const late = AbortSignal.timeout(seconds * 1000);
    try {
      const either = AbortSignal.any(signal ? [signal, late] : [late]);
      const made = await tryGit(checkout, args, { ...AS_USER, input, env, signal: either });
      if (made.code === 0) return made.stdout.toString().trim();
      return refusedBy(made, signs ? 'signing' : 'other');
    } catch (error) {
      if (!late.aborted) throw error;
      const output = `The commit was not signed within ${seconds} seconds. The key may be locked.`;
      return refused('signing', output);
    }
  }
}

function refusalIn(result: string | Refused | Rewritten): Refused | null {
  return typeof result !== 'string' && result.status === 'refused' ? result : null;
}

export function refusedBy(
  { stdout, stderr }: GitResult,
  cause: Refused['cause'] = 'other',
): Refused {
  return refused(cause, `${stdout.toString()}${stderr}`.trim().slice(-6000));
}

/** Variables for a fallback author. Empty if git knows the user's identity. */
export async function identityOf(checkout: Checkout): Promise<Record<string, string>> {
  return (await hasIdentity(checkout)) ? {} : VIS_IDENTITY;
}

export async function hasIdentity(checkout: Checkout): Promise<boolean> {
  return !!(await askGit(checkout, ['var', 'GIT_AUTHOR_IDENT'], AS_USER));
}
