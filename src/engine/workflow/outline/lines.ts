import { Refusal } from '../../system/errors';

/** A line of an outline. */
export interface OutlineLine {
  readonly text: string;
  /** From 1. */
  readonly n: number;
  /** It lies in a code fence or an HTML comment, and so is no heading and no checkbox. */
  readonly literal: boolean;
}

/** An outline that cannot be taken, for a cause on one of its lines. */
export class BadOutline extends Refusal {
  constructor(
    readonly line: number,
    readonly why: string,
  ) {
    super(`Nothing was written. Line ${line}: ${why}`);
  }
}

/** A checkbox as people type one. Backslashes before its bracket make it prose. */
export const BOX =
  /^(\s*)((?:[-*+•–—]|\d+[.)])\s*|)(\\*)\[\s{0,3}([xX✓✔~/>!?-]?)\s{0,3}\](?![([:])(\*(?=\s))?\s*(.*)$/;

/** `unclosed` is a code fence that runs to the end. */
export function linesOf(text: string): {
  lines: OutlineLine[];
  unclosed?: { n: number; marks: string };
} {
  const all = text.split(/\r\n?|\n/);
  const lastCommentEnd = all.findLastIndex((line) => line.includes('-->'));
  let fence: { n: number; marks: string } | undefined;
  let inComment = false;
  const lines = all.map((line, at): OutlineLine => {
    const [, marks, rest = ''] =
      /^\s*(?:(?:[-*+]|\d+[.)]) +)?(`{3,}(?!.*`)|~{3,})(.*)/.exec(line) ?? [];
    const literal = inComment || fence !== undefined;
    if (fence) fence = marks?.startsWith(fence.marks) && rest.trim() === '' ? undefined : fence;
    else if (marks && !inComment) fence = { n: at + 1, marks };
    else
      inComment =
        (inComment || /^\s*<!--/.test(line)) && !line.includes('-->') && at < lastCommentEnd;
    return { text: line, n: at + 1, literal };
  });
  return { lines, unclosed: fence };
}

export function headingLevel({ text, literal }: OutlineLine): number {
  return literal ? 0 : (/^ {0,3}(#(?=\s)|#{2,6}(?!#))\s*\S/.exec(text)?.[1]?.length ?? 0);
}

/** Tells which headings, given in order, start a section. One below `##` must be called a phase. */
export function sectionFinder(): (line: OutlineLine) => boolean {
  let isUnderSection = false;
  return (line) => {
    const level = headingLevel(line);
    if (level === 0) return false;
    isUnderSection ||= level === 2;
    return level <= 2 || !isUnderSection || /^[\W_]*phase\b/i.test(line.text);
  };
}

/** In columns. A tab goes to the next fourth. */
export function indentOf(text: string): number {
  const blanks = [...(/^\s*/.exec(text)?.[0] ?? '')];
  return blanks.reduce(widthWith, 0);
}

function widthWith(width: number, blank: string | undefined): number {
  return blank === '\t' ? width + 4 - (width % 4) : width + 1;
}

/** Without the indentation that all of them share. One that has none, as in a fence, counts for nothing. */
export function dedented(lines: readonly string[]): string[] {
  const indents = lines.filter((line) => line.trim() !== '').map(indentOf);
  const shared = indents.reduce(
    (least, each) => (each > 0 ? Math.min(least, each) : least),
    Infinity,
  );
  return lines.map((line) => {
    let cut = 0;
    for (let width = 0; width < shared && /\s/.test(line[cut] ?? ''); cut++)
      width = widthWith(width, line[cut]);
    return line.slice(cut);
  });
}

export function trimmed(lines: readonly string[]): string {
  const isText = (line: string): boolean => line.trim() !== '';
  return lines.slice(lines.findIndex(isText), lines.findLastIndex(isText) + 1).join('\n');
}
