import { lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { unless } from '../../system/errors';
import { askGit } from '../../system/git';
import type { Checkout } from '../git/checkout';
import { isAncestor } from '../git/history';
import { BASE_MESSAGE } from '../git/trees';
import { withoutStorage } from '../storage/objects';
import type { Worktree } from '../worktrees/registry';

/** What a child has made of its fork's history. */
export interface OwnCommits {
  /** The commit that they grow from: the fork's base, unless the child has moved to another. */
  readonly start: string | undefined;
  /** Oldest first, and without merges. */
  readonly messages: string[];
  /** The commits that it has merged in, the latest first. */
  readonly merged: string[];
}

const MAX_REF_FILE_BYTES = 2 ** 20;

/** A fork's checkout, from which the child's own objects can be read as well. */
export function withOwnObjects(fork: Checkout): Checkout {
  return { ...fork, alternate: fork.ownGitDir && join(fork.ownGitDir, 'objects') };
}

export async function ownCommits(worktree: Worktree): Promise<OwnCommits> {
  const { checkout, base, earlierBases = [] } = worktree;
  if (isPlainlyAtBase(worktree)) return { start: base.commit, messages: [], merged: [] };
  // Unlike other commands, this one runs nothing that the repository's config names.
  const asked = ['ls-remote', checkout.ownGitDir ?? checkout.gitDir, 'HEAD', 'refs/remotes/*'];
  const listed = await askGit(checkout, asked, { env: { GIT_ALLOW_PROTOCOL: 'file' } });
  const head = /^(\w+)\tHEAD$/m.exec(listed ?? '')?.[1];
  if (!head || head === base.commit) return { start: head, messages: [], merged: [] };
  const known = [base.commit, ...earlierBases, ...(listed?.match(/^\w+(?=\trefs)/gm) ?? [])];
  // In a plain worktree, the repository's branches may be the child's.
  const users = checkout.ownGitDir ? ['--not', '--branches', '--tags', '--remotes'] : [];
  const args = ['log', '-z', '--first-parent', '--no-show-signature', '--format=%P%n%B'];
  const input = [head, ...known.map((commit) => `^${commit}`), ''].join('\n');
  const log = await askGit(
    withOwnObjects(checkout),
    [...args, '--ignore-missing', '--stdin', ...users],
    { input },
  );
  if (log === undefined) return { start: undefined, messages: [], merged: [] };
  const commits = log
    .split('\0')
    .filter(Boolean)
    .reverse()
    .map((text) => {
      const [parents = '', ...lines] = text.split('\n');
      return { parents: parents.split(' '), message: lines.join('\n').trim() };
    });
  // A rebase copies the base, and the commits below it, which are not the child's.
  const copies = commits.findLastIndex(({ message }) => message === BASE_MESSAGE) + 1;
  const own = commits.slice(copies).filter(({ parents }) => parents.length === 1);
  return {
    start: commits[0] ? commits[0].parents[0] || undefined : head,
    messages: own.map(({ message }) => message),
    merged: commits
      .slice(copies)
      .flatMap(({ parents }) => parents.slice(1))
      .reverse(),
  };
}

/** Most agents never commit, which shows in the files that Vis wrote for the fork's `HEAD`. */
function isPlainlyAtBase({ checkout: { ownGitDir }, base, target }: Worktree): boolean {
  if (!ownGitDir) return false;
  // A child can put anything in their place, so only small plain files are read.
  const read = (name: string): string | undefined =>
    unless(['ENOENT', 'ENOTDIR', 'EACCES'], () => {
      const path = join(ownGitDir, name);
      const stats = lstatSync(path);
      return stats.isFile() && stats.size <= MAX_REF_FILE_BYTES ? readFileSync(path, 'utf8') : '';
    });
  const [head, ref] = [read('HEAD'), `refs/heads/${target?.branch}`];
  if (head !== `ref: ${ref}\n`) return head === `${base.commit}\n`;
  const isPacked = read('packed-refs')?.includes(`${base.commit} ${ref}\n`) ?? false;
  return isPacked && read(ref) === undefined;
}

/**
 * The latest of the commits that a child has `merged` which is on one of the user's branches, and
 * not yet in `history`. A merge of the child's own side branch is only a part of its work.
 */
export async function foreignMerge(
  repository: Checkout,
  merged: readonly string[],
  history: string,
): Promise<string | undefined> {
  const place = withoutStorage(repository);
  for (const commit of merged) {
    const args = ['for-each-ref', '--count=1', `--contains=${commit}`];
    const holder = await askGit(place, [...args, 'refs/heads', 'refs/remotes', 'refs/tags']);
    if (holder && !(await isAncestor(place, commit, history))) return commit;
  }
  return undefined;
}
