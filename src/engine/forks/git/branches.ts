import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Refusal } from '../../system/errors';
import { askGit, git, gitFailure, gitList, tryGit } from '../../system/git';
import type { Checkout } from './checkout';
import type { Conflict, Refused } from '../fork';
import { currentBranch } from './obstacle';
import { conflictIn, mergeCommits } from './trees';
import { identityOf, refusedBy } from '../landing/user-commit';

export interface StartedBranch {
  readonly branch: string;
  /** The commit that it starts from, and the branch that was checked out. */
  readonly base: string;
  readonly from: string | null;
  /** The user has changes outside the record that are not on it. */
  readonly uncommitted: boolean;
}

export type MergeResult =
  { readonly status: 'merged'; readonly commit: string } | Conflict | Refused;

const MAX_NAME_LETTERS = 40;
const MAX_RACES = 10;

export function commitOf(checkout: Checkout, name: string): Promise<string | undefined> {
  return askGit(checkout, ['rev-parse', '--quiet', '--verify', `${name}^{commit}`]);
}

export async function startBranch(checkout: Checkout, name: string): Promise<StartedBranch> {
  const base = await commitOf(checkout, 'HEAD');
  if (!base) throw new Refusal(`${checkout.top} has no commit to start a branch from.`);
  const asked = ['status', '--porcelain', '-z', '--no-renames', '--untracked-files=normal'];
  const uncommitted = (await gitList(checkout, asked)).some(
    (line) => !line.slice(3).startsWith(`${checkout.prefix}.vis/`),
  );
  const from = await currentBranch(checkout);
  for (let attempt = 1; ; attempt++) {
    const branch = await freeName(checkout, name);
    const args = ['update-ref', '-m', 'vis: start', `refs/heads/${branch}`, base, ''];
    const made = await tryGit(checkout, args);
    if (made.code === 0) return { branch, base, from, uncommitted };
    if (attempt === MAX_RACES) throw gitFailure('update-ref', made);
  }
}

/** A name that is unused locally and on every remote, ignoring case. */
async function freeName(checkout: Checkout, name: string): Promise<string> {
  const words = name
    .toLowerCase()
    .normalize()
    .match(/[\p{L}\p{M}\p{N}]+/gu) ?? ['run'];
  const letters = [...words.join('-')];
  const start = letters.slice(0, MAX_NAME_LETTERS + 1).join('');
  const slug = letters.length > MAX_NAME_LETTERS ? start.replace(/-[^-]*$|.$/u, '') : start;
  const refs = await git(checkout, [
    'for-each-ref',
    '--format=%(refname)',
    'refs/heads',
    'refs/remotes',
  ]);
  const taken = refs
    .toLowerCase()
    .replace(/^refs\/(heads|remotes\/[^/]+)\//gm, '')
    .split('\n');
  // A branch cannot also be a folder of branches.
  const stem = taken.includes('vis') ? `vis-${slug}` : `vis/${slug}`;
  for (let n = 1; ; n++) {
    const branch = n === 1 ? stem : `${stem}-${n}`;
    if (!taken.some((each) => `${each}/`.startsWith(`${branch}/`))) return branch;
  }
}

/** The user's own `git merge`, except that a conflict or a failing hook leaves nothing begun. */
export async function mergeBranch(checkout: Checkout, branch: string): Promise<MergeResult> {
  const tip = await commitOf(checkout, `refs/heads/${branch}`);
  if (!tip) return { status: 'refused', cause: 'other', output: `There is no branch ${branch}.` };
  const current = await currentBranch(checkout);
  if (current === null || current === branch) {
    const output = `The workspace is on ${current ?? 'no branch'}. Switch to the branch that is to get the work.`;
    return { status: 'refused', cause: 'other', output };
  }
  const { conflicts } = await mergeCommits(checkout, ['HEAD', tip]);
  if (conflicts.length > 0) return conflictIn(checkout, conflicts);
  const args = ['merge', '--no-edit', '--no-overwrite-ignore', '--end-of-options', branch];
  const env = await identityOf(checkout);
  const merged = await tryGit({ top: checkout.top }, args, { asUser: true, env });
  if (merged.code === 0)
    return { status: 'merged', commit: await git(checkout, ['rev-parse', 'HEAD']) };
  if (existsSync(join(checkout.gitDir, 'MERGE_HEAD'))) await git(checkout, ['merge', '--abort']);
  return refusedBy(merged);
}
