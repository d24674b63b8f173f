import { git, gitBytes, gitFailure, gitList, type GitLocation, tryGit } from '../../system/git';
import { RecentMap } from '../../system/recent';
import type { Conflict, FileChange, Span } from '../fork';
import { type Checkout, fromWorkspace, workspacePaths } from './checkout';

export const SUBMODULE = '160000';
export const EXECUTABLE = '100755';

export const BASE_MESSAGE = 'The workspace as this fork found it';

export interface TreeEntry {
  readonly mode: string;
  readonly blob: string;
}

/** How one path differs between two trees. A rename is a deletion and an addition. */
export interface Difference {
  readonly path: string;
  readonly before: TreeEntry | null;
  readonly after: TreeEntry | null;
}

/** A commit that Vis made, and its tree. */
export interface Base {
  readonly commit: string;
  readonly tree: string;
}

export interface Merged {
  /** With conflict markers in the files that have conflicts. */
  readonly tree: string;
  readonly conflicts: string[];
}

/** One change is read by the merge, the inspection and the landing. */
const knownDifferences = new RecentMap<readonly Difference[]>(32);
const MAX_KNOWN_PATHS = 1000;
const knownSides = new RecentMap<string>(64);

export function isObjectId(name: string): boolean {
  return /^([\da-f]{40}|[\da-f]{64})$/.test(name);
}

export async function differences(
  place: GitLocation,
  from: string,
  to: string,
): Promise<Difference[]> {
  if (from === to) return [];
  const known = knownDifferences.get(`${place.top} ${from} ${to}`);
  if (known) return [...known];
  const fields = await gitList(place, ['diff-tree', '-r', '-z', '--no-renames', from, to]);
  return remembered(place, { before: from, after: to }, parseDifferences(fields));
}

function remembered(
  { top }: GitLocation,
  { before, after }: Span,
  found: Difference[],
): Difference[] {
  if (isObjectId(before) && isObjectId(after) && found.length <= MAX_KNOWN_PATHS)
    knownDifferences.set(`${top} ${before} ${after}`, [...found]);
  return found;
}

export function reversed({ path, before, after }: Difference): Difference {
  return { path, before: after, after: before };
}

export function isOfSubmodule({ before, after }: Difference): boolean {
  return before?.mode === SUBMODULE || after?.mode === SUBMODULE;
}

function parseDifferences(fields: readonly string[]): Difference[] {
  const entry = (mode = '', blob = ''): TreeEntry | null => (Number(mode) ? { mode, blob } : null);
  return Array.from({ length: fields.length / 2 }, (_, at) => {
    const [header = '', path = ''] = fields.slice(at * 2, at * 2 + 2);
    const [oldMode, newMode, oldBlob, newBlob] = header.slice(1).split(' ');
    return { path, before: entry(oldMode, oldBlob), after: entry(newMode, newBlob) };
  });
}

/** The differences as a reader wants them: from the workspace, with their sizes. */
export async function fileChanges(checkout: Checkout, span: Span): Promise<FileChange[]> {
  const { before, after } = span;
  if (before === after) return [];
  const asked = ['-r', '-z', '--no-renames', '--raw', '--numstat', '--end-of-options'];
  const fields = await gitList(checkout, ['diff-tree', ...asked, before, after]);
  const counts = fields.splice((fields.length / 3) * 2);
  return remembered(checkout, span, parseDifferences(fields)).map((difference, at) => {
    const [added, removed] = counts[at]?.split('\t') ?? [];
    return {
      path: fromWorkspace(checkout, difference.path),
      before: difference.before?.blob ?? null,
      after: difference.after?.blob ?? null,
      added: Number(added) || 0,
      removed: Number(removed) || 0,
    };
  });
}

export function conflictIn(checkout: Checkout, paths: readonly string[]): Conflict {
  return { status: 'conflict', conflicts: workspacePaths(checkout, paths) };
}

/** Creates a commit that is on no branch. */
export function commit(
  place: GitLocation,
  tree: string,
  message: string,
  ...on: string[]
): Promise<string> {
  const parents = on.flatMap((parent) => (parent ? ['-p', parent] : []));
  return git(place, ['commit-tree', '--no-gpg-sign', ...parents, '-m', message, tree]);
}

/** `tree` as a commit on top of `history`, or as a first one if there is none. */
export async function baseOn(place: GitLocation, tree: string, history = 'HEAD'): Promise<Base> {
  const made = commit(place, tree, BASE_MESSAGE, history).catch(() =>
    commit(place, tree, BASE_MESSAGE),
  );
  return { tree, commit: await made };
}

/** Merges two trees that grew from `base`, touching no file. */
export async function merge(
  place: GitLocation,
  base: Base | Pick<Base, 'tree'>,
  ours: string,
  theirs: string,
): Promise<Merged> {
  if (ours === base.tree) return { tree: theirs, conflicts: [] };
  if (theirs === base.tree || theirs === ours) return { tree: ours, conflicts: [] };
  const root = 'commit' in base ? base.commit : await commit(place, base.tree, 'A merge base');
  const sides = await Promise.all([ours, theirs].map((tree) => sideOf(place, tree, root)));
  return mergeCommits(place, sides);
}

/** A job in a batch is merged again as each before it lands, with the same sides. */
async function sideOf(place: GitLocation, tree: string, root: string): Promise<string> {
  const key = `${place.objects ?? place.top} ${tree} ${root}`;
  const side = knownSides.get(key) ?? (await commit(place, tree, 'One side of a merge', root));
  if (isObjectId(tree)) knownSides.set(key, side);
  return side;
}

export async function mergeCommits(place: GitLocation, sides: readonly string[]): Promise<Merged> {
  const options = ['--write-tree', '-z', '--name-only', '--no-messages'];
  const result = await tryGit(place, ['merge-tree', ...options, ...sides]);
  const [tree, ...conflicts] = result.stdout.toString().split('\0').filter(Boolean);
  if (!tree) throw gitFailure('merge-tree', result);
  // A folder that was renamed two ways is a conflict of no single file.
  return { tree, conflicts: result.code === 0 || conflicts.length > 0 ? conflicts : ['.'] };
}

/** `tree` with no `.vis/` in the workspace's place. */
export async function withoutRecord(
  checkout: Checkout,
  tree: string,
  path = `${checkout.prefix}.vis`,
): Promise<string> {
  const [name, ...below] = path.split('/');
  // As Latin-1, every byte of a name comes back as it was.
  const entries = (await gitBytes(checkout, ['ls-tree', '-z', tree]))
    .toString('latin1')
    .split('\0');
  const ending = Buffer.from(`\t${name}`).toString('latin1');
  const at = entries.findIndex((entry) => entry.startsWith('04') && entry.endsWith(ending));
  const inner = entries[at]?.split(/[ \t]/)[2];
  if (inner === undefined) return tree;
  const left = below.length > 0 ? await withoutRecord(checkout, inner, below.join('/')) : null;
  if (left === inner) return tree;
  const isEmpty = left === null || (await git(checkout, ['ls-tree', left])) === '';
  entries.splice(at, 1, ...(isEmpty ? [] : [`040000 tree ${left}${ending}`]));
  return git(checkout, ['mktree', '-z', '--missing'], Buffer.from(entries.join('\0'), 'latin1'));
}

/** Those of `paths` that hold a conflict marker left by `merge`, which labels it with a commit. */
export async function withMarkers(
  place: GitLocation,
  tree: string,
  paths: readonly string[],
): Promise<string[]> {
  if (paths.length === 0) return [];
  const marker = '^(<{7}|>{7}) [0-9a-f]{40}';
  const found = await tryGit(place, ['grep', '--no-color', '-lzE', marker, tree]);
  if (found.code !== 0 && found.code !== 1) throw gitFailure('grep', found);
  const marked = new Set(found.stdout.toString().split('\0'));
  return paths.filter((path) => marked.has(`${tree}:${path}`));
}
