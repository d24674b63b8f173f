import { existsSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { RUNTIME } from '../record/layout';
import type { Problem, RecordEvent } from '../record/resource';
import { ifExists } from '../system/errors';
import { fileStamp, parseJsonLines } from '../system/files';
import { gitLines } from '../system/git';

const TRACKED: Problem = {
  path: `${RUNTIME}/events.jsonl`,
  line: 1,
  cause: `git tracks ${RUNTIME}, so its committed events are not believed. Run: git rm -r --cached ${RUNTIME}`,
  broken: false,
};

/** What the engine needs to know of the git repository around a record, if there is one. */
export class Repository {
  /** The folder of its reflog, which changes with each commit. */
  logs: string | null = null;
  private gitFolder: string | null = null;
  /** How git's index and the event log stood when git was last asked. */
  private seen = { index: '', log: '' };
  private looking: Promise<boolean> | undefined;
  private tracked = false;
  private committed = new Set<string>();

  constructor(private readonly root: string) {}

  async locate(): Promise<void> {
    const [found] = await gitLines(this.root, ['rev-parse', '--git-dir']);
    this.gitFolder = found ? resolve(this.root, found.trimEnd()) : null;
    if (!this.gitFolder) return;
    const reftable = join(this.gitFolder, 'reftable');
    this.logs = existsSync(reftable) ? reftable : join(this.gitFolder, 'logs');
    await this.refresh();
  }

  /**
   * An event that git holds came with a clone, and is not this user's wish. Git replaces a file and
   * never adds to it, so the answer is `null`, until the next `refresh`, only for a log that is new.
   */
  readonly isLocalEvent = (event: RecordEvent): boolean | null => {
    const { index, log } = this.stamps();
    if (index !== this.seen.index && log !== this.seen.log) return null;
    return !this.committed.has(keyOf(event));
  };

  problems(): Problem[] {
    return this.tracked ? [TRACKED] : [];
  }

  /** Asks git what it holds of the event log, if its index has changed. True if events waited for that. */
  refresh(): Promise<boolean> {
    return (this.looking ??= this.ask().finally(() => (this.looking = undefined)));
  }

  private async ask(): Promise<boolean> {
    const stamps = this.stamps();
    if (stamps.index === this.seen.index) return false;
    const git = (...args: string[]): Promise<string[]> =>
      gitLines(this.root, [...args, '--', RUNTIME]);
    this.tracked = (await git('ls-files', '-z')).length > 0;
    const lines = this.tracked ? await git('grep', '--cached', '-ah', '-e', '{') : [];
    this.committed = new Set(parseJsonLines<RecordEvent>(lines.join('')).map(keyOf));
    const isNews = stamps.log !== this.seen.log;
    this.seen = stamps;
    return isNews;
  }

  private stamps(): Repository['seen'] {
    if (!this.gitFolder) return this.seen;
    const log = ifExists(() => statSync(join(this.root, TRACKED.path)));
    return {
      index: fileStamp(join(this.gitFolder, 'index')),
      log: `${log?.ino} ${log?.birthtimeMs}`,
    };
  }
}

/** Changes with each commit, in a repository of either format. */
export function reflogStamp(logs: string): string {
  return fileStamp(join(logs, 'HEAD')) + fileStamp(join(logs, 'tables.list'));
}

function keyOf({ id, at }: RecordEvent): string {
  return `${id} ${at}`;
}
