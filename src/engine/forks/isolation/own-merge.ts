import { askGit } from '../../system/git';
import { isAncestor } from '../git/branches';
import type { Checkout } from '../git/checkout';
import { withoutStorage } from '../storage/objects';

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
