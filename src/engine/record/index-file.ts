import { existsSync } from 'node:fs';
import { unless } from '../system/errors';
import { parseJsonLines, readText, writeText } from '../system/files';
import type { Shapes } from './fields';
import { RUNTIME, type Layout } from './layout';
import type { Problem, Summary } from './resource';

/** What one file held when it had this stamp. */
export interface Indexed {
  readonly stamp: string;
  /** `null` for a broken file. */
  readonly summary: Summary | null;
  readonly problems: readonly Problem[];
}

interface Saved {
  readonly version: string;
  readonly entries: [string, Indexed][];
}

const FORMAT = 1;

/** One type's headers, saved so that the next process need not parse them. Only a cache. */
export class IndexFile {
  private readonly version: string;

  constructor(
    private readonly layout: Layout,
    private readonly name: string,
    shapes: Shapes,
  ) {
    this.version = JSON.stringify([FORMAT, shapes]);
  }

  load(): Map<string, Indexed> {
    const [saved] = parseJsonLines<Saved>(readText(this.path()) ?? '');
    return new Map(saved?.version === this.version ? saved.entries : []);
  }

  save(entries: ReadonlyMap<string, Indexed>): void {
    const saved: Saved = { version: this.version, entries: [...entries] };
    ifWritable(() => {
      prepareRuntime(this.layout);
      writeText(this.path(), JSON.stringify(saved));
    });
  }

  private path(): string {
    return this.layout.confined(`${RUNTIME}/index/${this.name}.json`);
  }
}

/** Makes `runtime/`, which ignores itself, so that even a read leaves `git status` clean. */
export function prepareRuntime(layout: Layout): void {
  const ignore = layout.confined(`${RUNTIME}/.gitignore`);
  if (!existsSync(ignore)) writeText(ignore, '*\n');
}

/** For what a read would like to save: a read-only folder or a full disk must not fail the read. */
export function ifWritable(save: () => void): void {
  unless(['EACCES', 'EPERM', 'EROFS', 'ENOSPC', 'EDQUOT'], save);
}
