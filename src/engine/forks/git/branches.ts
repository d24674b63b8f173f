import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Refusal } from '../../system/errors';
import {
  git,
  gitFailure,
  gitList,
  type GitOptions,
  type GitResult,
  tryGit,
} from '../../system/git';
import { type Conflict, refused, type Refused } from '../fork';
import { identityOf, refusedBy } from '../landing/user-commit';
import { preserve, withoutStorage } from '../storage/objects';
import { type Checkout, workspacePaths } from './checkout';
import { commitOf, isAncestor, listRefs } from './history';
import { currentBranch } from './obstacle';
import { conflictIn, differences, mergeCommits } from './trees';

export interface StartedBranch {
  readonly branch: string;
  /** The commit that it starts from, and the branch that was checked out. */
  readonly base: string;
  readonly from: string | null;
  /** The user has changes outside the record that are not on it. */
  readonly uncommitted: boolean;
}

export type MergeResult =
  | { readonly status: 'merged'; readonly commit: string; readonly stashed: boolean }
  /** The user has uncommitted changes that git would not merge over. */
  | { readonly status: 'in-the-way'; readonly paths: string[] }
  | Conflict
  | Refused;

const MAX_NAME_LETTERS = 40;
const MAX_RACES = 10;

/** Its commits are kept in Vis's storage. False if git refuses, as for one that is checked out. */
export async function deleteBranch(checkout: Checkout, branch: string): Promise<boolean> {
  const tip = await commitOf(checkout, `refs/heads/${branch}`);
  if (tip) await preserve(checkout, [tip]);
  return (await tryGit(withoutStorage(checkout), ['branch', '-D', '--', branch])).code === 0;
}

export async function startBranch(checkout: Checkout, name: string): Promise<StartedBranch> {
  const base = await commitOf(checkout, 'HEAD');
  if (!base) throw new Refusal(`${checkout.top} has no commit to start a branch from.`);
  const uncommitted = (await statusOf(checkout, 'normal')).some(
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
  const refs = await listRefs(checkout, '%(refname)', 'refs/heads', 'refs/remotes');
  const taken = refs.map((ref) => ref.toLowerCase().replace(/^refs\/(heads|remotes\/[^/]+)\//, ''));
  // A branch cannot also be a folder of branches.
  const stem = taken.includes('vis') ? `vis-${slug}` : `vis/${slug}`;
  for (let n = 1; ; n++) {
    const branch = n === 1 ? stem : `${stem}-${n}`;
    if (!taken.some((each) => `${each}/`.startsWith(`${branch}/`))) return branch;
  }
}

/** The user's own `git merge`, except that a conflict or a failing hook leaves nothing begun. */
export async function mergeBranch(
  checkout: Checkout,
  branch: string,
  stash: boolean,
): Promise<MergeResult> {
  const tip = await commitOf(checkout, `refs/heads/${branch}`);
  if (!tip) return refused('other', `There is no branch ${branch}.`);
  const current = await currentBranch(checkout);
  if (current === null || current === branch) {
    const output = `The workspace is on ${current ?? 'no branch'}. Switch to the branch that is to get the work.`;
    return refused('other', output);
  }
  const { tree, conflicts } = await mergeCommits(checkout, ['HEAD', tip]);
  if (conflicts.length > 0) return conflictIn(checkout, conflicts);
  const env = await identityOf(checkout);
  const inTheWay = await changesInTheWay(checkout, tree, await isAncestor(checkout, 'HEAD', tip));
  const stashed = inTheWay.length > 0;
  if (stashed && !stash) return { status: 'in-the-way', paths: workspacePaths(checkout, inTheWay) };
  const asUser = (args: string[], options: GitOptions = {}): Promise<GitResult> =>
    tryGit({ top: checkout.top }, args, { asUser: true, env, ...options });
  if (stashed) {
    const push = ['stash', 'push', '--include-untracked', `--message=Before merging ${branch}`];
    const result = await asUser([...push, '--pathspec-from-file=-', '--pathspec-file-nul'], {
      env: { ...env, GIT_LITERAL_PATHSPECS: '0' },
      input: inTheWay.map((path) => `:(literal)${path}`).join('\0'),
    });
    if (result.code !== 0) return refusedBy(result);
  }
  const args = ['merge', '--no-edit', '--no-overwrite-ignore', '--end-of-options', branch];
  const merged = await asUser(args);
  if (merged.code === 0)
    return { status: 'merged', commit: await git(checkout, ['rev-parse', 'HEAD']), stashed };
  if (existsSync(join(checkout.gitDir, 'MERGE_HEAD'))) await git(checkout, ['merge', '--abort']);
  if (stashed) await asUser(['stash', 'pop', '--index']);
  return refusedBy(merged);
}

/** Changes to the files that the merge changes. Unless it fast-forwards, git also refuses whatever is staged. */
async function changesInTheWay(
  checkout: Checkout,
  tree: string,
  isFastForward: boolean,
): Promise<string[]> {
  const changed = new Set((await differences(checkout, 'HEAD', tree)).map(({ path }) => path));
  return (await statusOf(checkout, 'all'))
    .filter((line) => changed.has(line.slice(3)) || (!isFastForward && /^[^ ?]/.test(line)))
    .map((line) => line.slice(3));
}

function statusOf(checkout: Checkout, untracked: 'normal' | 'all'): Promise<string[]> {
  const args = ['status', '--porcelain', '-z', '--no-renames', `--untracked-files=${untracked}`];
  return gitList(checkout, args);
}
