/** A stretch of a text, as offsets into it. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

/** Blanks, and the marks that start each line of a quotation or a comment: what rewrapping moves. */
const FILLER = /^[ \t]*(?:>|\/\/+|#+|\*(?!\S))|\s/gm;

/** Where `quote` now stands in `text`: of several places, the one nearest to `line`, from 1. */
export function locate(text: string, quote: string, line: number): Span | null {
  const kept = (of: string): string => of.replace(FILLER, (filler) => '\0'.repeat(filler.length));
  const wanted = kept(quote).replaceAll('\0', '');
  if (wanted === '') return null;
  const marked = kept(text);
  const haystack = marked.replaceAll('\0', '');
  const near = text.split('\n', line - 1).reduce((offset, each) => offset + each.length + 1, 0);
  const from = marked.slice(0, near).replaceAll('\0', '').length;
  const [found] = [haystack.indexOf(wanted, from), haystack.lastIndexOf(wanted, from)]
    .filter((at) => at >= 0)
    .sort((a, b) => Math.abs(a - from) - Math.abs(b - from));
  if (found === undefined) return null;
  return { start: offsetOf(marked, found), end: offsetOf(marked, found + wanted.length - 1) + 1 };
}

/** The offset of the character that has `count` others before it, filler apart. */
function offsetOf(marked: string, count: number): number {
  let offset = 0;
  for (let seen = 0; marked[offset] === '\0' || seen < count; offset++) {
    if (marked[offset] !== '\0') seen++;
  }
  return offset;
}
