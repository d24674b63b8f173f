import { randomUUID } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { chmod, readdir } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { hasCode, ifExists, messageOf, Refusal } from '../../system/errors';
import { readText, writeText } from '../../system/files';
import { allEnded, git, gitEach, gitList, type GitLocation } from '../../system/git';
import { sha256 } from '../../system/hash';
import { withLock } from '../../system/lock';
import type { Checkout } from '../git/checkout';
import { snapshot, withIndex } from '../git/snapshot';
import { type Difference, EXECUTABLE, isOfSubmodule } from '../git/trees';
import { makeAccessible, removeAll, statOf } from './disk';
import { Swap } from './swap';

/** Long enough for a snapshot of a very large tree on a slow disk. */
const TIMEOUT_MS = 10 * 60_000;

/** The files of one checkout, which Vis reads and changes under one lock. */
export class WorkingTree {
  /** Its locks, its journal and its throwaway indexes. */
  readonly scratch: string;
  private readonly swap: Swap;

  constructor(
    readonly checkout: Checkout,
    state: string,
  ) {
    const key = sha256(checkout.top).slice(0, 16);
    this.scratch = join(state, 'trees', key);
    this.swap = new Swap(checkout.top, join(this.scratch, 'journal.json'));
  }

  /** Runs `work` with no landing under way here, having undone any that a crash cut short. */
  locked<T>(work: () => Promise<T>): Promise<T> {
    const withRecovery = async (): Promise<T> => {
      await this.swap.close();
      for (const name of this.leftOvers()) await removeAll(join(this.scratch, name));
      return work();
    };
    return withLock(join(this.scratch, 'files'), withRecovery, TIMEOUT_MS);
  }

  /** Undoes a landing that a crash cut short, and clears away what else it left. */
  async recover(): Promise<void> {
    if (this.swap.isOpen() || this.leftOvers().length > 0)
      await this.locked(() => Promise.resolve());
  }

  /** The files as a git tree. */
  read(): Promise<string> {
    return this.locked(() => this.snapshot());
  }

  /** The same, for a caller that is `locked` already. */
  snapshot(): Promise<string> {
    return this.retryWithAccess(() => snapshot(this.checkout, this.scratch));
  }

  /**
   * Makes `changes`, unless a file is not as they expect: then it changes
   * nothing and returns those paths. Call it while `locked`.
   */
  apply(changes: readonly Difference[], receipt?: string): Promise<string[]> {
    return this.retryWithAccess(() => this.swapIn(changes, receipt));
  }

  /** `tree`, or with `null` an empty one, after `changes`. It touches no file. Call it while `locked`. */
  treeWith(tree: string | null, changes: readonly Difference[]): Promise<string> {
    return withIndex(this.checkout, this.scratch, async (place) => {
      await git(place, ['read-tree', tree ?? '--empty']);
      const lines = changes.map(({ path, before, after }) =>
        after ? `${after.mode} ${after.blob}\t${path}` : `0 ${before?.blob}\t${path}`,
      );
      await gitEach(place, ['update-index', '-z', '--index-info'], lines);
      return git(place, ['write-tree']);
    });
  }

  /** Differs after each `apply`. */
  lastChange(): string {
    return readText(join(this.scratch, 'last-change')) ?? '';
  }

  /** In a fork, what a child has made read-only or unreadable is opened up. The user's is not. */
  private async retryWithAccess<T>(work: () => Promise<T>): Promise<T> {
    try {
      return await work();
    } catch (error) {
      // The exit code does not show the cause. Vis runs git in English, so the message can be matched.
      const denied = hasCode(error, 'EACCES') || messageOf(error).includes('Permission denied');
      if (!denied || this.checkout.filledAt === undefined) throw error;
      await makeAccessible(this.checkout.top, { files: true });
      await this.swap.close();
      return work();
    }
  }

  /** Throwaway indexes, which are in use only under the lock. */
  private leftOvers(): string[] {
    const names = ifExists(() => readdirSync(this.scratch)) ?? [];
    return names.filter((name) => name.startsWith('index-'));
  }

  private async swapIn(changes: readonly Difference[], receipt?: string): Promise<string[]> {
    if (changes.length === 0) return [];
    changes.forEach(assertPlain);
    try {
      await this.swap.open();
      const expected = await this.swap.identities(changes);
      const [edited] = await allEnded([this.edited(changes), this.stage(changes)]);
      const taken = await this.inTheWay(changes);
      const obstacles = [...new Set([...taken, ...edited])];
      if (obstacles.length > 0) return obstacles;
      writeText(join(this.scratch, 'last-change'), randomUUID());
      return await this.swap.commit(changes, expected, receipt);
    } finally {
      await this.swap.close();
    }
  }

  private async stage(changes: readonly Difference[]): Promise<void> {
    const written = changes.filter(({ after }) => after);
    await withIndex(this.checkout, this.scratch, async (place) => {
      await fillIndex(place, written, 'after');
      const prefix = `--prefix=${this.swap.incoming}/`;
      const paths = written.map(({ path }) => path);
      await gitEach(place, ['checkout-index', prefix, '-z', '--stdin'], paths);
    });
    for (const change of written) await this.keepPermissions(change);
  }

  /** Git knows only whether a file is executable, and would make a private one readable. */
  private async keepPermissions({ path, before, after }: Difference): Promise<void> {
    const staged = join(this.swap.incoming, path);
    const old = await statOf(join(this.checkout.top, path));
    if (!old?.isFile() || !(await statOf(staged))?.isFile()) return;
    const executable = after?.mode === EXECUTABLE ? (old.mode & 0o444) >> 2 : 0;
    const changed = (old.mode & ~0o111) | executable;
    await chmod(staged, before?.mode === after?.mode ? old.mode : changed);
  }

  /** New paths that something unknown to git, such as an ignored file, already takes. */
  private async inTheWay(changes: readonly Difference[]): Promise<string[]> {
    const leaving = new Set(changes.flatMap(({ path, after }) => (after ? [] : fold(path))));
    const stays = async (path: string): Promise<boolean> => {
      const stats = await statOf(join(this.checkout.top, path));
      if (!stats?.isDirectory()) return stats !== undefined && !leaving.has(fold(path));
      for (const name of await readdir(join(this.checkout.top, path))) {
        if (await stays(posix.join(path, name))) return true;
      }
      return false;
    };
    /** The path itself, or the first file or link that stands where it needs a folder. */
    const occupant = async (path: string): Promise<string> => {
      const folder = posix.dirname(path);
      if (folder === '.') return path;
      const above = await occupant(folder);
      const stats = await statOf(join(this.checkout.top, above));
      return stats && !stats.isDirectory() ? above : path;
    };
    const taken = [];
    for (const { path, before } of changes) {
      if (!before && (await stays(await occupant(path)))) taken.push(path);
    }
    return taken;
  }

  /** Paths that the user has saved since the snapshot from which `changes` start. */
  private edited(changes: readonly Difference[]): Promise<string[]> {
    return withIndex(this.checkout, this.scratch, async (place) => {
      await fillIndex(place, changes, 'before');
      return gitList(place, ['ls-files', '-z', '--modified']);
    });
  }
}

function fillIndex(
  place: GitLocation,
  changes: readonly Difference[],
  side: 'before' | 'after',
): Promise<void> {
  const lines = changes.flatMap(({ path, [side]: entry }) =>
    entry ? `${entry.mode} ${entry.blob}\t${path}` : [],
  );
  return gitEach(place, ['update-index', '-z', '--index-info'], lines);
}

/** Where names ignore case, a file renamed to another case is not in its own way. */
function fold(path: string): string {
  return process.platform === 'linux' ? path : path.toLowerCase();
}

function assertPlain(change: Difference): void {
  const { path } = change;
  if (path.includes('\uFFFD')) throw new Refusal(`The name of ${path} is not UTF-8.`);
  if (!isOfSubmodule(change)) return;
  throw new Refusal(
    `The submodule ${path} was changed, but is not checked out. Run: git submodule update --init`,
  );
}
