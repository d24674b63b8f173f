import { existsSync, readFileSync, type Stats } from 'node:fs';
import { ifExists, ifWritable } from '../system/errors';
import { parseJsonLines, writeText } from '../system/files';
import type { Shapes } from './fields';
import { RUNTIME, type Layout } from './layout';
import { numberOf } from './names';
import type { Problem, Summary } from './resource';

/** What one file held when it had this stamp. */
export interface IndexEntry {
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
type SharedFields = Pick<Summary, 'abstract' | 'refs' | 'data' | 'deleted' | 'outcome'>;

/** By column, as a few long arrays parse much faster than many short ones. */
interface SavedIndex {
  readonly version: string;
  readonly stems: string[];
  readonly stamps: number[];
  readonly titles: string[];
  /** Four for each stem: the places in `times` of created, updated and completed, and that in `traits`. */
  readonly places: number[];
  readonly times: (string | null)[];
  readonly traits: SharedFields[];
}

const FORMAT = 3;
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

  load(): Map<string, IndexEntry> {
    const bytes = ifExists(() => readFileSync(this.path()));
    const [saved] = parseJsonLines<SavedIndex>(bytes?.toString() ?? '');
    const entries = new Map<string, IndexEntry>();
    if (saved?.version !== this.version) return entries;
    const { type, folder } = this.of;
    const { stems, stamps, titles, places, times } = saved;
    stems.forEach((stem, row) => {
      const traits = saved.traits[places[4 * row + 3] ?? -1];
      if (!traits) return;
      const summary: Summary = {
        type,
        n: numberOf(stem),
        ref: `${type}/${stem}`,
        title: titles[row] ?? stem,
        abstract: traits.abstract,
        refs: traits.refs,
        data: traits.data,
        created: times[places[4 * row] ?? -1] ?? null,
        updated: times[places[4 * row + 1] ?? -1] ?? null,
        deleted: traits.deleted,
        completed: times[places[4 * row + 2] ?? -1] ?? null,
        outcome: traits.outcome,
        path: `${folder}/${stem}.md`,
      };
      entries.set(stem, { stamp: stamps[row] ?? NaN, summary, problems: NO_PROBLEMS });
    });
    return entries;
  }

  save(entries: ReadonlyMap<string, IndexEntry>): void {
    const [traits, times] = [new Map<string, number>(), new Map<string | null, number>()];
    const columns: Omit<SavedIndex, 'times' | 'traits'> = {
      version: this.version,
      stems: [],
      stamps: [],
      titles: [],
      places: [],
    };
    for (const [stem, { stamp, summary, problems, fresh }] of entries) {
      if (!summary || problems.length > 0 || fresh) continue;
      const { title, created, updated, completed, abstract, refs, data, deleted, outcome } =
        summary;
      const text = JSON.stringify({
        abstract,
        refs,
        data,
        deleted,
        outcome,
      } satisfies SharedFields);
      columns.stems.push(stem);
      columns.stamps.push(stamp);
      columns.titles.push(title);
      for (const time of [created, updated, completed]) columns.places.push(placeIn(times, time));
      columns.places.push(placeIn(traits, text));
    }
    const start = JSON.stringify({ ...columns, times: [...times.keys()] }).slice(0, -1);
    ifWritable(() => {
      prepareRuntime(this.layout);
      writeText(this.path(), `${start},"traits":[${[...traits.keys()].join()}]}`);
    });
  }

  private path(): string {
    return this.layout.confined(`${RUNTIME}/index/${this.of.env}.${this.of.type}.json`);
  }
}

function placeIn<T>(places: Map<T, number>, value: T): number {
  const place = places.get(value) ?? places.size;
  places.set(value, place);
  return place;
}

/** Makes `runtime/`, which ignores itself, so that even a read leaves `git status` clean. */
export function prepareRuntime(layout: Layout): void {
  const ignore = layout.confined(`${RUNTIME}/.gitignore`);
  if (!existsSync(ignore)) writeText(ignore, '*\n');
}
