import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Value } from '../record/resource';
import { BrokenFile } from '../record/limits';
import { readAuthored } from '../record/layout';
import { hasCode, messageOf, Refusal } from '../system/errors';

/** A resource to be, as another tool's file describes it. */
export interface ImportItem {
  /** Its file, from the folder that is imported. */
  readonly file: string;
  /** What the other tool calls it. It is kept in the header, so a second run knows it again. */
  readonly origin: string;
  readonly env: string;
  readonly type: string;
  /** The number that it would like to keep. */
  readonly n: number | null;
  readonly title: string;
  readonly body: string;
  readonly set: Record<string, Value>;
  /** Fields that refer to other items, which have no stems yet. */
  readonly links: Record<string, ImportItem | ImportItem[]>;
}

export interface ImportNote {
  readonly file: string;
  readonly why: string;
}

const MAX_FILES = 200_000;
const MAX_DEPTH = 20;
const NEVER_ENTERED = ['.git', '.vis', 'node_modules'];

/** A folder that is imported. Each of its files becomes an item, or is named as left out. */
export class ImportSource {
  readonly leftOut: ImportNote[] = [];
  /** What did not carry over exactly, in files that are imported. */
  readonly warnings: ImportNote[] = [];
  /** Why the items may not be the ones that the author meant. */
  readonly doubts: string[] = [];

  constructor(readonly folder: string) {}

  /** `itemOf` gives an item, or why there is none. It may throw `BrokenFile`. */
  read(itemOf: (file: string, text: () => string) => ImportItem | string): ImportItem[] {
    const files = this.walk('', []).sort(new Intl.Collator('en', { numeric: true }).compare);
    return files.flatMap((file) => {
      try {
        const item = itemOf(file, () => readAuthored(join(this.folder, file)));
        return typeof item === 'string' ? this.leave(file, item) : item;
      } catch (error) {
        if (hasCode(error, 'EACCES', 'ENOENT')) return this.leave(file, messageOf(error));
        if (!(error instanceof BrokenFile)) throw error;
        return this.leave(file, `line ${error.line}: ${error.message}`);
      }
    });
  }

  leave(file: string, why: string): [] {
    this.leftOut.push({ file, why });
    return [];
  }

  warn(file: string, why: string): void {
    this.warnings.push({ file, why });
  }

  private walk(within: string, files: string[]): string[] {
    for (const entry of readdirSync(join(this.folder, within), { withFileTypes: true })) {
      const file = within + entry.name;
      if (entry.isFile()) files.push(file);
      else if (!entry.isDirectory()) this.leave(file, 'it is a link, or no regular file');
      else if (NEVER_ENTERED.includes(entry.name)) this.leave(`${file}/`, 'it holds no records');
      else if (file.split('/').length > MAX_DEPTH) this.leave(`${file}/`, 'it lies too deep');
      else this.walk(`${file}/`, files);
      if (files.length > MAX_FILES) {
        throw new Refusal(`${this.folder} holds over ${MAX_FILES} files. Import it in parts.`);
      }
    }
    return files;
  }
}
