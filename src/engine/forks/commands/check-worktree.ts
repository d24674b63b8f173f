import { type Checkout, workspaceOf } from '../git/checkout';
import type { ShellCommand } from './command';
import { type CheckOptions, type CheckResult } from '../fork';
import { baseOn } from '../git/trees';
import type { WorktreeRequest, Worktrees } from '../worktrees/worktrees';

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
  { tree, parent, ...request }: CheckWorktreeRequest,
  options: CheckOptions,
  work: (worktree: CheckWorktree) => Promise<T>,
): Promise<T | CheckResult> {
  const base = await baseOn(checkout, tree, parent);
  const worktree = await worktrees.add(checkout, base, {
    name: 'check',
    history: parent,
    ...request,
    signal: options.signal,
  });
  try {
    const quietly = { ...options, onStart: undefined, timeoutSeconds: undefined };
    const installed = await worktrees.install(worktree, quietly);
    if (installed?.passed === false) return installed;
    const setUp = await worktrees.setUp(worktree, quietly);
    if (setUp?.passed === false) return setUp;
    const run = (command: ShellCommand): Promise<CheckResult> =>
      worktrees.run(command, worktree, options);
    const variables = (): Promise<NodeJS.ProcessEnv> => worktrees.variablesOf(worktree);
    return await work({
      checkout: worktree.checkout,
      folder: workspaceOf(worktree.checkout),
      variables,
      run,
    });
  } finally {
    await worktrees.remove(worktree);
  }
}
