import { existsSync, type Stats } from 'node:fs';
import { unless } from '../system/errors';
import { parseJsonLines, readText, writeText } from '../system/files';
import type { Shapes } from './fields';
import { RUNTIME, type Layout } from './layout';
import { numberOf } from './names';
import type { Problem, Summary } from './resource';

/** What one file held when it had this stamp. */
export interface Indexed {
  readonly stamp: number;
  /** `null` for a broken file. */
  readonly summary: Summary | null;
  readonly problems: readonly Problem[];
  /** It was read so soon after a change that a second one could have the same stamp. */
  readonly fresh?: boolean;
}

/** Changes whenever the file does. The odd factors keep one change from cancelling another. */
export function stampOf({ ino, size, mtimeMs, ctimeMs }: Stats): number {
  return ctimeMs + mtimeMs * Math.SQRT1_2 + size * Math.PI + (ino % 2 ** 32) * Math.E;
}

/** Whether the disk's clock, which on some ticks in whole seconds, may still show this change. */
export function isFresh({ ctimeMs }: Stats): boolean {
  return Date.now() - ctimeMs < (ctimeMs % 1000 === 0 ? 2000 : 20);
}

/** What many resources have alike, and so share one copy of. */
type Traits = Pick<Summary, 'abstract' | 'refs' | 'data' | 'deleted' | 'outcome'>;

type Row = [
  stem: string,
  stamp: number,
  title: string,
  created: string | null,
  updated: string | null,
  completed: string | null,
  traits: number,
];

interface Saved {
  readonly version: string;
  readonly traits: Traits[];
  readonly rows: Row[];
}

const FORMAT = 2;
const NO_PROBLEMS: readonly Problem[] = [];

/** One type's sound headers, saved so that the next process need not parse them. Only a cache. */
export class IndexFile {
  private readonly version: string;

  constructor(
    private readonly layout: Layout,
    private readonly of: { env: string; type: string; shapes: Shapes; folder: string },
  ) {
    this.version = JSON.stringify([FORMAT, of.shapes]);
  }

  load(): Map<string, Indexed> {
    const [saved] = parseJsonLines<Saved>(readText(this.path()) ?? '');
    const entries = new Map<string, Indexed>();
    if (saved?.version !== this.version) return entries;
    for (const row of saved.rows) {
      const traits = saved.traits[row[6]];
      if (traits) entries.set(row[0], this.entryOf(row, traits));
    }
    return entries;
  }

  save(entries: ReadonlyMap<string, Indexed>): void {
    const traits = new Map<string, number>();
    const rows: Row[] = [];
    for (const [stem, { stamp, summary, problems, fresh }] of entries) {
      if (!summary || problems.length > 0 || fresh) continue;
      const { title, created, updated, completed, abstract, refs, data, deleted, outcome } =
        summary;
      const text = JSON.stringify({ abstract, refs, data, deleted, outcome } satisfies Traits);
      const place = traits.get(text) ?? traits.size;
      traits.set(text, place);
      rows.push([stem, stamp, title, created, updated, completed, place]);
    }
    const start = JSON.stringify({ version: this.version, rows }).slice(0, -1);
    ifWritable(() => {
      prepareRuntime(this.layout);
      writeText(this.path(), `${start},"traits":[${[...traits.keys()].join()}]}`);
    });
  }

  /** By index, as taking 10,000 rows apart by iteration costs more than parsing them. */
  private entryOf(row: Row, traits: Traits): Indexed {
    const { type, folder } = this.of;
    const summary: Summary = {
      type,
      n: numberOf(row[0]),
      ref: `${type}/${row[0]}`,
      title: row[2],
      abstract: traits.abstract,
      refs: traits.refs,
      data: traits.data,
      created: row[3],
      updated: row[4],
      deleted: traits.deleted,
      completed: row[5],
      outcome: traits.outcome,
      path: `${folder}/${row[0]}.md`,
    };
    return { stamp: row[1], summary, problems: NO_PROBLEMS };
  }

  private path(): string {
    return this.layout.confined(`${RUNTIME}/index/${this.of.env}.${this.of.type}.json`);
  }
}

/** Makes `runtime/`, which ignores itself, so that even a read leaves `git status` clean. */
export function prepareRuntime(layout: Layout): void {
  const ignore = layout.confined(`${RUNTIME}/.gitignore`);
  if (!existsSync(ignore)) writeText(ignore, '*\n');
}

/** How a read-only folder or a full disk shows. */
export const UNWRITABLE = ['EACCES', 'EPERM', 'EROFS', 'ENOSPC', 'EDQUOT', 'EFBIG'];

/** For what a read would like to save: a read-only folder or a full disk must not fail the read. */
export function ifWritable(save: () => void): void {
  unless(UNWRITABLE, save);
}
