import { appendFileSync, mkdirSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { ifExists } from '../system/errors';
import { fileStamp, readText, writeText } from '../system/files';
import { RUNTIME, type Layout } from './layout';
import { identityOf } from './names';
import type { PendingChange } from './pending';
import { stemOf } from './resource';

/** A command asks for a few marks, and finds those faster by searching than by parsing them all. */
const SEARCHES = 32;
const MIN_BYTES = 64 * 1024;
const BYTES_PER_RESOURCE = 400;

/**
 * What this copy of the record knows of one type's resources and git does not carry: who has seen
 * one, which seat last had it. One line is appended per change, and the last for a name counts.
 */
export class Marks {
  private stamp = '';
  private lines = new Lines('');

  constructor(
    private readonly layout: Layout,
    private readonly name: string,
    private readonly pending: () => PendingChange | undefined,
  ) {}

  /** A lookup over the marks as they stand now. */
  read(): (ref: string, mark: string) => string | undefined {
    const lines = this.current();
    const staged = this.pending()?.marks.get(this.name);
    if (staged) return (ref, mark) => staged.get(keyOf(ref, mark)) ?? lines.get(keyOf(ref, mark));
    return lines.isEmpty ? () => undefined : (ref, mark) => lines.get(keyOf(ref, mark));
  }

  get(ref: string, mark: string): string | undefined {
    return this.read()(ref, mark);
  }

  /** Whether any resource has this mark. */
  isGiven(mark: string): boolean {
    const staged = [...(this.pending()?.marks.get(this.name)?.keys() ?? [])];
    return (
      staged.some((key) => key.endsWith(`\t${mark}`)) || this.current().text.includes(`\t${mark}\t`)
    );
  }

  /** Inside a transaction, it is part of that change. */
  set(ref: string, mark: string, value = 'yes'): void {
    if (this.get(ref, mark) === value) return;
    const pending = this.pending();
    if (!pending) return appendMarks(this.layout, this.name, [[keyOf(ref, mark), value]]);
    const staged = pending.marks.get(this.name) ?? new Map<string, string>();
    pending.put(pending.marks, this.name, staged);
    pending.put(staged, keyOf(ref, mark), value);
  }

  /** Drops what is overruled or belongs to no file, once there is much of it. Only under the lock. */
  compact(stems: ReadonlySet<string>): void {
    const path = this.path();
    const size = ifExists(() => statSync(path).size) ?? 0;
    if (size <= MIN_BYTES + stems.size * BYTES_PER_RESOURCE) return;
    const present = new Set([...stems].map(identityOf));
    const kept = [...this.current().all()].filter(([key]) =>
      present.has(key.slice(0, key.indexOf('\t'))),
    );
    writeText(path, kept.map(lineOf).join(''));
  }

  private current(): Lines {
    const path = this.path();
    const stamp = fileStamp(path);
    if (stamp !== this.stamp) this.lines = new Lines(readText(path) ?? '');
    this.stamp = stamp;
    return this.lines;
  }

  private path(): string {
    return pathOf(this.layout, this.name);
  }
}

export function appendMarks(layout: Layout, name: string, lines: [string, string][]): void {
  const path = pathOf(layout, name);
  mkdirSync(dirname(path), { recursive: true });
  appendFileSync(path, lines.map(lineOf).join(''));
}

function pathOf(layout: Layout, name: string): string {
  return layout.confined(`${RUNTIME}/marks/${name}.tsv`);
}

class Lines {
  private parsed: Map<string, string> | undefined;
  private searches = 0;

  constructor(readonly text: string) {}

  get isEmpty(): boolean {
    return this.text === '';
  }

  get(key: string): string | undefined {
    if (++this.searches > SEARCHES) return this.all().get(key);
    const at = this.text.lastIndexOf(`\n${key}\t`);
    const end = this.text.indexOf('\n', at + 1);
    return at < 0 ? undefined : this.text.slice(at + key.length + 2, end < 0 ? undefined : end);
  }

  all(): ReadonlyMap<string, string> {
    if (this.parsed) return this.parsed;
    this.parsed = new Map();
    for (const line of this.text.split('\n')) {
      const at = line.lastIndexOf('\t');
      if (at > 0) this.parsed.set(line.slice(0, at), line.slice(at + 1));
    }
    return this.parsed;
  }
}

function keyOf(ref: string, mark: string): string {
  return `${identityOf(stemOf(ref))}\t${mark}`;
}

/** The line break comes first, so that a line that a crash tore spoils no other. */
function lineOf([key, value]: [string, string]): string {
  return `\n${key}\t${value}`;
}
