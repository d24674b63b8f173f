import { appendFileSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { fileStamp, readText } from '../system/files';
import { RUNTIME, type Layout } from './layout';
import { identityOf } from './names';
import { stemOf } from './resource';

/**
 * What this copy of the record knows of one type's resources and git does not carry: who has seen
 * one, which seat last had it. One line is appended per change, and the last for a name counts.
 */
export class Marks {
  private stamp = '';
  private marks = new Map<string, string>();

  constructor(
    private readonly layout: Layout,
    private readonly name: string,
  ) {}

  /** A lookup over the marks as they stand now. */
  read(): (ref: string, mark: string) => string | undefined {
    const path = this.path();
    const stamp = fileStamp(path);
    if (stamp !== this.stamp) {
      const lines = (readText(path) ?? '').split('\n');
      const cut = (line: string, at = line.lastIndexOf('\t')): [string, string] => [
        line.slice(0, at),
        line.slice(at + 1),
      ];
      this.marks = new Map(lines.map((line) => cut(line)));
      this.stamp = stamp;
    }
    const { marks } = this;
    return (ref, mark) => marks.get(keyOf(ref, mark));
  }

  get(ref: string, mark: string): string | undefined {
    return this.read()(ref, mark);
  }

  set(ref: string, mark: string, value = 'yes'): void {
    if (this.get(ref, mark) === value) return;
    const path = this.path();
    mkdirSync(dirname(path), { recursive: true });
    appendFileSync(path, `\n${keyOf(ref, mark)}\t${value}`);
  }

  private path(): string {
    return this.layout.confined(`${RUNTIME}/marks/${this.name}.tsv`);
  }
}

function keyOf(ref: string, mark: string): string {
  return `${identityOf(stemOf(ref))}\t${mark}`;
}
