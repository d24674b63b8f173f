import { createHash } from 'node:crypto';
import { Refusal } from '../../../system/errors';
import type { TextLine } from '../text-file';

const MAX_SHOWN = 2000;

/** `line:hash`, for the line at `index`. */
export function anchorOf(index: number, text: string): string {
  return `${index + 1}:${hashOf(text)}`;
}

export function clipLine(text: string): string {
  const more = text.length - MAX_SHOWN;
  return more > 0 ? `${text.slice(0, MAX_SHOWN)}[… ${more} more characters]` : text;
}

/** The lines from `start` up to `end`, each behind its anchor. */
export function anchored(lines: readonly TextLine[], start: number, end: number): string {
  const from = Math.max(start, 0);
  return lines
    .slice(from, end)
    .map(({ text }, at) => `${anchorOf(from + at, text)}|${clipLine(text)}`)
    .join('\n');
}

/** The indexes of a range's first and last line, which may have moved together by `drift` lines. */
export function locate(
  lines: readonly TextLine[],
  first: string,
  last: string,
  drift: number,
): [number, number] {
  const [from, to] = [parse(first), parse(last)];
  if (to.index < from.index) throw new Refusal(`The range ${first} to ${last} runs backwards.`);
  const fits = (shift: number): boolean =>
    [from, to].every(({ index, hash }) => {
      const line = lines[index + shift];
      return line !== undefined && hashOf(line.text) === hash;
    });
  const reach = Math.min(drift, lines.length + from.index);
  const shifts = fits(0)
    ? [0]
    : Array.from({ length: 2 * reach + 1 }, (_, at) => at - reach).filter(fits);
  const [shift] = shifts;
  if (shift !== undefined && shifts.length === 1) return [from.index + shift, to.index + shift];
  const why =
    shift === undefined ? 'no longer matches' : `has moved, and now fits ${shifts.length} places`;
  const now = anchored(lines, from.index - 3, Math.min(to.index, from.index + 20) + 4);
  throw new Refusal(
    `${first === last ? first : `${first} to ${last}`} ${why}. There it now reads:\n${now}`,
  );
}

function parse(anchor: string): { index: number; hash: string } {
  const [, line, hash] = /^\s*(\d+):([0-9a-f]{4})(?:\||\s*$)/.exec(anchor) ?? [];
  if (!hash)
    throw new Refusal(
      `"${anchor}" is not an anchor. Copy one such as 12:a3f0 from cat() or grep().`,
    );
  return { index: Number(line) - 1, hash };
}

function hashOf(text: string): string {
  return createHash('sha1').update(text).digest('hex').slice(0, 4);
}
