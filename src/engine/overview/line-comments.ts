import { linesAt, locate } from '../resources/comments/anchor';

/** A remark on lines of a job's work, as merged with everyone else's. */
export interface LineComment {
  readonly file: string;
  /** As `3` or `3-5`. */
  readonly lines: string;
  readonly quote: string;
  readonly context?: string;
  readonly text: string;
}

/** A review as one text. The seat's fork lacks the other work, so each quote is looked up there. */
export function reviewText(
  words: string,
  comments: readonly LineComment[],
  inFork: (file: string) => string | undefined,
): string {
  const remarks = comments.map(({ file, lines, quote, context, text }) => {
    const own = inFork(file) ?? '';
    const span = quote.trim() ? locate(own, quote, Number.parseInt(lines), context) : null;
    const place = span
      ? `${file}:${linesAt(own, span)}`
      : `${file}, in lines that your fork does not have`;
    return `On ${place}\n${quote.replace(/^/gm, '> ')}\n${text}`;
  });
  return [words.trim(), ...remarks].filter(Boolean).join('\n\n');
}
