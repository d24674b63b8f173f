import { readFileSync, realpathSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { ENVIRONMENTS } from '../../record/layout';
import { MAX_FILE_BYTES } from '../../record/limits';
import { textField, type Summary } from '../../record/resource';
import { unless } from '../../system/errors';
import { isInside } from '../../system/paths';
import { contextOf, linesAt, locate } from './anchor';
import type { Environment } from '../environment';
import { parentOf } from './threads';

/** What a comment is on: the fields of the resource that it becomes. */
export type CommentLocation = Readonly<
  Partial<Record<'file' | 'lines' | 'quote' | 'context' | 'parent', string>>
>;

/** The place with what tells its quote from an equal one, by the file as it is now. */
export function withContext({ root }: Environment, place: CommentLocation): CommentLocation {
  const { file, lines, quote, context } = place;
  const text = file && lines && quote && !context ? textOf(root, file) : '';
  const span = text && locate(text, quote ?? '', Number.parseInt(lines ?? '') || 1);
  return span ? { ...place, context: contextOf(text, span) } : place;
}

/** The lines on which a comment's quote stands now. `null` if it has none, or that text is gone. */
export function linesNow(environment: Environment, thread: Summary): string | null {
  const [file, lines, quote, context] = ['file', 'lines', 'quote', 'context'].map((name) =>
    textField(thread, name),
  );
  if (!file || !quote) return null;
  const text = textOf(environment.root, fileNow(file, parentOf(environment, thread)));
  const span = locate(text, quote, Number.parseInt(lines ?? '') || 1, context);
  return span && linesAt(text, span);
}

/** The file that a comment on `parent` is in. A resource's own file may have been renamed since. */
export function fileNow(file: string, parent: Summary | undefined): string {
  return parent && isRecordFile(file) ? parent.path : file;
}

export function isRecordFile(file: string): boolean {
  return file.startsWith(`${ENVIRONMENTS}/`);
}

/** Where `file` is once the file or folder `from` has become `to`. All are from the root. */
export function afterRename(file: string, from: string, to: string): string {
  return file === from || file.startsWith(`${from}/`) ? to + file.slice(from.length) : file;
}

/** A pulled comment may name any path. */
function textOf(root: string, file: string): string {
  const text = unless(
    ['ENOENT', 'ENOTDIR', 'EACCES', 'ELOOP', 'ENAMETOOLONG', 'ERR_INVALID_ARG_VALUE'],
    () => {
      const path = realpathSync.native(resolve(root, file));
      const stats = statSync(path);
      const isText = stats.isFile() && stats.size <= MAX_FILE_BYTES;
      return isText && isInside(realpathSync.native(root), path) ? readFileSync(path, 'utf8') : '';
    },
  );
  return text ?? '';
}
