import { eastAsianWidth } from 'get-east-asian-width';
import { oneLine } from '../../system/text';

const CODES = { dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 };
const EMOJI = /\p{Emoji_Presentation}|\uFE0F/u;
const NOT_ASCII = /[^ -~]/;

const GAP = 2;
const NARROWEST = 24;

export type Colour = keyof typeof CODES;

/** One column of a table, top to bottom. Its texts must be `printable` already. */
export interface TextColumn {
  readonly texts: readonly string[];
  readonly colour?: (row: number) => Colour | undefined;
  /** Its texts may be cut so that a line fits the terminal. */
  readonly shrinks?: boolean;
}

let segmenter: Intl.Segmenter | undefined;

/** Columns as aligned lines. One with nothing in it takes no room. */
export function aligned(columns: readonly TextColumn[], isColoured = false): string {
  const lines = columns[0]?.texts.map(() => '') ?? [];
  // From the right, so that no line ends in spaces.
  for (const { texts, colour } of columns.toReversed()) {
    const widths = texts.map(NOT_ASCII.test(texts.join('')) ? widthOf : ({ length }) => length);
    const most = widths.reduce((a, b) => Math.max(a, b), 0);
    if (most === 0) continue;
    const gaps = Array.from({ length: most + 1 }, (_, width) => ' '.repeat(most - width + GAP));
    texts.forEach((text, row) => {
      const paint = isColoured && text && colour?.(row);
      const cell = paint ? `\x1b[${CODES[paint]}m${text}\x1b[0m` : text;
      lines[row] = lines[row] ? cell + gaps[widths[row] ?? 0] + lines[row] : cell;
    });
  }
  return lines.join('\n');
}

/** The columns that may shrink, cut to one width at which all fit, where that leaves them readable. */
export function fitted(columns: readonly TextColumn[], room: number): readonly TextColumn[] {
  const widths = columns.map(({ texts }) =>
    texts.reduce((most, text) => Math.max(most, widthOf(text)), 0),
  );
  const totalAt = (most: number): number =>
    widths.reduce(
      (sum, width, at) =>
        sum + (width && GAP + (columns[at]?.shrinks ? Math.min(width, most) : width)),
      -GAP,
    );
  let most = Math.max(...widths);
  while (most > NARROWEST && totalAt(most) > room) most--;
  const cut = (text: string, length = most): string =>
    widthOf(text) > most ? cut(oneLine(text, length), length - 1) : text;
  return columns.map((column) =>
    column.shrinks ? { ...column, texts: column.texts.map((text) => cut(text)) } : column,
  );
}

function widthOf(text: string): number {
  if (!NOT_ASCII.test(text)) return text.length;
  const segments = [...(segmenter ??= new Intl.Segmenter()).segment(text)];
  return segments.reduce(
    (sum, { segment }) =>
      sum + (EMOJI.test(segment) ? 2 : eastAsianWidth(segment.codePointAt(0) ?? 0)),
    0,
  );
}
