import { conflictStart } from '../../record/markdown/body';
import { lineAt } from '../../record/limits';
import {
  BadOutline,
  BOX,
  dedented,
  headingLevel,
  indentOf,
  type OutlineLine,
  linesOf,
  sectionFinder,
  trimmed,
} from './lines';
import { titleAndMarks } from './marks';
import { type Phase, type ReadItem, type ReadOutline, TOP } from './outline';

const CHECKPOINT = /\s\{checkpoint\}$/i;
/** What ends a to-do even with no blank line before it. */
const NEW_BLOCK = /^\s*([#>|<]|[-*+]\s|\d+[.)]\s|[-*_]{3}|```|~~~|\*\*)/;

/** Throws `BadOutline`. `untitled` is for a text that may not have been written as an outline: it needs no title, and braces that are no marks are words. */
export function readOutline(given: string, untitled?: string): ReadOutline {
  const lines = preparedLines(given.replace(/^\uFEFF/, ''));
  const head = lines.find((line) => boxOf(line) ?? headingLevel(line) === 1);
  const titleLine = head && !boxOf(head) ? head : undefined;
  const title = titleLine?.text.replace(/^\s*#\s+|\s#+\s*$/g, '').trim() ?? untitled;
  if (!title)
    throw new BadOutline(
      1,
      'An outline starts with the title of its plan, as in "# Discount codes".',
    );

  const startsSection = sectionFinder();
  const [prose, phases, items]: [string[], Phase[], ReadItem[]] = [[], [], []];
  const headingsOfPhases = new Set<number>();
  /** Where in `prose` the section's heading is, and whether it has had a to-do. */
  let section = { at: -1, isPhase: false };
  let unplaced: ReadItem[] = [];
  const place = (above: string | null): void => {
    for (const item of unplaced) items.push({ ...item, above });
    if (unplaced.length > 0 && prose.at(-1)?.trim()) prose.push('');
    unplaced = [];
  };
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at] as OutlineLine;
    if (line === titleLine || (unplaced.length > 0 && line.text.trim() === '')) continue;
    if (!boxOf(line)) {
      const starts = startsSection(line);
      place(starts ? null : line.text.trim());
      if (starts) section = { at: prose.length, isPhase: false };
      prose.push(
        line.literal ? line.text : line.text.replace(BOX, (all) => all.replace('\\[', '[')),
      );
      continue;
    }
    if (!section.isPhase) {
      const typed = prose[section.at]?.trim() ?? TOP;
      const heading = typed.replace(CHECKPOINT, '').trimEnd();
      phases.push({ heading, checkpoint: heading !== typed });
      if (section.at >= 0) prose[section.at] = heading;
      headingsOfPhases.add(section.at);
      section.isPhase = true;
    }
    const item = itemAt(lines, at, phases.length - 1, untitled !== undefined);
    unplaced.push(item);
    at = item.lastLine - 1;
  }
  place(null);
  const end = prose.findLastIndex((text, at) => text.trim() !== '' && !headingsOfPhases.has(at));
  return { title, body: trimmed(prose.slice(0, end + 1)), phases, items };
}

/** With underlined headings written the other way, and without the indentation of a pasted text. */
export function preparedLines(text: string): OutlineLine[] {
  const conflict = conflictStart(text);
  if (conflict !== undefined)
    throw new BadOutline(lineAt(text, conflict), 'A merge conflict starts here.');
  const typed = text.split(/\r\n?|\n/);
  const isIndented = typed.every((line) => !/^\S/.test(line));
  const { lines, unclosed } = linesOf((isIndented ? dedented(typed) : typed).join('\n'));
  if (unclosed) throw new BadOutline(unclosed.n, 'This code fence is never closed.');
  for (const [at, line] of lines.entries()) {
    const rule = /^(={3,}|-{3,})\s*$/.exec(lines[at + 1]?.text ?? '')?.[1];
    const isAlone =
      !lines[at - 1]?.text.trim() && /^[\p{L}\d]/u.test(line.text) && !NEW_BLOCK.test(line.text);
    if (!rule || !isAlone || line.literal) continue;
    lines[at] = { ...line, text: `${rule.startsWith('=') ? '#' : '##'} ${line.text}` };
    lines[at + 1] = { ...line, n: line.n + 1, text: '' };
  }
  return lines;
}

export function boxOf({ text, literal }: OutlineLine): RegExpExecArray | undefined {
  const box = literal ? null : BOX.exec(text);
  return box && !box[3] ? box : undefined;
}

function itemAt(
  lines: readonly OutlineLine[],
  start: number,
  phase: number,
  isLenient: boolean,
): ReadItem {
  const first = lines[start] as OutlineLine;
  const [, , , , box = '', star, words = ''] = boxOf(first) ?? [];
  const indent = indentOf(first.text);
  let last = start;
  for (let at = start + 1; at < lines.length; at++) {
    const line = lines[at] as OutlineLine;
    if (line.text.trim() === '') continue;
    // A checkbox that is one blank out of line is the next to-do, and no criterion.
    const isInside = indentOf(line.text) > indent + (boxOf(line) ? 1 : 0);
    const runsOn = last === at - 1 && !BOX.test(line.text) && !NEW_BLOCK.test(line.text);
    if (!isInside && !runsOn && !line.literal) break;
    last = at;
  }
  const { title, ...marks } = titleAndMarks(words.trim(), first.n, isLenient);
  if (title === '') throw new BadOutline(first.n, 'This checkbox has no title.');
  const body = trimmed(dedented(lines.slice(start + 1, last + 1).map(asCriterion)));
  const done = /[xX✓✔]/.test(box);
  return {
    ...marks,
    title,
    body,
    done,
    phase,
    above: null,
    line: first.n,
    lastLine: last + 1,
    optional: !!star,
    box,
  };
}

/** A nested checkbox in the one form that can be ticked. Any other mark, or a `[x]` in prose, stays as it is. */
function asCriterion(line: OutlineLine): string {
  const [, indent, bullet = '', , box = '', star, words] = boxOf(line) ?? [];
  if (!words || /^\s*([-*+]|\d+[.)]) +\[[ xX]\] /.test(line.text)) return line.text;
  if (!/^[xX✓✔]?$/.test(box) || (bullet === '' && !/^\s*\[ \] /.test(line.text))) return line.text;
  const marker = /^\d/.test(bullet) ? bullet.trim() : '-';
  return `${indent}${marker} [${/[xX✓✔]/.test(box) ? 'x' : ' '}] ${words}${star ? ' (optional)' : ''}`;
}
