import { contextOf, copiesOf, linesAt } from '../../../src/engine/resources/comments/anchor';

/** What the user has selected in rendered markdown. */
export interface RenderedSelection {
  readonly text: string;
  /** The lines of the file that its blocks come from: from 0, and without `to`. */
  readonly from: number;
  readonly to: number;
  /** The rendered text of those blocks on each side of it. */
  readonly before: string;
  readonly after: string;
}

/** The fields that anchor a comment in a file. */
export type Anchor = Record<'lines' | 'quote' | 'context', string>;

/** Where a selection stands in `file`. If markup hides which copy it is, the whole of its blocks. */
export function anchorOf(
  file: string,
  { text, from, to, before, after }: RenderedSelection,
): Anchor {
  const lines = file.split('\n');
  const offset = lines.slice(0, from).reduce((sum, line) => sum + line.length + 1, 0);
  const source = lines.slice(from, to).join('\n').trimEnd();
  const copies = copiesOf(source, text);
  const rendered = copiesOf(before + text + after, text);
  const nth = rendered.filter(({ start }) => start < before.length).length;
  const own = copies.length === rendered.length ? copies[nth] : undefined;
  const { start, end } = own ?? { start: 0, end: source.length };
  const span = { start: offset + start, end: offset + end };
  return { lines: linesAt(file, span), quote: own ? text : source, context: contextOf(file, span) };
}
