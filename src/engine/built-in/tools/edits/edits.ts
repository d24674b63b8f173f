import { chmodSync, rmSync } from 'node:fs';
import { unifiedDiff } from '../../../system/diff';
import { writeText } from '../../../system/files';
import { isText } from '../text-file';
import type { FileEdit } from '../types';

/** One file's bytes before and after. `null` is no file. */
export interface BytesChange {
  /** Its real path. */
  readonly path: string;
  readonly before: Buffer | null;
  readonly after: Buffer | null;
  /** Its permissions, if it is deleted or is the target of a rename. */
  readonly mode?: number;
  readonly own?: true;
}

export function sameBytes(a: Buffer | null, b: Buffer | null): boolean {
  return a && b ? a.equals(b) : a === b;
}

/** Replaces a file whole, keeping its permissions, or removes it. */
export function putBytes(path: string, bytes: Buffer | null, mode?: number): void {
  if (!bytes) return rmSync(path, { force: true });
  writeText(path, bytes);
  if (mode !== undefined) chmodSync(path, mode);
}

/** What one turn has changed so far. */
export class TurnEdits {
  private changes: BytesChange[] = [];

  constructor(private readonly show: (real: string) => string) {}

  /** Consecutive changes to a file are merged, unless someone else may have been involved. */
  add(changes: readonly BytesChange[]): void {
    for (const change of changes) {
      const at = this.changes.findLastIndex(({ path }) => path === change.path);
      const last = this.changes[at];
      if (last && sameBytes(last.after, change.after)) continue;
      if (!last || last.own !== change.own || !sameBytes(last.after, change.before))
        this.changes.push(change);
      else this.changes[at] = { mode: change.mode, ...last, after: change.after };
    }
  }

  paths(): string[] {
    return [...new Set(this.real().map(({ path }) => this.show(path)))];
  }

  take(): FileEdit[] {
    const edits = this.real().map((change) => editOf(change, this.show(change.path)));
    this.changes = [];
    return edits;
  }

  private real(): BytesChange[] {
    return this.changes.filter(({ before, after }) => !sameBytes(before, after));
  }
}

export function editOf({ before, after, mode, own }: BytesChange, path: string): FileEdit {
  const encoding = [before, after].every((bytes) => !bytes || isText(bytes)) ? 'utf8' : 'base64';
  const text = (bytes: Buffer | null): string | null => bytes?.toString(encoding) ?? null;
  return {
    path,
    before: text(before),
    after: text(after),
    encoding,
    ...(own && { own }),
    ...(!after && mode && { mode }),
  };
}

export function changeOf(
  { before, after, encoding, mode, own }: FileEdit,
  path: string,
): BytesChange {
  const bytes = (text: string | null): Buffer | null =>
    text === null ? null : Buffer.from(text, encoding);
  return { path, before: bytes(before), after: bytes(after), mode, own };
}

/** Applies `change`, which may only touch ASCII, to both sides of `edit`. */
export function withText(edit: FileEdit, change: (text: string) => string): FileEdit {
  const { before, after } = changeOf(edit, edit.path);
  const side = (bytes: Buffer | null): string | null =>
    bytes && Buffer.from(change(bytes.toString('latin1')), 'latin1').toString(edit.encoding);
  return { ...edit, before: side(before), after: side(after) };
}

export function diffOf(edits: readonly FileEdit[]): string {
  return edits
    .map(({ path, before, after, encoding }) => {
      if (encoding === 'base64') return `Binary file ${path} changed\n`;
      const from = before === null ? '/dev/null' : `a/${path}`;
      const to = after === null ? '/dev/null' : `b/${path}`;
      const diff = unifiedDiff(from, to, before ?? '', after ?? '');
      return diff ?? `${path} was rewritten: too much changed to show\n`;
    })
    .join('');
}
