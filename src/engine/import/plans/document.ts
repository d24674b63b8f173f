import { stripVTControlCharacters } from 'node:util';
import { BOX, headingLevel, linesOf, type OutlineLine } from '../../workflow/outline/lines';
import { boxOf, preparedLines } from '../../workflow/outline/read';
import { CHECKS, isInSeries, OUT_OF_SCOPE, PHASE_CHECKLIST, subjectOf } from './headings';

/** A heading with all that is under it. */
export interface PlanSection {
  /** The index of the heading's line, and of the first line that is no longer under it. */
  readonly at: number;
  end: number;
  readonly level: number;
  readonly title: string;
  /** The title without emphasis, a checkbox or a leading emoji. */
  readonly words: string;
  readonly parent?: PlanSection;
  /** It is, or is under, a heading such as "Out of scope" or "Future work". */
  readonly isOutOfScope: boolean;
}

export interface PlanLine extends OutlineLine {
  /** The innermost section that it is in, or that it starts. */
  readonly section?: PlanSection;
  /** The text after its checkbox, if it has one. */
  readonly box?: string;
  /** The words of the last label in its section, such as `**Prerequisites:**`, or ''. */
  readonly label: string;
  /** It stands under a heading or a label such as "Acceptance criteria". */
  readonly isCheck: boolean;
}

/** A plan as its author laid it out. The heading that is its title is no section. */
export interface PlanDocument {
  readonly title: string;
  readonly lines: readonly PlanLine[];
  readonly sections: readonly PlanSection[];
}

const LABEL = /^(?:\*\*[^*]{1,40}\*\*:?|\p{L}[^:]{0,40}:)\s*$/u;
const FENCE = /^(\s*)(`{3,})([^`]*)$/;

/** Throws `BadOutline`. */
export function readDocument(text: string): PlanDocument {
  const given = preparedLines(withNestedFences(withoutColours(text)));
  const tops = given.filter((line) => headingLevel(line) === 1);
  const isSeries = tops.length > 1 && tops.every(({ text }) => isInSeries(wordsOf(text)));
  const titleLine = isSeries ? undefined : tops[0];
  const sections: PlanSection[] = [];
  let section: PlanSection | undefined;
  let isCheck = false;
  let label = '';
  const lines = given.map((line, at): PlanLine => {
    const level = headingLevel(line);
    for (; level > 0 && section && section.level >= level; section = section.parent)
      section.end = at;
    if (level > 0 && line !== titleLine) {
      const title = line.text.replace(/^\s*#+\s*|\s#+\s*$/g, '').trim();
      const words = wordsOf(title);
      const isOutOfScope = section?.isOutOfScope === true || OUT_OF_SCOPE.test(subjectOf(words));
      section = { at, end: given.length, level, title, words, parent: section, isOutOfScope };
      sections.push(section);
    }
    const isLabel = !line.literal && LABEL.test(line.text);
    if (level > 0 || isLabel) {
      label = isLabel ? wordsOf(line.text) : '';
      isCheck = CHECKS.test(subjectOf(label)) || isInChecks(section);
    }
    return { ...line, section, label, isCheck, box: boxOf(line)?.[6] };
  });
  return { title: wordsOf(titleLine?.text ?? ''), lines, sections };
}

/** The section and those around it, from the inside out. */
export function enclosing(section: PlanSection | undefined): PlanSection[] {
  return section ? [section, ...enclosing(section.parent)] : [];
}

export function isInChecks(section: PlanSection | undefined): boolean {
  return enclosing(section).some(
    ({ words }) => PHASE_CHECKLIST.test(words) || (CHECKS.test(words) && !isInSeries(words)),
  );
}

export function opensFence({ text, literal }: OutlineLine): boolean {
  return !literal && /^(```|~~~)/.test(text);
}

export function hasOpenBox({ box, text }: PlanLine): boolean {
  return !!box && !/[xX✓✔]/.test(BOX.exec(text)?.[4] ?? '');
}

export function wordsOf(text: string): string {
  return text
    .replace(/^[#\s]*\[[ xX]\]|[*_~`]/g, '')
    .replace(/^[^\p{L}\d]+/u, '')
    .replace(/\s+/g, ' ')
    .trim();
}

/** A plan that was saved from a terminal has its colour codes. Those in a code block are content. */
function withoutColours(text: string): string {
  const given = text.split(/\r\n?|\n/);
  const { lines } = linesOf(given.map(stripVTControlCharacters).join('\n'));
  return lines
    .map(({ text, literal }, at) => (literal && !/```|~~~|-->/.test(text) ? given[at] : text))
    .join('\n');
}

/**
 * Plans often quote a Markdown file, with its code blocks, in a fence of the same length. That
 * would end the quote early and hide the tasks after it, so the outer fence is made longer.
 */
function withNestedFences(text: string): string {
  const lines = text.split(/\r\n?|\n/);
  const open: { at: number; length: number; isNesting: boolean }[] = [];
  for (const [at, line] of lines.entries()) {
    const [, , marks, language = ''] = FENCE.exec(line) ?? [];
    const [outer] = open;
    if (!marks || (outer && marks.length < outer.length)) continue;
    if (!outer || language.trim() !== '') {
      if (outer) outer.isNesting = true;
      open.push({ at, length: marks.length, isNesting: false });
    } else if (open.pop()?.isNesting) {
      for (const each of [outer.at, at]) lines[each] = lines[each]?.replace('`', '``') ?? '';
    }
  }
  const repaired = lines.join('\n');
  return open.length > 0 || linesOf(repaired).unclosed ? text : repaired;
}
