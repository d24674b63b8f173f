import { lstatSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import { hasCode, ifExists, messageOf, Refusal } from '../system/errors';
import { decode, type Decoded } from './markdown/decode';
import type { Shapes } from './fields';
import { SortedList } from './sorted-list';
import { IndexFile, isFresh, stampOf, type IndexEntry } from './index-file';
import { ENVIRONMENTS, peek, readAuthored, type Layout } from './layout';
import { BrokenFile } from './limits';
import { Marks } from './marks';
import type { PendingChange } from './pending';
import type { Problem, Summary } from './resource';
import { Stems } from './stems';

export interface CollectionOptions {
  readonly env: string;
  readonly type: string;
  readonly shapes: Shapes;
  readonly readOnly: boolean;
  /** Told of each file that differs from when it was last looked at. */
  readonly changed: (stem: string, summary: Summary | null) => void;
  /** Told whenever a reference may have come to mean something else. */
  readonly onChange: () => void;
  /** The change that is being put together, if one is. */
  readonly pending: () => PendingChange | undefined;
}

export type DecodedFile = Decoded & { readonly text: string };

/** A few stale entries cost less to parse again than the index does to rewrite. */
const RESAVE_AFTER = 20;

/** The resources of one type in one environment: a folder, read no further than is asked. */
export class Collection {
  readonly folder: string;
  readonly marks: Marks;
  private readonly absolute: string;
  private readonly index: IndexFile;
  private readonly entries = new Map<string, IndexEntry>();
  /** What the pending change makes of files. `null` for one that it removes. */
  private readonly staged = new Map<string, DecodedFile | null>();
  private listed: Stems | undefined;
  private folderProblems: Problem[] = [];
  private listedSinceLock = false;
  /** No link on the way to the folder led out of `.vis/` when it was last listed. */
  private confined = false;
  private scanned = false;
  private readonly inOrder = new SortedList(() =>
    [...this.entries.values()].map(({ summary }) => summary).filter((each) => each !== null),
  );

  constructor(
    private readonly layout: Layout,
    readonly options: CollectionOptions,
  ) {
    const { env, type, shapes } = options;
    this.folder = `${ENVIRONMENTS}/${env}/${type}`;
    this.absolute = join(layout.root, this.folder);
    this.index = new IndexFile(layout, { env, type, shapes, folder: this.folder });
    this.marks = new Marks(layout, `${env}.${type}`, options.pending);
  }

  get stems(): Stems {
    return this.listed ?? this.relist();
  }

  pathOf(stem: string): string {
    return `${this.folder}/${stem}.md`;
  }

  /** Every readable resource, deleted ones too, by number. The same array until one changes. */
  all(): readonly Summary[] {
    if (!this.scanned) Array.from(this.scan(Infinity));
    return this.inOrder.get();
  }

  problems(): Problem[] {
    this.all();
    const found = [...this.folderProblems];
    this.entries.forEach(({ problems }) => problems.length > 0 && found.push(...problems));
    return found;
  }

  get(stem: string): IndexEntry | undefined {
    return this.entries.get(stem) ?? this.refresh(stem);
  }

  /** The file as it is on disk now. Refuses a broken one, by line and cause. */
  read(stem: string): DecodedFile {
    try {
      return this.staged.get(stem) ?? this.readFile(stem, lstatSync(this.fileOf(stem)));
    } catch (error) {
      if (!(error instanceof BrokenFile)) throw error;
      throw new Refusal(
        `${this.pathOf(stem)}:${error.line}: ${error.message}. Fix that file first.`,
      );
    }
  }

  /** Looks at one file again. */
  refresh(stem: string, cached?: IndexEntry): IndexEntry | undefined {
    const known = this.entries.get(stem);
    if (this.staged.has(stem)) return known;
    const stats = this.statsOf(stem);
    const stamp = stats && stampOf(stats);
    if (stamp === known?.stamp) return known;
    const entry = stats && (cached?.stamp === stamp ? cached : this.indexed(stem, stats));
    this.enter(stem, entry);
    if (this.scanned) this.options.changed(stem, entry?.summary ?? null);
    return entry;
  }

  /** Has every read see a file as `pending` will leave it. Nobody is told until it is on disk. */
  stage(pending: PendingChange, stem: string, read: DecodedFile | null): void {
    const known = this.refresh(stem);
    pending.put(this.staged, stem, read);
    pending.onUndo(() => this.enter(stem, known));
    const { summary, problems } = read ?? {};
    this.enter(stem, summary && problems && { summary, problems, stamp: NaN, fresh: true });
  }

  /** Looks at every file again, pausing after each `step` files so that a caller can share its thread. */
  *scan(step = 1): Generator<undefined> {
    const cache = this.scanned ? undefined : this.index.load();
    const present = this.relist().all();
    const gone = [...this.entries.keys()].filter((stem) => !present.has(stem));
    const stems = [...present].concat(gone);
    let parsed = 0;
    for (let at = 0; at < stems.length; at += step) {
      parsed += this.refreshAll(stems.slice(at, at + step), cache);
      yield;
    }
    this.scanned = true;
    if (cache && parsed > RESAVE_AFTER && !this.options.readOnly) this.index.save(this.entries);
  }

  /** A file's raw text, unless it is large or unusual. */
  peek(stem: string): string | undefined {
    return this.staged.get(stem)?.text ?? peek(this.fileOf(stem));
  }

  /** The lock has changed hands, so files may have come that no event tells of, as by git. */
  invalidateListing(): void {
    this.listedSinceLock = false;
  }

  /** Only under the record's lock. A run of creates lists the folder once. */
  nextNumber(): number {
    const stems = this.listedSinceLock ? this.stems : this.relist();
    this.listedSinceLock = true;
    return stems.nextNumber();
  }

  /** Lists the folder again. */
  relist(): Stems {
    let names: string[] = [];
    try {
      names = this.layout.names(this.folder);
      this.folderProblems = [];
    } catch (error) {
      this.folderProblems = [problemOf(this.folder, error)];
    }
    this.confined = this.folderProblems.length === 0;
    this.options.onChange();
    this.listed = new Stems(names.map(stemOfFile).filter((stem) => stem !== undefined));
    for (const [stem, read] of this.staged) this.listed.setPresent(stem, read !== null);
    return this.listed;
  }

  /** Gives how many sound files had to be parsed. */
  private refreshAll(stems: readonly string[], cache?: Map<string, IndexEntry>): number {
    const isFirstLook = this.entries.size === 0 && this.staged.size === 0;
    let parsed = 0;
    for (let at = 0; at < stems.length; at++) {
      const stem = stems[at] as string;
      const cached = cache?.get(stem);
      // Nearly every command takes this way for nearly every file, so it skips the bookkeeping.
      const stats = isFirstLook && cached && this.statsOf(stem);
      if (stats && stampOf(stats) === cached.stamp) this.entries.set(stem, cached);
      else {
        const entry = this.refresh(stem, cached);
        if (entry !== cached && entry?.problems.length === 0) parsed++;
      }
    }
    return parsed;
  }

  private enter(stem: string, entry: IndexEntry | undefined): void {
    this.inOrder.changed(this.entries.get(stem)?.summary, entry?.summary);
    if (entry) this.entries.set(stem, entry);
    else this.entries.delete(stem);
    this.listed?.setPresent(stem, entry !== undefined);
    this.options.onChange();
  }

  private fileOf(stem: string): string {
    return `${this.absolute}/${stem}.md`;
  }

  private statsOf(stem: string): Stats | undefined {
    return ifExists(() => lstatSync(this.fileOf(stem)));
  }

  private indexed(stem: string, stats: Stats): IndexEntry | undefined {
    const [stamp, fresh] = [stampOf(stats), isFresh(stats)];
    try {
      const { summary, problems } = this.readFile(stem, stats);
      return { summary, problems, stamp, fresh };
    } catch (error) {
      if (hasCode(error, 'ENOENT')) return undefined;
      return { summary: null, problems: [problemOf(this.pathOf(stem), error)], stamp, fresh };
    }
  }

  private readFile(stem: string, stats: Stats): DecodedFile {
    const { type, shapes } = this.options;
    const path = this.pathOf(stem);
    const isDirect = this.confined && !stats.isSymbolicLink();
    const text = isDirect ? readAuthored(this.fileOf(stem), stats) : this.layout.readAuthored(path);
    return Object.assign(decode(text, { type, stem, path, modified: stats.mtimeMs }, shapes), {
      text,
    });
  }
}

/** The stem of a resource's file name. Editors' hidden and temporary files have none. */
export function stemOfFile(name: string): string | undefined {
  return name.endsWith('.md') && !name.startsWith('.') ? name.slice(0, -3) : undefined;
}

export function problemOf(path: string, error: unknown): Problem {
  const line = error instanceof BrokenFile ? error.line : 1;
  return { path, line, cause: messageOf(error), broken: true };
}
