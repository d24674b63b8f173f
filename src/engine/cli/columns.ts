const CODES = { dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 };
const WIDE =
  /\p{Emoji_Presentation}|\uFE0F|[\u1100-\u115F\u2E80-\uA4CF\uAC00-\uD7A3\uF900-\uFAFF\uFF00-\uFF60]/u;
const NOT_ASCII = /[^ -~]/;

export type Colour = keyof typeof CODES;

/** One column of a table, top to bottom. Its texts must be `printable` already. */
export interface Column {
  readonly texts: readonly string[];
  readonly colour?: (row: number) => Colour | undefined;
}

let segmenter: Intl.Segmenter | undefined;

/** Columns as aligned lines. One with nothing in it takes no room. */
export function aligned(columns: readonly Column[], isColoured: boolean): string {
  const lines = columns[0]?.texts.map(() => '') ?? [];
  // From the right, so that no line ends in spaces.
  for (const { texts, colour } of columns.toReversed()) {
    const widths = texts.map(NOT_ASCII.test(texts.join('')) ? widthOf : ({ length }) => length);
    const most = widths.reduce((a, b) => Math.max(a, b), 0);
    if (most === 0) continue;
    const gaps = Array.from({ length: most + 1 }, (_, width) => ' '.repeat(most - width + 2));
    texts.forEach((text, row) => {
      const paint = isColoured && text && colour?.(row);
      const cell = paint ? `\x1b[${CODES[paint]}m${text}\x1b[0m` : text;
      lines[row] = lines[row] ? cell + gaps[widths[row] ?? 0] + lines[row] : cell;
    });
  }
  return lines.join('\n');
}

function widthOf(text: string): number {
  if (!NOT_ASCII.test(text)) return text.length;
  const segments = [...(segmenter ??= new Intl.Segmenter()).segment(text)];
  return segments.reduce((sum, { segment }) => sum + (WIDE.test(segment) ? 2 : 1), 0);
}
