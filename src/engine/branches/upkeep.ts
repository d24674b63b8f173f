import type { ShellVariables } from '../agents/launch/shell-environment';
import type { Forks } from '../forks/forks';
import { isAncestor } from '../forks/git/history';
import {
  baseSource,
  counterpartsOf,
  fetchIncoming,
  localSource,
  type MergeSource,
} from '../forks/remote/behind';
import { fetchBranch } from '../forks/remote/remotes';
import type { Controller } from '../resources/controller';
import type { Runs } from '../runs/runs';
import {
  addMergeTodo,
  type Branch,
  leadingRunOf,
  type NewJob,
  type Run,
  type RunOptions,
} from '../runs/view';
import { lastSeen } from './watch-file';

// The runs that Vis starts to keep a branch mergeable: to sync it, or to answer its pull request.

export interface UpkeepContext {
  readonly runs: Runs;
  readonly forks: Forks;
  /** Acts as the system, in the branch's environment. */
  readonly controller: Controller;
  readonly variables: ShellVariables;
  /** Reads what agents need of the settings. */
  readonly prepare: () => Promise<void>;
  readonly signal?: AbortSignal;
}

export interface MissingCommits {
  /** What others have pushed to the branch. */
  readonly incoming?: MergeSource;
  /** Its base, if that has moved on. */
  readonly base?: MergeSource;
}

/** Fetches, and says what the branch lacks. With `local`, the user's own base counts in place of the remote's. */
export async function fetchMissing(
  branch: Branch,
  { forks, controller, variables: env, signal }: UpkeepContext,
  local = false,
): Promise<MissingCommits> {
  const checkout = await forks.repository();
  const pullRequestBase = lastSeen(controller.environment.state, branch)?.base;
  const known = await counterpartsOf(checkout, { ...branch, pullRequestBase });
  if (known.base && !local) await fetchBranch(checkout, known.base, 'fetch', { env, signal });
  const incoming =
    known.target && known.pushed && (await fetchIncoming(checkout, known.target, { env, signal }));
  const base = local
    ? await localSource(checkout, branch.base)
    : await baseSource(checkout, branch, known);
  for (const holder of [`refs/heads/${branch.name}`, ...(incoming ? [incoming.commit] : [])]) {
    if (base && (await isAncestor(checkout, base.commit, holder)))
      return { incoming, base: undefined };
  }
  return { incoming, base };
}

export interface UpkeepRequest {
  readonly purpose: NonNullable<Run['purpose']>;
  /** They are merged in this order, before any of `jobs` starts. */
  readonly merges: readonly (MergeSource | undefined)[];
  readonly jobs: readonly NewJob[];
  readonly options: Partial<RunOptions>;
}

/** Starts a run on the branch, with the agents and the check of its last. Gives its id, or `null` if there is nothing to do. */
export async function startUpkeep(
  branch: Branch,
  { purpose, merges, jobs: others, options }: UpkeepRequest,
  { runs, controller, variables, prepare }: UpkeepContext,
): Promise<string | null> {
  const jobs: NewJob[] = [];
  for (const source of merges)
    if (source) jobs.push(await addMergeTodo(controller, branch.name, source));
  jobs.push(...others);
  if (jobs.length === 0) return null;
  const { env, chosen, options: last } = leadingRunOf(branch);
  const request = {
    env,
    plan: null,
    todos: jobs.map(({ todo }) => todo),
    // What breaks the check here is a merge or the cause of a failed CI, and is the jobs' to fix.
    chosen: { ...chosen, check: last.check, attempts: 1, preflight: false, ...options },
    standalone: true,
    onBranch: { name: branch.name, base: branch.base, purpose, jobs },
  };
  await prepare();
  return (await runs.start(request, variables)).id;
}
