import { isUtf8 } from 'node:buffer';
import {
  closeSync,
  constants,
  existsSync,
  lstatSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  realpathSync,
  statSync,
} from 'node:fs';
import { join, resolve } from 'node:path';
import { ifExists, Refusal, unless } from '../system/errors';
import { isInside, isRepositoryTop, nearestFolder } from '../system/paths';
import { BrokenFile, lineAt, MAX_FILE_BYTES } from './limits';

export const DEFAULT_ENVIRONMENT = 'main';
export const ENVIRONMENTS = '.vis/environments';
export const GITIGNORE = '.vis/.gitignore';
export const PRETTIERRC = '.vis/.prettierrc.yaml';
export const RUNTIME = '.vis/runtime';

/**
 * The nearest record at or above `start`, else the git top level, else `start`. A record in the
 * user's home folder is none for a repository below it.
 */
export function findRoot(start: string, userHome: string): string {
  const record = nearestFolder(start, (folder) => existsSync(join(folder, ENVIRONMENTS)));
  const top = nearestFolder(start, isRepositoryTop);
  const isHome = (folder: string): boolean =>
    realpathSync.native(folder) === ifExists(() => realpathSync.native(userHome));
  if (record && top && isInside(record, top) && isHome(record)) return top;
  return record ?? top ?? resolve(start);
}

/** Whether `root` lies above the repository that holds `start`, where few would look for it. */
export function isAboveRepository(root: string, start: string): boolean {
  const top = nearestFolder(start, isRepositoryTop);
  return top !== undefined && top !== root && isInside(root, top);
}

/** Where a record's files lie. Paths given to it are relative to the root, with forward slashes. */
export class Layout {
  private readonly realRecord: string;

  constructor(readonly root: string) {
    const real = ifExists(() => realpathSync.native(root));
    if (real === undefined) throw new Refusal(`The folder ${root} does not exist.`);
    this.realRecord = join(real, '.vis');
  }

  /** The absolute path, unless a link on the way leads out of `.vis/`, as one in a clone might. */
  confined(path: string): string {
    let at = this.root;
    for (const part of path.split('/')) {
      at = join(at, part);
      if (!ifExists(() => lstatSync(at, { throwIfNoEntry: false }))?.isSymbolicLink()) continue;
      const target = unless(['ENOENT', 'ELOOP'], () => realpathSync.native(at));
      if (target === undefined || !isInside(this.realRecord, target)) {
        throw new Refusal(`${path} is behind a link that leads out of .vis/.`);
      }
    }
    return at;
  }

  /** The names in a folder, which need not exist. */
  names(path: string): string[] {
    const folder = this.confined(path);
    // Most types have no folder, and asking costs far less than an exception.
    return (existsSync(folder) && ifExists(() => readdirSync(folder))) || [];
  }

  readAuthored(path: string): string {
    return readAuthored(this.confined(path));
  }
}

/** The text of a file that people edit, byte-order mark included. Throws `BrokenFile`. */
export function readAuthored(file: string, stats = statSync(file)): string {
  if (!stats.isFile()) throw new BrokenFile('it is not a regular file');
  if (stats.size > MAX_FILE_BYTES) throw new BrokenFile('it is over 5 MB');
  const bytes = readFileSync(file);
  const text = bytes.toString('utf8');
  // UTF-16 with no byte-order mark passes for UTF-8, but for a zero beside each letter.
  if (isUtf8(bytes) && !bytes.subarray(0, 2).includes(0)) return text;
  throw new BrokenFile(
    'it is not UTF-8; save it as UTF-8',
    lineAt(text, text.search(/[\0\uFFFD]/)),
  );
}

const PEEK = Buffer.allocUnsafe(64 * 1024);

/** The text of a small, plain file, in the fewest system calls. Any other is for `readAuthored`. */
export function peek(file: string): string | undefined {
  return unless(['ENOENT', 'ELOOP', 'EISDIR', 'EACCES', 'EPERM', 'EAGAIN', 'ENXIO'], () => {
    const descriptor = openSync(
      file,
      constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK,
    );
    try {
      const length = readSync(descriptor, PEEK, 0, PEEK.length, null);
      return length < PEEK.length ? PEEK.toString('utf8', 0, length) : undefined;
    } finally {
      closeSync(descriptor);
    }
  });
}
