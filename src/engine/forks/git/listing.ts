import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { ifExists, Refusal } from '../../system/errors';
import { gitFailure, type GitLocation, tryGit } from '../../system/git';
import { sha256 } from '../../system/hash';
import { inSlices } from '../../system/slices';
import { SUBMODULE } from './trees';

/** The files of a checkout that are not ignored, as they stand against its index. */
export interface Listing {
  /** The mode and object of each path in the index. */
  readonly tracked: Map<string, string>;
  readonly modified: Set<string>;
  /** Tracked files that may have changed without git noticing. */
  readonly unwatched: string[];
  readonly others: string[];
  /** Of all that git printed. */
  readonly digest: string;
}

/** Any file that the file system shows to have changed `since` is listed, whatever git thinks. */
export async function listFiles(place: GitLocation, since?: number): Promise<Listing> {
  const asked = ['--stage', '--modified', '--others', '--exclude-standard'];
  const listed = await tryGit(place, ['ls-files', '-z', '-v', ...asked]);
  // Git only warns of a folder that it cannot read, and the work in it would be lost with its fork.
  const blind = since !== undefined && /open directory.*Permission denied/.test(listed.stderr);
  if (listed.code !== 0 || blind) throw gitFailure('ls-files', listed);
  const lines = listed.stdout.toString().split('\0').filter(Boolean);
  const digest = sha256(listed.stdout);
  const listing: Listing = {
    tracked: new Map(),
    modified: new Set(),
    unwatched: [],
    others: [],
    digest,
  };
  await inSlices(sort(lines, listing, place.top, since));
  return { ...listing, unwatched: listing.unwatched.filter((path) => !listing.modified.has(path)) };
}

/** A line is `? PATH` or `TAG MODE OBJECT STAGE<tab>PATH`. A modified file has a second one. */
function* sort(lines: string[], listing: Listing, top: string, since?: number): Generator<void> {
  for (const line of lines) {
    yield;
    if (line.startsWith('?')) {
      listing.others.push(line.slice(2));
      continue;
    }
    const tab = line.indexOf('\t');
    const path = line.slice(tab + 1);
    if (line[tab - 1] !== '0') {
      throw new Refusal(`${join(top, path)} has an unresolved conflict. Resolve it first.`);
    }
    listing.tracked.set(path, line.slice(2, tab - 2));
    if (line.startsWith(SUBMODULE, 2)) continue;
    if (line.startsWith('C')) listing.modified.add(path);
    else if (isUnwatched(line.charAt(0), `${top}/${path}`, since)) listing.unwatched.push(path);
  }
}

/** `H` is an ordinary file, `S` one under skip-worktree, and a small letter one assumed unchanged. */
function isUnwatched(tag: string, path: string, since: number | undefined): boolean {
  if (tag === 'H' && since === undefined) return false;
  const stats = ifExists(() => lstatSync(path));
  // A sparse checkout has not deleted the files that it leaves out.
  if (!stats) return tag.toUpperCase() !== 'S';
  return tag !== 'H' || stats.ctimeMs >= (since ?? 0);
}
