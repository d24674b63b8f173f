import { askGit, git, gitList, type GitLocation, tryGit } from '../../system/git';

export function commitOf(place: GitLocation, name: string): Promise<string | undefined> {
  return askGit(place, ['rev-parse', '--quiet', '--verify', `${name}^{commit}`]);
}

export function treeOf(place: GitLocation, commit: string): Promise<string> {
  return git(place, ['rev-parse', `${commit}^{tree}`]);
}

/** False also where git does not have one of the two. */
export async function isAncestor(
  place: GitLocation,
  older: string,
  newer: string,
): Promise<boolean> {
  const args = ['merge-base', '--is-ancestor', '--end-of-options', older, newer];
  return (await tryGit(place, args)).code === 0;
}

/** One entry for each commit that `git log` finds. */
export function readLog(place: GitLocation, format: string, ...args: string[]): Promise<string[]> {
  return gitList(place, ['log', '-z', '--no-show-signature', `--format=${format}`, ...args]);
}

export async function listRefs(
  place: GitLocation,
  format: string,
  ...args: string[]
): Promise<string[]> {
  const listed = await git(place, ['for-each-ref', `--format=${format}`, ...args]);
  return listed.split('\n').filter(Boolean);
}
