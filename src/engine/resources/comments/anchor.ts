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

/** What a comment keeps of its surroundings. Comments from before it kept `copies` have one. */
interface QuoteContext {
  readonly neighbours: readonly string[];
  /** How often the quote stood in the text. */
  readonly copies: number;
  /** How many of the neighbours the most similar other copy had too. */
  readonly rivalFit: number;
}

/**
 * Where `quote` now stands in `text`. Of several places it is the one whose neighbours best match
 * `context`, and of those the nearest to `line`, from 1. If a copy has gone since, and what is left
 * fits no better than another copy did then, it was this one that went.
 */
export function locate(
  text: string,
  quote: string,
  line: number,
  context?: string | null,
): TextRange | null {
  const near = text.split('\n', line - 1).reduce((offset, each) => offset + each.length + 1, 0);
  const places = placesOf(text, quote, near, context ? MAX_PLACES / 2 : 1);
  if (!context) return places[0] ?? null;
  const { neighbours, copies, rivalFit } = parseContext(context);
  const [best] = places
    .map((span) => ({ span, fit: fitOf(text, span, neighbours) }))
    .sort((a, b) => b.fit - a.fit);
  return best && (places.length >= copies || best.fit > rivalFit) ? best.span : null;
}

/** Every place of `quote` in `text`, from the first on. */
export function copiesOf(text: string, quote: string): TextRange[] {
  return placesOf(text, quote, 0, MAX_PLACES);
}

/** Whether `text` has the quote amid most of the lines that it had around it, as a moved file would. */
export function holdsPlace(text: string, quote: string, context: string): boolean {
  const span = locate(text, quote, 1, context);
  return !!span && fitOf(text, span, parseContext(context).neighbours) > NEIGHBOURS;
}

/** The lines around a place, as short hashes: a comment is shared, and must show only its quote. */
export function contextOf(text: string, span: TextRange): string {
  const neighbours = neighboursOf(text, span);
  const places = placesOf(text, text.slice(span.start, span.end), span.start, MAX_PLACES / 2);
  const rivals = places.slice(1).map((rival) => fitOf(text, rival, neighbours));
  const twins = rivals.length > 0 ? [places.length, Math.max(...rivals)] : [];
  return [...neighbours, ...twins].join('.');
}

function parseContext(context: string): QuoteContext {
  const parts = context.split('.');
  const [copies = 1, rivalFit = 0] = parts.splice(2 * NEIGHBOURS).map(Number);
  return { neighbours: parts, copies, rivalFit };
}

function fitOf(text: string, span: TextRange, neighbours: readonly string[]): number {
  return neighboursOf(text, span).filter((each, at) => each === neighbours[at]).length;
}

/** At most `most` places on each side of the offset `near`, the nearest first. */
function placesOf(text: string, quote: string, near: number, most: number): TextRange[] {
  const wanted = marked(quote).replaceAll('\0', '');
  if (wanted === '') return [];
  const whole = marked(text);
  const from = whole.slice(0, near).replaceAll('\0', '').length;
  const places = placesNear(whole.replaceAll('\0', ''), wanted, from, most);
  const offsets = offsetsOf(
    whole,
    places.flatMap((at) => [at, at + wanted.length - 1]),
  );
  return places
    .sort((a, b) => Math.abs(a - from) - Math.abs(b - from))
    .map((at) => ({
      start: offsets.get(at) ?? 0,
      end: (offsets.get(at + wanted.length - 1) ?? 0) + 1,
    }));
}

function neighboursOf(text: string, { start, end }: TextRange): string[] {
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
  return [above, below].flatMap((side) => {
    const lines = side.map((each) => each.trim()).filter(Boolean);
    return Array.from({ length: NEIGHBOURS }, (_, at) => hashOf(lines[at] ?? ''));
  });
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
