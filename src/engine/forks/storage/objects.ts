import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync } from 'node:fs';
import { open, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { readText, writeText } from '../../system/files';
import { allEnded, git, gitFailure, gitList, type GitLocation, tryGit } from '../../system/git';
import type { Checkout } from '../git/checkout';
import { entriesOf, statOf } from '../worktrees/disk';
import type { Landed } from '../fork';
import { SUBMODULE } from '../git/trees';

/** As long as git itself keeps an object that nothing refers to. */
const EXPIRY_MS = 14 * 24 * 3600_000;

/** Inside git's folder, so that it moves with the repository. Git neither reads nor pushes it. */
export function storageOf({ commonDir }: Checkout): string {
  return join(commonDir, 'vis');
}

/**
 * The same checkout, with every object that git writes going to Vis's own storage. Snapshots hold
 * the user's untracked files, so only `copyToRepository` puts anything among the repository's objects.
 */
export function withStorage(checkout: Checkout): Checkout {
  const objects = join(storageOf(checkout), 'objects');
  const alternates = join(objects, 'info', 'alternates');
  if (!existsSync(alternates) && existsSync(checkout.commonDir)) {
    mkdirSync(preservedOf(checkout), { recursive: true });
    writeText(alternates, '../../objects\n../preserved\n', { durable: true });
  }
  return { ...checkout, objects };
}

/** For changing refs: git then refuses to point one at an object that is only in Vis's storage. */
export function withoutStorage(checkout: Checkout): Checkout {
  return { ...checkout, objects: undefined };
}

/** Copies a commit, and what it has that the `known` ones do not, into the repository itself. */
export async function copyToRepository(
  checkout: Checkout,
  commit: string,
  known: string[],
): Promise<void> {
  const ids = await objectsOf(checkout, [commit], known);
  await copyObjects(checkout, withoutStorage(checkout), ids);
}

/** Keeps both sides of a landing for ever, and its commit even if the branch is deleted. */
export async function preserveLanding(checkout: Checkout, landed: Landed): Promise<void> {
  const { before, after, commit } = landed;
  const fields = await gitList(checkout, ['diff-tree', '-t', '-z', '--no-renames', before, after]);
  const differing = fields.flatMap((field, at) => {
    const [oldMode, newMode, oldId = '', newId = ''] = at % 2 ? [] : field.slice(1).split(' ');
    const isObject = (mode?: string): boolean => Number(mode) > 0 && mode !== SUBMODULE;
    return [...(isObject(oldMode) ? [oldId] : []), ...(isObject(newMode) ? [newId] : [])];
  });
  await preserve(
    checkout,
    [before, after, ...(commit ? [commit] : [])],
    [before, after, ...differing],
  );
}

/** Keeps from `git gc` what `roots` hold and `HEAD` does not, and the single objects `also`. */
export async function preserve(
  checkout: Checkout,
  roots: string[],
  also: string[] = [],
): Promise<void> {
  // Leaving out what the last call took keeps the cost of a landing flat over a long run.
  const last = join(preservedOf(checkout), 'last');
  const known = ['HEAD', 'HEAD^{tree}', ...(readText(last)?.match(/\w+/g) ?? [])];
  const ids = [...also, ...(await objectsOf(checkout, roots, known))];
  await copyObjects(checkout, { ...checkout, objects: preservedOf(checkout) }, ids);
  if (also.length > 0) writeText(last, roots.join(' '));
}

/** The objects that `roots` reach and `known` do not. */
export async function objectsOf(
  place: GitLocation,
  roots: string[],
  known: string[],
): Promise<string[]> {
  const args = ['--objects', '--no-object-names', '--ignore-missing', '--missing=allow-any'];
  const input = [...roots, ...known.map((each) => `^${each}`), ''].join('\n');
  return (await git(place, ['rev-list', ...args, '--stdin'], input)).split('\n').filter(Boolean);
}

/** Through a pack, so that git checks each object and writes only those that `to` lacks. */
export async function copyObjects(from: Checkout, to: GitLocation, ids: string[]): Promise<void> {
  if (ids.length === 0) return;
  const path = join(storageOf(from), 'objects', `tmp-${randomUUID()}`);
  const writer = await open(path, 'w');
  const reader = await open(path, 'r');
  try {
    const args = ['pack-objects', '--quiet', '--window=0', '--stdout'];
    const packed = await tryGit(from, args, { input: `${ids.join('\n')}\n`, stdout: writer.fd });
    if (packed.code !== 0) throw gitFailure('pack-objects', packed);
    const unpacked = await tryGit(to, ['unpack-objects', '-q'], { stdin: reader.fd });
    if (unpacked.code !== 0) throw gitFailure('unpack-objects', unpacked);
  } finally {
    await allEnded([writer.close(), reader.close()]);
    await rm(path, { force: true });
  }
}

/** Deletes old snapshots. Call it only while the repository has no fork. */
export async function expireSnapshots(checkout: Checkout): Promise<void> {
  const expire = async (folder: string): Promise<void> => {
    for (const entry of await entriesOf(folder)) {
      const path = join(folder, entry.name);
      if (entry.name === 'info') continue;
      if (entry.isDirectory()) await expire(path);
      else if (((await statOf(path))?.mtimeMs ?? 0) < Date.now() - EXPIRY_MS) {
        await rm(path, { force: true });
      }
    }
  };
  await expire(join(storageOf(checkout), 'objects'));
}

function preservedOf(checkout: Checkout): string {
  return join(storageOf(checkout), 'preserved');
}
