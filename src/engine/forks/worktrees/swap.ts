import { existsSync, type Stats } from 'node:fs';
import { link, lstat, mkdir, rename, rm, rmdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { hasCode } from '../../system/errors';
import { readJson, writeText } from '../../system/files';
import { retryWhileOpen } from '../../system/open-files';
import { removeAll, statOf } from './disk';
import type { Difference } from '../git/trees';

/** Inside the working tree, so that every move is a rename within one file system. */
const STAGE = '.vis-landing';

type Identities = ReadonlyMap<string, string | null>;

interface Step {
  readonly path: string;
  /** Identifies the new file, where there is one. */
  readonly incoming: string | null;
}

/**
 * Replaces many files as one. The new ones are written aside first, so a full disk stops it before
 * it starts; the old ones are moved aside under a journal, so an error or a crash is undone.
 */
export class Swap {
  /** Where the caller puts the new files, each at its own path. */
  readonly incoming: string;
  private readonly stage: string;

  /** `journal` lies outside `top`, where neither a clone nor a child can supply one. */
  constructor(
    private readonly top: string,
    private readonly journal: string,
  ) {
    this.stage = join(top, STAGE);
    this.incoming = join(this.stage, 'new');
  }

  isOpen(): boolean {
    return existsSync(this.stage);
  }

  async open(): Promise<void> {
    await mkdir(this.incoming, { recursive: true });
    await writeFile(join(this.stage, '.gitignore'), '*\n');
  }

  /** Identifies the files that `changes` replace, for `commit`. */
  async identities(changes: readonly Difference[]): Promise<Identities> {
    const identify = async ({ path }: Difference): Promise<[string, string | null]> => [
      path,
      identity(await statOf(join(this.top, path))),
    ];
    return new Map(await Promise.all(changes.map(identify)));
  }

  /**
   * Gives each path its incoming file, or deletes it. The journal becomes the `receipt`, so that
   * file exists exactly if the swap will not be undone. If files are not as `expected`, because
   * they were saved meanwhile, it returns their paths, and `close` undoes the swap.
   */
  async commit(
    changes: readonly Difference[],
    expected: Identities,
    receipt?: string,
  ): Promise<string[]> {
    const steps: Step[] = [];
    for (const { path, after } of changes) {
      steps.push({ path, incoming: after && identity(await lstat(join(this.incoming, path))) });
    }
    // Deletions go first, as a file may take the place of a folder, or of itself in another case.
    steps.sort((a, b) => Number(a.incoming !== null) - Number(b.incoming !== null));
    writeText(this.journal, JSON.stringify(steps), { durable: true });
    for (const [at, { path, incoming }] of steps.entries()) {
      const target = join(this.top, path);
      if (identity(await statOf(target)))
        await retryWhileOpen(() => rename(target, this.aside(at)));
      if (!incoming) await this.pruneAbove(path);
      else if (!(await moveIn(join(this.incoming, path), target))) return [path];
    }
    // Compared after the move, since until then the user could still save the file.
    const saved = [];
    for (const [at, { path }] of steps.entries()) {
      const replaced = identity(await statOf(this.aside(at)));
      if (replaced && replaced !== expected.get(path)) saved.push(path);
    }
    if (saved.length === 0) await (receipt ? rename(this.journal, receipt) : rm(this.journal));
    return saved;
  }

  /** Undoes a swap that did not finish, sparing any file edited since, and clears the stage. */
  async close(): Promise<void> {
    const steps = [...(readJson<Step[]>(this.journal) ?? []).entries()];
    for (const [at, { path, incoming }] of steps.reverse()) {
      const target = join(this.top, path);
      if (incoming && identity(await statOf(target)) === incoming) {
        const withdrawn = join(this.stage, `withdrawn-${at}`);
        await retryWhileOpen(() => rename(target, withdrawn));
        if (identity(await statOf(withdrawn)) !== incoming) await moveIn(withdrawn, target);
        await this.pruneAbove(path);
      }
      if ((await statOf(this.aside(at))) && !(await statOf(target))) {
        await moveIn(this.aside(at), target);
      }
    }
    if (steps.length > 0) await rm(this.journal);
    if (this.isOpen()) await removeAll(this.stage);
  }

  private aside(step: number): string {
    return join(this.stage, `old-${step}`);
  }

  private async pruneAbove(path: string): Promise<void> {
    try {
      for (let folder = dirname(path); folder !== '.'; folder = dirname(folder)) {
        await rmdir(join(this.top, folder));
      }
    } catch (error) {
      if (!hasCode(error, 'ENOTEMPTY', 'EEXIST', 'ENOENT', 'ENOTDIR', 'EBUSY')) throw error;
    }
  }
}

/** Tells a file or link from any other, and from itself once edited. A rename leaves it the same. */
function identity(stats: Stats | undefined): string | null {
  return stats && !stats.isDirectory() ? `${stats.ino}:${stats.size}:${stats.mtimeMs}` : null;
}

/** False if a file has appeared at `to`, which a rename would replace and a hard link does not. */
async function moveIn(from: string, to: string): Promise<boolean> {
  await mkdir(dirname(to), { recursive: true });
  if ((await statOf(to))?.isDirectory()) await rmdir(to);
  try {
    if ((await lstat(from)).isFile()) return await link(from, to).then(() => true);
  } catch (error) {
    // Some file systems have no hard links.
    if (!hasCode(error, 'EEXIST', 'EPERM', 'ENOTSUP', 'ENOSYS', 'EISDIR', 'EINVAL')) throw error;
  }
  if (await statOf(to)) return false;
  await retryWhileOpen(() => rename(from, to));
  return true;
}
