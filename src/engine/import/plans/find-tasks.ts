import { enclosing, isInChecks, opensFence } from './document';
import type { PlanDocument, PlanLine, PlanSection } from './document';
import { CHAPTER, NOTES, NUMBERED, PHASE, seriesOf, STEP, subjectOf, TASK, WORK } from './headings';

/** A task that is no checkbox: its first line, and the index at which its text ends. */
export interface TaskSpan {
  readonly at: number;
  readonly end: number;
  readonly title: string;
  readonly parent?: PlanSection;
}

/** A checkbox with spec-kit's id, or with an outline's marks, is a task wherever it stands. */
const SURE_TASK = /^\**T\d{3}|\s\{(?:#|after |agent )[^{}]*\}\s*$/;
const ORDERED_ITEM = /^\d+[.)] +\S/;
export const LIST_ITEM = /^([-*+]|\d+[.)]) +(?=[^\s*-]|\*\*\S)/;

/** The headings that are tasks, by the clearest sign that the document has. It may have none. */
export function taskHeadings(document: PlanDocument): TaskSpan[] {
  const { title, lines } = document;
  const sections = document.sections.filter(({ isOutOfScope }) => !isOutOfScope);
  if (lines.some(({ box, section }) => box && !section?.isOutOfScope && SURE_TASK.test(box)))
    return [];
  const withSteps = new Set(
    lines.flatMap(({ box, section }) => (/^\**step 1\b/i.test(box ?? '') && section) || []),
  );
  const named = outermost(sections.filter((each) => TASK.test(each.words) || withSteps.has(each)));
  if (named.length > 0) return withBareSiblings(named, sections);

  const series = (pattern: RegExp): PlanSection[] =>
    sections.filter(({ words, parent }) => pattern.test(words) && !isAside(parent));
  const numbered = series(NUMBERED);
  const isWholePlan = /\bplan\b/i.test(title) && !numbered.some(isNumberedNote);
  const candidates = [
    series(STEP),
    series(PHASE),
    numbered.filter(({ parent }) => (parent ? WORK.test(parent.words) : isWholePlan)),
  ].map(outermost);
  // Over a plain checklist, such headings only group the tasks.
  const isChecklist = hasTaskBoxes(document);
  const hasCode = ({ at, end }: PlanSection): boolean => lines.slice(at, end).some(opensFence);
  const found = candidates.find((all) => all.length > 1 && (!isChecklist || all.every(hasCode)));
  return found ? withBareSiblings(found, sections) : [];
}

/** The items of lists that stand under a heading such as "Implementation steps". */
export function listedSteps({ lines, sections }: PlanDocument): TaskSpan[] {
  return sections
    .filter(
      (section) => WORK.test(section.words) && !section.isOutOfScope && !isAside(section.parent),
    )
    .flatMap((section) => {
      const own = lines.slice(section.at, section.end).filter((line) => line.section === section);
      const items = own.filter(({ text, literal }) => !literal && LIST_ITEM.test(text));
      const ordered = items.filter(({ text }) => ORDERED_ITEM.test(text));
      const steps = ordered.length > 0 ? ordered : items;
      return steps.map(({ n, text }, index) => ({
        at: n - 1,
        end: (steps[index + 1]?.n ?? section.at + own.length + 1) - 1,
        title: text.replace(/^[-*+] +/, '').replace(/^(\d+)\)/, '$1.'),
        parent: section,
      }));
    });
}

export function hasTaskBoxes({ lines }: PlanDocument): boolean {
  return lines.some(({ box, isCheck, section }) => box && !isCheck && !section?.isOutOfScope);
}

/** Whether it explains a design, so that a list in it need not be a list of tasks. */
export function isProse({ lines, sections }: PlanDocument): boolean {
  const isTable = ({ text, literal }: PlanLine): boolean => !literal && text.startsWith('|');
  return (
    sections.some(({ words }) => NOTES.test(words)) ||
    (sections.length > 1 && lines.some((line) => opensFence(line) || isTable(line)))
  );
}

function isAside(section: PlanSection | undefined): boolean {
  return isInChecks(section) || enclosing(section).some(({ words }) => NOTES.test(words));
}

function isNumberedNote({ words }: PlanSection): boolean {
  return NOTES.test(words.replace(NUMBERED, ''));
}

function outermost(sections: readonly PlanSection[]): PlanSection[] {
  const all = new Set(sections);
  return sections.filter(({ parent }) => !enclosing(parent).some((each) => all.has(each)));
}

/** Where some phases or steps hold tasks, one that holds none is a task itself. */
function withBareSiblings(tasks: PlanSection[], sections: readonly PlanSection[]): PlanSection[] {
  const taken = new Set(tasks.flatMap(enclosing));
  const seriesUnder = new Map<PlanSection | undefined, Set<RegExp>>();
  for (const { words, parent } of taken) {
    const series = seriesOf(words);
    // Beside "3. Tasks", the other numbers are the chapters of a document.
    if (!series || (series === NUMBERED && WORK.test(subjectOf(words)))) continue;
    seriesUnder.set(parent, (seriesUnder.get(parent) ?? new Set<RegExp>()).add(series));
  }
  const bare = sections.filter((each) => {
    const series = seriesOf(each.words);
    const isChapter = series === NUMBERED && CHAPTER.test(subjectOf(each.words));
    const isSibling = series && seriesUnder.get(each.parent)?.has(series);
    return isSibling && !isChapter && !taken.has(each) && !isInChecks(each);
  });
  return [...tasks, ...bare].sort((a, b) => a.at - b.at);
}
