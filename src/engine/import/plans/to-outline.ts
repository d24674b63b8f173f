import { headingLevel, indentOf, type OutlineLine } from '../../workflow/outline/lines';
import { enclosing, type PlanDocument, type PlanLine, type PlanSection } from './document';
import { progressOf } from './done';
import { LIST_ITEM, type TaskSpan } from './find-tasks';
import { isInSeries, NOTES, stateOf } from './headings';

/** A line of the outline, with the number of the file's line that it comes from. */
export type RewrittenLine = Pick<OutlineLine, 'text' | 'n'>;

/** The phase of tasks that have no heading of their own above them. */
const TASKS_HEADING = '## Tasks';
const BLANK_OR_RULE = /^(?:\s*|-{3,}\s*|\*{3,}\s*)$/;

/** Each span becomes a checkbox with its text under it. Checkboxes outside the spans become prose. */
export function spansAsOutline(
  { lines }: PlanDocument,
  spans: readonly TaskSpan[],
): RewrittenLine[] {
  let next = 0;
  const out = spans.flatMap(({ at, end, title, parent }) => {
    const before = lines.slice(next, at);
    const heading = before.findLast((line) => headingLevel(line) > 0)?.section;
    const isOtherSubject =
      heading && (!enclosing(parent).includes(heading) || NOTES.test(heading.words));
    const body = lines.slice(at + 1, end);
    while (body.length > 0 && BLANK_OR_RULE.test(body.at(-1)?.text ?? '')) body.pop();
    next = end;
    const n = at + 1;
    const isDone = progressOf(title, body, parent) === 'done';
    const box = `- [${isDone ? 'x' : ' '}] ${title.replace(/^\[[ xX]\]\s*/, '')}`;
    return [
      ...before.map(asProse),
      ...(isOtherSubject && heading.level <= 2 ? [{ text: TASKS_HEADING, n }] : []),
      { text: box, n },
      // Four columns keep a leading tab whole.
      ...body.map(({ text, n }) => ({ text: text && `    ${text}`, n })),
      { text: '', n: end },
    ];
  });
  return [...out, ...lines.slice(next).map(asProse)];
}

/** The checkboxes are the tasks, or else the items of every list. */
export function listsAsOutline({ lines }: PlanDocument): RewrittenLine[] {
  const hasBoxes = lines.some(({ box, section }) => box !== undefined && !section?.isOutOfScope);
  const hasIds = lines.some(({ box }) => /^\**T\d{3}/.test(box ?? ''));
  const boxed = lines.map((line): PlanLine => {
    if (line.box === '') return { ...line, text: '', box: undefined };
    // A spec-kit file ends with a checklist about the file itself.
    const isAboutFile = hasIds && line.isCheck && /^[-*+] \[.\] (?!\**T\d)/.test(line.text);
    if (isAboutFile || line.section?.isOutOfScope)
      return { ...line, ...asProse(line), box: undefined };
    return hasBoxes || line.literal ? line : withBox(line);
  });
  return asOnePhaseIfBoard(withSubtasksNested(boxed));
}

function asProse({ text, n, box }: PlanLine): RewrittenLine {
  return { text: box === undefined ? text : text.replace('[', '\\['), n };
}

function withBox(line: PlanLine): PlanLine {
  const [start, bullet] = LIST_ITEM.exec(line.text) ?? [];
  if (!start) return line;
  const box = line.text.slice(start.length);
  const isOver = box.startsWith('~~') || progressOf(box, [], line.section) === 'done';
  return { ...line, box, text: `${bullet} [${isOver ? 'x' : ' '}] ${box}` };
}

/** Kiro often writes `2.1` at the same margin as its parent `2.`. */
function withSubtasksNested(lines: readonly PlanLine[]): PlanLine[] {
  let parent: string | undefined;
  let isInSubtask = false;
  return lines.map((line) => {
    if (!line.literal && line.text.trim() !== '' && indentOf(line.text) === 0) {
      const [, id, more] = /^\**(\d+)(\.\d+)?[.\s]/.exec(line.box ?? '') ?? [];
      isInSubtask = more !== undefined && id === parent;
      if (!isInSubtask) parent = more === undefined ? id : undefined;
    }
    return isInSubtask && line.text !== '' ? { ...line, text: `  ${line.text}` } : line;
  });
}

/** The columns of a board, such as "Todo" and "In Progress", do not wait for each other. */
function asOnePhaseIfBoard(lines: readonly PlanLine[]): RewrittenLine[] {
  const topOf = ({ box, section }: PlanLine): PlanSection[] =>
    box ? enclosing(section).slice(-1) : [];
  const columns = [...new Set(lines.flatMap(topOf))];
  const states = columns.map(({ words }) => stateOf(words));
  const isBoard =
    columns.length > 1 &&
    !columns.some(({ words }) => isInSeries(words)) &&
    (states.includes('doing') || states.includes('held') || states.every(Boolean));
  const [from = 0, to = 0] = isBoard ? [columns[0]?.at, columns.at(-1)?.end] : [];
  return lines.flatMap((line, at) => {
    if (at < from || at >= to || headingLevel(line) === 0) return line;
    const lowered = { n: line.n, text: line.text.replace(/^\s*#{1,2}(?!#)/, '###') };
    return at === from ? [{ n: line.n, text: TASKS_HEADING }, lowered] : lowered;
  });
}
