import { enclosing, isInChecks, opensFence } from './document';
import type { PlanDocument, PlanLine, PlanSection } from './document';
import { NOTES, NUMBERED, PHASE, STEP, TASK, WORK } from './headings';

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
  const { title, lines, sections } = document;
  if (lines.some(({ box }) => box && SURE_TASK.test(box))) return [];
  const withSteps = new Set(
    lines.flatMap(({ box, section }) => (/^\**step 1\b/i.test(box ?? '') && section) || []),
  );
  const named = outermost(sections.filter((each) => TASK.test(each.words) || withSteps.has(each)));
  if (named.length > 0) return withBarePhases(named, sections);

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
  return found ? withBarePhases(found, sections) : [];
}

/** The items of lists that stand under a heading such as "Implementation steps". */
export function listedSteps({ lines, sections }: PlanDocument): TaskSpan[] {
  return sections
    .filter((section) => WORK.test(section.words) && !isAside(section.parent))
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
  return lines.some(({ box, isCheck }) => box && !isCheck);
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

/** Where some phases are split into tasks, one that is not is a task itself. */
function withBarePhases(tasks: PlanSection[], sections: readonly PlanSection[]): PlanSection[] {
  const taken = new Set(tasks.flatMap(enclosing));
  const split = [...taken].find((each) => PHASE.test(each.words) && !tasks.includes(each));
  const bare = sections.filter(
    (each) =>
      split &&
      each.level === split.level &&
      each.parent === split.parent &&
      PHASE.test(each.words) &&
      !taken.has(each) &&
      !isInChecks(each),
  );
  return [...tasks, ...bare].sort((a, b) => a.at - b.at);
}
