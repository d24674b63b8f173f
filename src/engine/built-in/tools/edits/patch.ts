import * as z from 'zod';
import { Refusal } from '../../../system/errors';
import { bytesOf, splitLines, type TextFile, type TextLine } from '../text-file';
import { anchored, locate } from './anchors';

const anchor = z.string('expected an anchor such as "12:a3f0"').nullish();

export const editSchema = z
  .strictObject({
    path: z.string(),
    text: z.string(),
    start: anchor,
    end: anchor,
    after: anchor,
    before: anchor,
  })
  .refine(
    ({ start, end, after, before }) =>
      [start, after, before].filter(Boolean).length === 1 && (start || !end),
    'expected exactly one of start (with an optional end), after and before',
  );

export type AnchoredEdit = z.output<typeof editSchema>;

/** The lines from `from` up to `to` become `lines`. */
interface Splice {
  readonly from: number;
  readonly to: number;
  readonly lines: TextLine[];
}

const SHOWN_LINES = 40;

/** The file's new bytes, and the changed places with their new anchors. */
export function applyEdits(
  file: TextFile,
  edits: readonly AnchoredEdit[],
  drift: number,
): { bytes: Buffer; report: string } {
  const splices = edits
    .map((edit) => spliceOf(file, edit, drift))
    .sort((a, b) => a.from - b.from || a.to - b.to);
  let lines: TextLine[] = [];
  let done = 0;
  const places = splices.map((splice) => {
    if (splice.from < done) throw new Refusal(`Two edits overlap at line ${splice.from + 1}.`);
    lines = lines.concat(file.lines.slice(done, splice.from), splice.lines);
    done = splice.to;
    return { start: lines.length - splice.lines.length, size: splice.lines.length };
  });
  lines = lines.concat(file.lines.slice(done));

  const endsBare = file.lines.at(-1)?.end === '';
  lines = lines.map(({ text, end }, at) => ({
    text,
    end: endsBare && at === lines.length - 1 ? '' : end || file.end,
  }));
  const report = places.map(({ start, size }) =>
    anchored(lines, start - 1, start + Math.min(size + 1, SHOWN_LINES)),
  );
  return { bytes: bytesOf({ bom: file.bom, lines }), report: report.join('\n…\n') };
}

function spliceOf(
  file: TextFile,
  { start, end, after, before, text }: AnchoredEdit,
  drift: number,
): Splice {
  const first = start || after || before || '';
  const [from, last] = locate(file.lines, first, end || first, drift);
  const lines = splitLines(text).map((line) => ({ text: line.text, end: file.end }));
  if (start) return { from, to: last + 1, lines };
  const at = after ? from + 1 : from;
  return { from: at, to: at, lines };
}
