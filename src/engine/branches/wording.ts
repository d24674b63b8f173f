import type { CiState } from '../github/checks';
import type { ReviewState } from '../github/reviews';
import { counted, oneLine, visible } from '../system/text';
import type { WatchNotice } from './watch-file';

// How a branch stands, as data and in words. Pages import this, so it needs nothing of Node.

/** What git says of a branch, by the refs as they were last fetched. */
export interface GitStanding {
  readonly standing: 'unmerged' | 'merged' | 'deleted' | 'empty';
  /** What `behind` and `conflicts` are measured against, as `main` or `origin/main`. */
  readonly against: string | null;
  readonly behind: number;
  readonly conflicts: readonly string[];
  /** How many commits others have pushed to it. */
  readonly incoming: number;
  readonly push: 'no-remote' | 'never' | 'partly' | 'done';
}

export interface BranchStatus extends GitStanding {
  readonly name: string;
  readonly base: string | null;
  readonly env: string;
  /** The id of its latest run. */
  readonly run: string;
  /** What names it in a command, as `plan 2` or `todo 4`. */
  readonly subject: string;
  readonly title: string;
  /** The numbers of the to-dos that have landed on it, of `total` that were run. */
  readonly todos: readonly number[];
  readonly total: number;
  readonly warnings: number;
  readonly isRunning: boolean;
  /** The address of its pull request. */
  readonly url: string | null;
  /** That is no longer open, though the branch has work that its base lacks. */
  readonly isClosed: boolean;
  readonly ci: CiState;
  readonly review: ReviewState;
  readonly isWatched: boolean;
  readonly hasFailedPush: boolean;
  /** Why it was not pushed, or why its pull request is no longer watched. */
  readonly problem: string | null;
  readonly notices: readonly WatchNotice[];
}

export type BranchAction = 'merge' | 'sync' | 'pr' | 'discard';

const CI = { none: '', running: 'CI running', passed: 'CI passed', failed: 'CI failed' };
const REVIEW = {
  none: '',
  commented: 'has comments',
  approved: 'approved',
  'changes-requested': 'changes requested',
};

export function branchFacts(branch: BranchStatus): string[] {
  const { against, behind, conflicts, incoming, push, url, isClosed } = branch;
  return [
    conflicts.length > 0 && `conflicts with ${against}`,
    behind > 0 && `${behind} behind${conflicts.length > 0 ? '' : ` ${against}`}`,
    incoming > 0 && `${counted(incoming, 'commit')} pushed by others`,
    branch.hasFailedPush && 'not pushed',
    url === null
      ? push === 'done' && 'pushed'
      : `pull request #${/\d+$/.exec(url)?.[0]}${isClosed ? ' closed' : ''}`,
    push === 'partly' && !branch.hasFailedPush && 'has unpushed commits',
    CI[branch.ci],
    REVIEW[branch.review],
    branch.isWatched && 'watched',
  ].filter((fact): fact is string => !!fact);
}

/** What the user has to look at. The words may be anybody's. */
export function branchProblems({ standing, conflicts, problem, notices }: BranchStatus): string[] {
  if (standing !== 'unmerged') return [];
  return [
    ...(conflicts.length > 0 ? [`Conflicts in ${conflicts.join(', ')}`] : []),
    ...(problem === null ? [] : [problem]),
    ...notices.map(({ text, url }) => `${text} ${url}`),
  ].map((text) => visible(oneLine(text, 700)));
}

/** What can be done with it now, the likeliest first. */
export function branchActions(branch: BranchStatus): BranchAction[] {
  const { standing, isRunning, behind, conflicts, incoming, push, url } = branch;
  if (standing !== 'unmerged' || isRunning) return [];
  const mustSync = conflicts.length > 0 || incoming > 0;
  const actions: (BranchAction | false)[] = [
    mustSync && 'sync',
    !mustSync && url === null && 'merge',
    push !== 'no-remote' && 'pr',
    (mustSync || url !== null) && 'merge',
    // What a remote has is known only after a fetch, which is a part of syncing.
    !mustSync && (behind > 0 || push !== 'no-remote') && 'sync',
    'discard',
  ];
  return actions.filter((action) => action !== false);
}

/** As `vis plan merge 2`. */
export function branchCommand(
  { subject }: Pick<BranchStatus, 'subject'>,
  action: BranchAction,
): string {
  return `vis ${subject.replace(' ', ` ${action} `)}`;
}
