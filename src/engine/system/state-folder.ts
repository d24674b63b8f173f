import { existsSync, realpathSync, statSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { unless } from './errors';
import { pathsIn, readJsonOrSkip, writeJson } from './files';
import { sha256 } from './hash';
import { isInside } from './paths';

/**
 * A workspace folder as the file system knows it. A rename keeps its inode and creation time, and
 * neither a copy nor any file inside it can have them.
 */
export interface FolderIdentity {
  /** Its real path. */
  readonly root: string;
  readonly inode: string;
  /** In epoch nanoseconds, or `null` where the file system does not record it. */
  readonly created: string | null;
}

/** `workspace.json` in a state folder: whose state it is, and in which format. */
export interface StateInfo extends FolderIdentity {
  readonly format: number;
  /** Where the workspace was before, oldest first, and when Vis noticed that it had moved. */
  readonly moves: readonly { readonly from: string; readonly at: number }[];
}

/**
 * The private state of one workspace, by whichever link it was reached and wherever on its disk it
 * has been moved. A state folder keeps its first name, so paths into it stay valid. Writes nothing.
 */
export function stateFolder(home: string, root: string): string {
  const folder = identifyFolder(root);
  const name = basename(folder.root)
    .replace(/[^\w-]+/g, '-')
    .slice(0, 24);
  const hash = sha256(folder.root).slice(0, 12);
  const byPath = join(home, 'state', `${name}-${hash}`);
  const usual = readStateInfo(byPath);
  if (usual && isInPlace(usual, folder)) return byPath;

  const all = allStates(home);
  const found =
    all.find(({ info }) => hasMovedTo(info, folder)) ??
    all.find(({ info }) => isInPlace(info, folder));
  if (found) return found.state;
  // A folder with no workspace.json is new, or was written before there were any.
  let free = byPath;
  for (let n = 2; readStateInfo(free); n++) free = `${byPath}-${n}`;
  return free;
}

export function identifyFolder(path: string): FolderIdentity {
  const root = realpathSync.native(path);
  const { ino, birthtimeNs, ctimeNs } = statSync(root, { bigint: true });
  // Where there is no creation time, Node gives zero or the time of the last change.
  const isKnown = birthtimeNs > 0n && birthtimeNs !== ctimeNs;
  return { root, inode: String(ino), created: isKnown ? String(birthtimeNs) : null };
}

export function readStateInfo(state: string): StateInfo | undefined {
  return readJsonOrSkip<StateInfo>(infoFile(state));
}

export function writeStateInfo(state: string, info: StateInfo): void {
  writeJson(infoFile(state), info, { durable: true });
}

/** Every workspace that has private state. */
export function allStates(home: string): { state: string; info: StateInfo }[] {
  return pathsIn(join(home, 'state')).flatMap((state) => {
    const info = unless(['EACCES', 'EPERM'], () => readStateInfo(state));
    return info ? [{ state, info }] : [];
  });
}

/** Where a path that was stored before the workspace moved is now. Any other path is unchanged. */
export function afterMoves(state: string, path: string): string {
  const info = readStateInfo(state);
  if (info?.moves.some(({ from }) => from === path)) return info.root;
  if (!info || isInside(info.root, path)) return path;
  const move = info.moves.findLast(({ from }) => isInside(from, path));
  return move ? join(info.root, relative(move.from, path)) : path;
}

/** Inodes are not compared: they are reused at once, and some mounts number them anew each time. */
export function isInPlace(known: FolderIdentity, folder: FolderIdentity): boolean {
  const times = [known.created, folder.created];
  return known.root === folder.root && (times.includes(null) || times[0] === times[1]);
}

function hasMovedTo(known: FolderIdentity, folder: FolderIdentity): boolean {
  const isSame = ({ inode, created }: FolderIdentity): boolean =>
    created !== null && created === folder.created && inode === folder.inode;
  if (!isSame(known)) return false;
  // A snapshot of the disk has the same identity, but the original is then still there.
  const original = existsSync(known.root) && identifyFolder(known.root);
  return !(original && original.root === known.root && isSame(original));
}

function infoFile(state: string): string {
  return join(state, 'workspace.json');
}
