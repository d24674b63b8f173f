import { lstatSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { hasCode, ifExists, messageOf, Refusal } from '../system/errors';
import { stampOf } from '../system/files';
import { decode, type Decoded } from './decode';
import type { Shapes } from './fields';
import { IndexFile, type Indexed } from './index-file';
import { ENVIRONMENTS, type Layout } from './layout';
import { BrokenFile } from './limits';
import { Marks } from './marks';
import type { Problem, Summary } from './resource';
import { Stems } from './stems';

export interface CollectionOptions {
  readonly env: string;
  readonly type: string;
  readonly shapes: Shapes;
  readonly readOnly: boolean;
  /** Told of each file that differs from when it was last looked at. */
  readonly changed: (stem: string, summary: Summary | null) => void;
}

/** A few stale entries cost less to parse again than the index does to rewrite. */
const RESAVE_AFTER = 20;

/** The resources of one type in one environment: a folder, read no further than is asked. */
export class Collection {
  readonly folder: string;
  readonly marks: Marks;
  private readonly absolute: string;
  private readonly index: IndexFile;
  private readonly entries = new Map<string, Indexed>();
  private listed: Stems | undefined;
  private folderProblems: Problem[] = [];
  private listedSinceLock = false;
  private scanned = false;
  private sorted: Summary[] | undefined;

  constructor(
    private readonly layout: Layout,
    readonly options: CollectionOptions,
  ) {
    const { env, type, shapes } = options;
    this.folder = `${ENVIRONMENTS}/${env}/${type}`;
    this.absolute = join(layout.root, this.folder);
    this.index = new IndexFile(layout, `${env}.${type}`, shapes);
    this.marks = new Marks(layout, `${env}.${type}`);
  }

  get stems(): Stems {
    return this.listed ?? this.relist();
  }

  pathOf(stem: string): string {
    return `${this.folder}/${stem}.md`;
  }

  /** Every readable resource, deleted ones too, by number. The same array until one changes. */
  all(): readonly Summary[] {
    if (!this.scanned) Array.from(this.scan());
    return (this.sorted ??= [...this.entries.values()]
      .flatMap(({ summary }) => summary ?? [])
      .sort((a, b) => (a.n ?? Infinity) - (b.n ?? Infinity) || (a.ref < b.ref ? -1 : 1)));
  }

  problems(): Problem[] {
    this.all();
    return [...this.folderProblems, ...[...this.entries.values()].flatMap((one) => one.problems)];
  }

  get(stem: string): Indexed | undefined {
    return this.entries.get(stem) ?? this.refresh(stem);
  }

  /** The file as it is on disk now. Refuses a broken one, by line and cause. */
  read(stem: string): Decoded & { readonly text: string } {
    try {
      return this.readFile(stem);
    } catch (error) {
      if (!(error instanceof BrokenFile)) throw error;
      throw new Refusal(
        `${this.pathOf(stem)}:${error.line}: ${error.message}. Mend that file first.`,
      );
    }
  }

  /** Looks at one file again. */
  refresh(stem: string, cached?: Indexed): Indexed | undefined {
    const known = this.entries.get(stem);
    const stamp = this.stampOf(stem);
    if (stamp === (known?.stamp ?? '')) return known;
    const entry = cached?.stamp === stamp ? cached : this.indexed(stem, stamp);
    if (entry) this.entries.set(stem, entry);
    else this.entries.delete(stem);
    this.listed?.setPresent(stem, entry !== undefined);
    this.sorted = undefined;
    if (this.scanned) this.options.changed(stem, entry?.summary ?? null);
    return entry;
  }

  /** Looks at every file again, pausing after each so that a caller can share its thread. */
  *scan(): Generator<void> {
    const cache = this.scanned ? undefined : this.index.load();
    let parsed = 0;
    for (const stem of new Set([...this.relist().all(), ...this.entries.keys()])) {
      const cached = cache?.get(stem);
      if (this.refresh(stem, cached) !== cached) parsed++;
      yield;
    }
    this.scanned = true;
    if (cache && parsed > RESAVE_AFTER && !this.options.readOnly) this.index.save(this.entries);
  }

  /** The lock has changed hands, so files may have come that no event tells of, as by git. */
  doubtListing(): void {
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
    this.folderProblems = [];
    let names: string[] = [];
    try {
      names = this.layout.names(this.folder);
    } catch (error) {
      this.folderProblems = [problemOf(this.folder, error)];
    }
    return (this.listed = new Stems(names.flatMap((name) => stemOfFile(name) ?? [])));
  }

  private stampOf(stem: string): string {
    return stampOf(ifExists(() => lstatSync(`${this.absolute}/${stem}.md`)));
  }

  private indexed(stem: string, stamp: string): Indexed | undefined {
    try {
      const { summary, problems } = this.readFile(stem);
      return { stamp, summary, problems };
    } catch (error) {
      if (hasCode(error, 'ENOENT')) return undefined;
      return { stamp, summary: null, problems: [problemOf(this.pathOf(stem), error)] };
    }
  }

  private readFile(stem: string): Decoded & { readonly text: string } {
    const { type, shapes } = this.options;
    const path = this.pathOf(stem);
    const text = this.layout.readAuthored(path);
    const modified = statSync(`${this.absolute}/${stem}.md`).mtimeMs;
    return { ...decode(text, { type, stem, path, modified }, shapes), text };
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
