/** One cell of a table. Its text must be `printable` already. */
export interface Cell {
  readonly text: string;
  readonly colour?: keyof typeof CODES;
}

const CODES = { dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 };
const WIDE =
  /\p{Emoji_Presentation}|\uFE0F|[\u1100-\u115F\u2E80-\uA4CF\uAC00-\uD7A3\uF900-\uFAFF\uFF00-\uFF60]/u;

/** Rows as aligned lines. A column with nothing in it takes no room. */
export function aligned(rows: readonly (readonly Cell[])[], isColoured: boolean): string {
  const segmenter =
    rows.some((row) => row.some(({ text }) => /[^ -~]/.test(text))) && new Intl.Segmenter();
  const widthOf = (text: string): number =>
    segmenter && /[^ -~]/.test(text)
      ? [...segmenter.segment(text)].reduce(
          (sum, { segment }) => sum + (WIDE.test(segment) ? 2 : 1),
          0,
        )
      : text.length;
  const widths = (rows[0] ?? []).map((_, at) =>
    rows.reduce((most, row) => Math.max(most, widthOf(row[at]?.text ?? '')), 0),
  );
  const cellText = ({ text, colour }: Cell, at: number): string | [] => {
    const painted = isColoured && colour && text ? `\x1b[${CODES[colour]}m${text}\x1b[0m` : text;
    return widths[at] ? painted + ' '.repeat(widths[at] - widthOf(text)) : [];
  };
  return rows.map((row) => row.flatMap(cellText).join('  ').trimEnd()).join('\n');
}
