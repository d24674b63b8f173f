import type { CheckOptions, CheckResult } from '../fork';
import { type Checkout, workspaceOf } from '../git/checkout';
import { baseOn } from '../git/trees';
import type { WorktreeRequest, Worktrees } from '../worktrees/worktrees';
import type { ShellCommand } from './command';

/** A worktree that holds one tree and nothing of any fork, for a check or for commit hooks. */
export interface CheckWorktree {
  readonly checkout: Checkout;
  readonly folder: string;
  /** The environment of its commands, with its ports. */
  readonly variables: () => Promise<NodeJS.ProcessEnv>;
  readonly run: (command: ShellCommand) => Promise<CheckResult>;
}

interface CheckWorktreeRequest extends Pick<WorktreeRequest, 'ofBranch' | 'recurring' | 'staged'> {
  readonly name?: string;
  readonly tree: string;
  readonly parent?: string;
}

/** Gives what `work` does, or the result of an install or set-up that failed. */
export async function withCheckWorktree<T>(
  worktrees: Worktrees,
  checkout: Checkout,
  { tree, parent: history, ...rest }: CheckWorktreeRequest,
  options: CheckOptions,
  work: (worktree: CheckWorktree) => Promise<T>,
): Promise<T | CheckResult> {
  const request = { name: 'check', history, ...rest, signal: options.signal };
  const worktree = await worktrees.add(checkout, await baseOn(checkout, tree, history), request);
  try {
    const commands = worktrees.commands(worktree);
    const quietly = { ...options, onStart: undefined, timeoutSeconds: undefined };
    const installed = await commands.install(quietly);
    if (installed?.passed === false) return installed;
    const setUp = await commands.setUp(quietly);
    if (setUp?.passed === false) return setUp;
    return await work({
      checkout: worktree.checkout,
      folder: workspaceOf(worktree.checkout),
      variables: () => commands.variables(),
      run: (command) => commands.run(command, options),
    });
  } finally {
    await worktrees.remove(worktree);
  }
}
