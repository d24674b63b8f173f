import { Refusal } from '../../system/errors';
import { counted } from '../../system/text';
import { BadOutline } from '../../workflow/outline/lines';
import type { ReadItem, ReadOutline } from '../../workflow/outline/outline';
import { readOutline } from '../../workflow/outline/read';
import { enclosing, hasOpenBox, type PlanDocument, type PlanLine, readDocument } from './document';
import { progressOf } from './done';
import { hasTaskBoxes, isProse, listedSteps, taskHeadings, type TaskSpan } from './find-tasks';
import { CHECKS_OR_WORK, stateOf, TASK } from './headings';
import { leftOut, type PlanWarning } from './left-out';
import { orderOf } from './order';
import { listsAsOutline, type RewrittenLine, spansAsOutline } from './to-outline';

/** An item of an outline, with what only other tools' plans say. `after` holds `key`s. */
export interface PlanTask extends ReadItem {
  /** Its own name, or one that is made for it. */
  readonly key: string;
  readonly missing: readonly string[];
  readonly labels: string[];
  readonly blocked: string | null;
}

export interface PlanReading extends ReadOutline {
  readonly items: readonly PlanTask[];
  /** Why its author may have meant other tasks. Each is a sentence. */
  readonly doubts: readonly string[];
  readonly warnings: readonly PlanWarning[];
  readonly emptyBoxes: readonly number[];
}

/** Reads a plan in any common Markdown layout. `name` is its file's, and its title if it has none. */
export function readPlan(text: string, name: string): PlanReading {
  const document = naming(name, () => readDocument(text));
  const { rewritten, doubts } = asOutline(document, name);
  const lineOf = (line: number): number => rewritten[line - 1]?.n ?? line;
  const typed = rewritten.map((line) => line.text).join('\n');
  const outline = naming(name, () => readOutline(typed, name), lineOf);
  const read = outline.items.map((item) => ({
    ...item,
    line: lineOf(item.line),
    lastLine: lineOf(item.lastLine),
  }));
  const keyOf = ({ name, line }: ReadItem): string => name ?? `line ${line}`;
  const order = orderOf(document, read);
  const items = read.map((item, at): PlanTask => {
    const { after = [], missing = [] } = order[at] ?? {};
    const sections = enclosing(document.lines[item.line - 1]?.section);
    const held = !item.done && sections.find(({ words }) => stateOf(words) === 'held');
    const isBegun = sections.some(({ words }) => stateOf(words) === 'doing');
    return {
      ...item,
      key: keyOf(item),
      after: [...new Set([...(item.after ?? []), ...after.map(keyOf)])],
      missing,
      labels: [
        ...(item.title.match(/(?<=\[)US\d+(?=\])/g) ?? []),
        ...(item.optional ? ['optional'] : []),
        ...(isBegun && !item.done ? ['in progress'] : []),
      ],
      blocked: held ? `Listed under "${held.words}"` : null,
    };
  });
  const excluded = document.sections.find(({ isOutOfScope }) => isOutOfScope);
  return {
    ...outline,
    items,
    doubts:
      items.length > 0
        ? [...doubts, ...order.flatMap((each) => each.doubts)]
        : [
            `It has no task heading, checkbox or list${excluded ? ` outside "${excluded.words}"` : ''}.`,
          ],
    warnings: [
      ...read
        .filter(({ title }) => /\s\{(?:#|after #)[^{}]*\}$/.test(title))
        .map(({ line }) => ({
          line,
          why: 'Its braces are not valid marks, so they stay in its title.',
        })),
      ...leftOut(document, read),
    ],
    emptyBoxes: document.lines.filter(({ box }) => box === '').map(({ n }) => n),
  };
}

function asOutline(
  document: PlanDocument,
  name: string,
): { rewritten: RewrittenLine[]; doubts: string[] } {
  const headings = taskHeadings(document);
  const isNamedList = /(?:^|[\\/])(?:to-?dos?|tasks)\.\w+$/i.test(name);
  const hasBoxes = document.lines.some(({ box, section }) => box && !section?.isOutOfScope);
  const mayHaveSteps = !isNamedList && !hasTaskBoxes(document);
  const isDesign = mayHaveSteps && isProse(document);
  const isListed = headings.length === 0 && (isDesign || (mayHaveSteps && hasBoxes));
  const spans = isListed ? listedSteps(document) : headings;
  if (spans.length > 0)
    return { rewritten: spansAsOutline(document, spans), doubts: doubtsAbout(document, spans) };
  const doubt = hasBoxes
    ? 'Its only checkboxes look like checks of finished work, and no heading marks a task.'
    : 'It reads like a design: no heading marks a task, and its lists may only be notes.';
  return { rewritten: listsAsOutline(document), doubts: isDesign ? [doubt] : [] };
}

/** Looks for work that the spans leave out, or that may be done already. */
function doubtsAbout({ lines }: PlanDocument, spans: readonly TaskSpan[]): string[] {
  const outside = [...spans, { at: lines.length }].flatMap(({ at }, index) =>
    lines.slice(spans[index - 1]?.end ?? 0, at),
  );
  const stray = outside.filter((line) => hasOpenBox(line) && mayBeTask(line));
  const unclear = spans.find(
    ({ at, end, title, parent }) =>
      progressOf(title, lines.slice(at + 1, end), parent) === 'unclear',
  );
  const numbers = new Set(spans.map(({ title }) => Number(/\d+/.exec(title)?.[0])));
  const hidden = lines.find(({ text, literal }) => {
    const words = (literal && /^#+ (.*)/.exec(text)?.[1]) || '';
    const number = Number(/\d+/.exec(words)?.[0]);
    return TASK.test(words) && numbers.has(number - 1) && !numbers.has(number);
  });
  return [
    stray[0] &&
      `Its tasks are headings or steps, but it also has ${counted(stray.length, 'open item')} outside them, from line ${stray[0].n}.`,
    unclear &&
      `The task on line ${unclear.at + 1} looks open, but a heading above it is marked as done.`,
    hidden && `Line ${hidden.n} looks like a task's heading, but is inside a code block.`,
  ].filter((doubt) => doubt !== undefined);
}

function mayBeTask({ isCheck, label, section }: PlanLine): boolean {
  const words = section?.words ?? '';
  if (section?.isOutOfScope || /requirements|goals/i.test(words)) return false;
  return !isCheck || CHECKS_OR_WORK.test(words) || CHECKS_OR_WORK.test(label);
}

function naming<T>(name: string, read: () => T, lineOf = (line: number): number => line): T {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof BadOutline)) throw error;
    throw new Refusal(`Nothing was imported. ${name}, line ${lineOf(error.line)}: ${error.why}`);
  }
}
