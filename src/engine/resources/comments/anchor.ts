/** A stretch of a text, as offsets into it. */
export interface TextRange {
  readonly start: number;
  readonly end: number;
}

/** Blanks, and the marks that start each line of a quotation or a comment: what rewrapping moves. */
const FILLER = /^[ \t]*(?:>|\/\/+|#+|\*(?!\S))|\s/gm;

/** How many lines on each side tell a place from an equal one. */
const NEIGHBOURS = 3;
const MAX_PLACES = 2000;

/**
 * Where `quote` now stands in `text`. Of several places it is the one whose neighbours best match
 * `context`, and of those the nearest to `line`, from 1.
 */
export function locate(
  text: string,
  quote: string,
  line: number,
  context?: string | null,
): TextRange | null {
  const wanted = marked(quote).replaceAll('\0', '');
  if (wanted === '') return null;
  const whole = marked(text);
  const haystack = whole.replaceAll('\0', '');
  const near = text.split('\n', line - 1).reduce((offset, each) => offset + each.length + 1, 0);
  const from = whole.slice(0, near).replaceAll('\0', '').length;
  const places = placesNear(haystack, wanted, from, context ? MAX_PLACES / 2 : 1);
  const offsets = offsetsOf(
    whole,
    places.flatMap((at) => [at, at + wanted.length - 1]),
  );
  const known = context?.split('.') ?? [];
  const ranked = places.map((at) => {
    const span = {
      start: offsets.get(at) ?? 0,
      end: (offsets.get(at + wanted.length - 1) ?? 0) + 1,
    };
    const around = context && places.length > 1 ? contextOf(text, span).split('.') : [];
    const fit = around.filter((each, side) => each === known[side]).length;
    return { span, fit, away: Math.abs(at - from) };
  });
  return ranked.sort((a, b) => b.fit - a.fit || a.away - b.away)[0]?.span ?? null;
}

/** The lines around a place, as short hashes: a comment is shared, and must show only its quote. */
export function contextOf(text: string, { start, end }: TextRange): string {
  const reach = 2000;
  const above = text
    .slice(Math.max(start - reach, 0), start)
    .split('\n')
    .slice(0, -1)
    .reverse();
  const below = text
    .slice(end - 1, end + reach)
    .split('\n')
    .slice(1);
  const hashes = [above, below].flatMap((side) => {
    const lines = side.map((each) => each.trim()).filter(Boolean);
    return Array.from({ length: NEIGHBOURS }, (_, at) => hashOf(lines[at] ?? ''));
  });
  return hashes.join('.');
}

/** As `3` or `3-5`, from 1. */
export function linesAt(text: string, { start, end }: TextRange): string {
  const lines = [start, end - 1].map((offset) => text.slice(0, offset).split('\n').length);
  return [...new Set(lines)].join('-');
}

function marked(text: string): string {
  return text.replace(FILLER, (filler) => '\0'.repeat(filler.length));
}

/** At most `most` on each side of `from`. */
function placesNear(haystack: string, wanted: string, from: number, most: number): number[] {
  const [later, earlier]: [number[], number[]] = [[], []];
  for (let at = from - 1; later.length < most; later.push(at)) {
    if ((at = haystack.indexOf(wanted, at + 1)) < 0) break;
  }
  for (let at = from; at > 0 && earlier.length < most; earlier.push(at)) {
    if ((at = haystack.lastIndexOf(wanted, at - 1)) < 0) break;
  }
  return [...later, ...earlier];
}

function hashOf(line: string): string {
  const hash = [...line].reduce((sum, each) => (sum * 31 + each.charCodeAt(0)) % 46_649, 7);
  return hash.toString(36);
}

/** For each count, the offset of the character that has so many others before it, filler apart. */
function offsetsOf(whole: string, counts: readonly number[]): Map<number, number> {
  const offsets = new Map<number, number>();
  let [offset, seen] = [0, 0];
  for (const count of counts.toSorted((a, b) => a - b)) {
    for (; whole[offset] === '\0' || seen < count; offset++) if (whole[offset] !== '\0') seen++;
    offsets.set(count, offset);
  }
  return offsets;
}
