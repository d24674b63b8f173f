import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { RUNTIME } from './record/layout';
import type { Problem, RecordEvent } from './record/resource';
import { fileStamp, parseJsonLines } from './system/files';
import { gitLines, gitLinesLater } from './system/git';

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
  private indexStamp: string | undefined;
  private tracked = false;
  private committed = new Set<string>();

  constructor(private readonly root: string) {}

  async locate(): Promise<void> {
    const [found] = await gitLinesLater(this.root, ['rev-parse', '--git-dir']);
    this.gitFolder = found ? resolve(this.root, found.trimEnd()) : null;
    if (!this.gitFolder) return;
    const reftable = join(this.gitFolder, 'reftable');
    this.logs = existsSync(reftable) ? reftable : join(this.gitFolder, 'logs');
  }

  /** An event that git holds came with a clone, and is not this user's wish. */
  readonly believes = (event: RecordEvent): boolean => {
    this.look();
    return !this.committed.has(keyOf(event));
  };

  problems(): Problem[] {
    this.look();
    return this.tracked ? [TRACKED] : [];
  }

  private look(): void {
    const stamp = this.gitFolder ? fileStamp(join(this.gitFolder, 'index')) : '';
    if (stamp === (this.indexStamp ?? '')) return;
    this.indexStamp = stamp;
    const git = (...args: string[]): string[] => gitLines(this.root, [...args, '--', RUNTIME]);
    this.tracked = git('ls-files', '-z').length > 0;
    const text = this.tracked ? git('grep', '--cached', '-ah', '-e', '{').join('') : '';
    this.committed = new Set(parseJsonLines<RecordEvent>(text).map(keyOf));
  }
}

/** Changes with each commit, in a repository of either format. */
export function reflogStamp(logs: string): string {
  return fileStamp(join(logs, 'HEAD')) + fileStamp(join(logs, 'tables.list'));
}

function keyOf({ id, at }: RecordEvent): string {
  return `${id} ${at}`;
}
