import { git, type GitLocation } from '../../system/git';
import type { Landed, Span } from '../fork';
import { treeOf } from './history';
import { differences, merge } from './trees';

export type Presence = 'in' | 'out' | 'unknown';
export type LandedSpan = Span & Pick<Landed, 'commit'>;

const MAX_COMMITS = 20;
const MAX_PATHS = 100;

/** Whether the commit `head` has a change, or had it before its lines were edited. */
export async function presenceIn(
  place: GitLocation,
  head: string,
  change: LandedSpan,
): Promise<Presence> {
  const { before, after, commit } = change;
  const tree = await treeOf(place, head);
  if (await has(place, tree, change)) return 'in';
  if (await has(place, tree, { before: after, after: before })) return 'out';
  if (commit === null) return 'unknown';
  const paths = (await differences(place, before, after)).slice(0, MAX_PATHS).map((it) => it.path);
  const asked = ['--reverse', '--no-commit-header', '--format=%T', `${commit}..${head}`];
  const since = (await git(place, ['rev-list', ...asked, '--', ...paths])).split('\n');
  for (const earlier of since.filter((each) => each && each !== tree).slice(0, MAX_COMMITS)) {
    if (await has(place, earlier, change)) return 'in';
  }
  return 'unknown';
}

/** Making the change in `tree` would alter nothing. */
async function has(place: GitLocation, tree: string, { before, after }: Span): Promise<boolean> {
  const merged = await merge(place, { tree: before }, tree, after);
  return merged.tree === tree && merged.conflicts.length === 0;
}
