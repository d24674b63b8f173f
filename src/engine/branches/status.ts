import type { Forks } from '../forks/forks';
import { type Checkout, findCheckout, workspacePaths } from '../forks/git/checkout';
import { commitOf, isAncestor, listRefs } from '../forks/git/history';
import { currentBranch } from '../forks/git/obstacle';
import { presenceIn } from '../forks/git/presence';
import { mergeCommits } from '../forks/git/trees';
import {
  baseSource,
  counterpartsOf,
  localSource,
  remoteSource,
  wasTipOf,
} from '../forks/remote/behind';
import { withStorage } from '../forks/storage/objects';
import type { Environment } from '../resources/environment';
import {
  allRuns,
  type Branch,
  branchesOf,
  branchView,
  findBranch,
  landedWarnings,
  type Run,
  runUnderWayOn,
} from '../runs/view';
import { git } from '../system/git';
import { lastSeen, type PullRequestState, readWatch } from './watch-file';
import type { BranchStatus, GitStanding } from './wording';

/** The branches with work that is neither merged nor discarded, the newest first. It fetches nothing. */
export async function unmergedBranches(environment: Environment): Promise<BranchStatus[]> {
  const all = await branchStatuses(environment);
  return all.filter(({ standing }) => standing === 'unmerged');
}

/** How each of Vis's branches stands that git still has. */
export async function branchStatuses(environment: Environment): Promise<BranchStatus[]> {
  const branches = currentBranches(environment.state);
  const found = branches.length > 0 ? await findCheckout(environment.root) : null;
  if (!found) return [];
  const names = new Set(await listRefs(found, '%(refname:lstrip=2)', 'refs/heads'));
  const statuses: BranchStatus[] = [];
  for (const branch of branches.filter(({ name }) => names.has(name)))
    statuses.push(await branchStatus(branch, environment, withStorage(found)));
  return statuses;
}

/** Of branches with the same name, only the newest can still be in git. */
export function currentBranches(state: string): Branch[] {
  const oldestFirst = branchesOf(allRuns(state)).reverse();
  return [...new Map(oldestFirst.map((branch) => [branch.name, branch])).values()].reverse();
}

/** How the branch of a run stands. `null` for a run that lands in the user's files. */
export async function statusOfBranch(
  run: Run,
  environment: Environment,
  forks: Pick<Forks, 'repository'>,
): Promise<BranchStatus | null> {
  const branch = findBranch(environment.state, run);
  return branch && branchStatus(branch, environment, await forks.repository());
}

export async function branchStatus(
  branch: Branch,
  environment: Environment,
  checkout: Checkout,
): Promise<BranchStatus> {
  const { first, last, published } = branch;
  const view = branchView(last, environment.sibling(last.env));
  const { isOn, notices, problem } = readWatch(environment.state, branch.id);
  const seen = lastSeen(environment.state, branch);
  const tip = isNameTaken(branch, environment.state)
    ? undefined
    : await commitOf(checkout, `refs/heads/${branch.name}`);
  const { pushedCommit, ...inGit } = await standingInGit(branch, checkout, tip, seen);
  const hasFailed =
    published &&
    'why' in published &&
    !published.byHand &&
    (published.pushed || inGit.push !== 'done');
  return {
    ...inGit,
    name: branch.name,
    base: branch.base,
    env: first.env,
    run: view.id,
    subject: first.plan === null ? `todo ${first.jobs.find((job) => !job.merges)?.n}` : first.label,
    title: first.title,
    todos: view.jobs.flatMap(({ n, stage, merges }) => (stage === 'landed' && !merges && n) || []),
    total: view.total,
    warnings: landedWarnings(view).length,
    isRunning: runUnderWayOn(branch) !== undefined,
    url: branch.url,
    isClosed: !!seen && seen.state !== 'open',
    ci: seen && seen.head === pushedCommit ? seen.ci : 'none',
    review: seen?.review ?? 'none',
    isWatched: isOn,
    hasFailedPush: !!hasFailed && !published.pushed,
    problem: hasFailed ? [published.why, problem].filter(Boolean).join(' ') : problem,
    notices,
  };
}

/** Whether a later branch has its name. */
function isNameTaken({ name, first }: Branch, state: string): boolean {
  for (const { target, continues, started, ended } of allRuns(state)) {
    if (started <= first.started && ended !== null) break;
    if (started > first.started && target.to === 'branch' && target.branch === name && !continues)
      return true;
  }
  return false;
}

async function standingInGit(
  branch: Branch,
  checkout: Checkout,
  tip: string | undefined,
  seen: PullRequestState | undefined,
): Promise<GitStanding & { pushedCommit?: string }> {
  const current = await currentBranch(checkout);
  const counterparts = await counterpartsOf(checkout, { ...branch, pullRequestBase: seen?.base });
  const { target, pushed } = counterparts;
  const bases = [
    await localSource(checkout, branch.base),
    await remoteSource(checkout, counterparts.base),
  ].filter((source) => source !== undefined);
  const fallback = current === branch.name ? undefined : await localSource(checkout, current);
  const against = (await baseSource(checkout, branch, counterparts)) ?? fallback;
  const facts: GitStanding = {
    standing: 'unmerged',
    against: against?.name ?? null,
    behind: 0,
    conflicts: [],
    incoming: 0,
    push: target ? 'never' : 'no-remote',
  };
  if (!branch.hasCommits) return { ...facts, standing: 'empty' };

  const candidates = bases.length > 0 ? bases : [fallback ?? []].flat();
  for (const commit of new Set(candidates.map((source) => source.commit))) {
    if (await isMergedInto(checkout, branch, tip, commit)) return { ...facts, standing: 'merged' };
  }
  if (seen?.state === 'merged' && (!tip || (await isAncestor(checkout, tip, seen.head))))
    return { ...facts, standing: 'merged' };
  if (!tip) return { ...facts, standing: 'deleted' };

  const count = async (range: string): Promise<number> =>
    Number(await git(checkout, ['rev-list', '--count', range]));
  const behind = against ? await count(`${tip}..${against.commit}`) : 0;
  const merged = against && behind > 0 ? await mergeCommits(checkout, [tip, against.commit]) : null;
  return {
    ...facts,
    behind,
    conflicts: workspacePaths(checkout, merged?.conflicts ?? []),
    ...(pushed && {
      pushedCommit: pushed.commit,
      // After the user's own rebase, the remote only has older versions of their commits.
      incoming: (await wasTipOf(checkout, branch.name, pushed.commit))
        ? 0
        : await count(`${tip}..${pushed.commit}`),
      push: (await isAncestor(checkout, tip, pushed.commit)) ? 'done' : 'partly',
    }),
  };
}

/** Whether `commit` has all of the branch's work: by a merge, a rebase or a squash. */
async function isMergedInto(
  checkout: Checkout,
  { landings }: Branch,
  tip: string | undefined,
  commit: string,
): Promise<boolean> {
  const [first, last] = [landings[0], landings.at(-1)];
  if (tip === undefined) {
    if (!first || !last) return false;
    if (last.commit && (await isAncestor(checkout, last.commit, commit))) return true;
    const hasLast = (await presenceIn(checkout, commit, last)) === 'in';
    return hasLast && (await presenceIn(checkout, commit, first)) !== 'out';
  }
  if (await isAncestor(checkout, tip, commit)) return true;
  if (await isAncestor(checkout, commit, tip)) return false;
  const start = (await git(checkout, ['merge-base', commit, tip]).catch(() => '')) || tip;
  const trees = await git(checkout, ['rev-parse', `${start}^{tree}`, `${tip}^{tree}`]);
  const [before = '', after = ''] = trees.split('\n');
  return (
    before !== after &&
    (await presenceIn(checkout, commit, { before, after, commit: tip })) === 'in'
  );
}
