import { git, gitFailure, type Place, tryGit } from '../system/git';
import type { Landed } from './fork';
import { commit } from './trees';

/** One chain for all that ever landed. `refs/vis` itself is for work that did not. */
const LANDED = 'refs/vis-landed';

/** What a fork needs for as long as it lives. */
export function pinsOf(fork: string): string {
  return `refs/vis-forks/${fork}`;
}

const MAX_ATTEMPTS = 10;

/** Keeps both sides of a landing for ever, and its commit even if the branch is deleted. */
export function pinLanded(place: Place, { before, after, ...landed }: Landed): Promise<void> {
  return pin(place, LANDED, [before, after], landed.commit ?? '');
}

/** Keeps `trees` from `git gc`, by adding a commit that holds them to the chain at `ref`. */
export async function pin(place: Place, ref: string, trees: string[], also = ''): Promise<void> {
  const entries = [...new Set(trees)].map((tree) => `040000 tree ${tree}\t${tree}\n`);
  const holder = await git(place, ['mktree'], entries.join(''));
  for (let attempt = 1; ; attempt++) {
    const tip = await git(place, ['for-each-ref', '--format=%(objectname)', ref]);
    const next = await commit(place, holder, 'Trees that Vis shows diffs of', tip, also);
    const moved = await tryGit(place, ['update-ref', ref, next, tip]);
    if (moved.code === 0) return;
    if (attempt === MAX_ATTEMPTS) throw gitFailure('update-ref', moved);
  }
}
