import { allEnded, askGit } from '../../system/git';
import { type Checkout, fromWorkspace } from '../git/checkout';
import { isWithin } from '../worktrees/disk';
import type { Worktree } from '../worktrees/registry';
import { copyObjects, objectsOf } from '../storage/objects';
import {
  type Difference,
  differences,
  fileChanges,
  merge,
  mergeCommits,
  type Merged,
  reversed,
  withoutRecord,
} from '../git/trees';
import type { WorkingTree } from '../worktrees/working-tree';
import { ownCommits, withOwnObjects } from './own-commits';

export interface OwnWork extends Merged {
  /** The commits that the child has merged into its base, the latest first. */
  readonly merged?: readonly string[];
}

/**
 * The fork's base with the child's own change, and nothing else that its `snapshot` holds: not what
 * was brought or set up, nor what came with a checkout, rebase or reset. Call it while locked.
 */
export async function ownWork(
  worktree: Worktree,
  files: WorkingTree,
  snapshot: string,
): Promise<OwnWork> {
  const { checkout, base } = worktree;
  const [tree, commits] = await allEnded([
    withoutExtras(worktree, files, snapshot),
    checkout.ownGitDir ? ownCommits(worktree) : undefined,
  ]);
  const { start, merged = [] } = commits ?? {};
  if (!start || start === base.commit) return { tree, conflicts: [], merged };
  const origins = await originsAfterMove(worktree, start);
  const foreign = await foreignChanges(checkout, base.tree, origins, tree);
  return merge(checkout, { tree: await files.treeWith(base.tree, foreign) }, base.tree, tree);
}

async function withoutExtras(
  { checkout, base, setUp }: Worktree,
  files: WorkingTree,
  snapshot: string,
): Promise<string> {
  const brought = new Set(checkout.brought);
  if (setUp.length === 0 && brought.size === 0) return snapshot;
  const made = new Map(setUp.map(({ path, after }) => [path, after?.blob]));
  const extras = (await differences(checkout, base.tree, snapshot)).filter(
    ({ path, before, after }) =>
      (made.has(path) && made.get(path) === after?.blob) || (!before && isWithin(path, brought)),
  );
  return extras.length > 0 ? files.treeWith(snapshot, extras.map(reversed)) : snapshot;
}

/** The trees that a move to `start` can have left: its own, or after a rebase the base on top of it. */
async function originsAfterMove({ checkout, base }: Worktree, start: string): Promise<string[]> {
  const source = withOwnObjects(checkout);
  // The child may have fetched it.
  await copyObjects(source, checkout, await objectsOf(source, [start], [base.commit]));
  const related = await askGit(checkout, ['merge-base', base.commit, start]);
  const rebased = related ? [(await mergeCommits(checkout, [start, base.commit])).tree] : [];
  return Promise.all([start, ...rebased].map((tree) => withoutRecord(checkout, tree)));
}

/**
 * The changes from `base` to whichever version of each file the child started from. Its commands do
 * not tell, as a soft reset moves no file and a checkout moves all, so the closest version counts.
 */
async function foreignChanges(
  checkout: Checkout,
  base: string,
  origins: string[],
  work: string,
): Promise<Difference[]> {
  const candidates = await Promise.all(
    [...origins, base].map(async (tree) => {
      const edits = await fileChanges(checkout, { before: tree, after: work });
      const sizes = new Map(edits.map(({ path, added, removed }) => [path, 1 + added + removed]));
      const changes = await differences(checkout, base, tree);
      return {
        distance: (path: string) => sizes.get(fromWorkspace(checkout, path)) ?? 0,
        total: [...sizes.values()].reduce((sum, size) => sum + size, 0),
        changes: new Map(changes.map((change) => [change.path, change])),
      };
    }),
  );
  const paths = new Set(candidates.flatMap(({ changes }) => [...changes.keys()]));
  return [...paths].flatMap((path) => {
    const [closest] = [...candidates].sort(
      (a, b) => a.distance(path) - b.distance(path) || a.total - b.total,
    );
    return closest?.changes.get(path) ?? [];
  });
}
