import { enclosing, hasOpenBox, type PlanLine, type PlanSection, wordsOf } from './document';
import { isInSeries, PREREQUISITES, stateOf, subjectOf, WORK } from './headings';

const TICK = String.raw`[✅✓✔]\uFE0F?`;
const WORD = '(?:DONE|COMPLETED?)';
const BRACKETED = String.raw`[(\[](?:${TICK}|(?:${TICK} ?)?(?:${WORD}|[Dd]one|[Cc]ompleted?)(?: ${TICK})?)[)\]]`;
/** A date or a commit may follow a mark. */
const WHEN = String.raw`(?:[\s,—–-]*\(?(?:commit )?(?:\d{4}-\d\d-\d\d|[\da-f]{7,40})\)?)?`;
const AT_START = new RegExp(
  String.raw`^(?:\[[xX]\]|~~.*~~$|${TICK}|${BRACKETED}|${WORD}(?:$|:| [—–-] ))`,
  'u',
);
/** In "Show a ✓" the tick is a word of the sentence. */
const AT_END = new RegExp(
  String.raw`(?:(?<!\b(?:an?|the|to|with|as|or|and) )${TICK}(?: ?(?:${WORD}|[Dd]one|[Cc]ompleted?))?|${BRACKETED}|(?:[:|—–]| --?) ?${WORD})${WHEN}[.!]?$`,
  'u',
);
const LEADING_TICK = new RegExp(`^${TICK}`, 'u');
const OPEN_TITLE = /^\[ \]|[([—–-] ?(?:not (?:yet )?(?:done|started)|in progress|to-?do|wip)\W*$/i;
const STATUS = /^\W*status[*_]*:/i;
const DONE_STATUS = /^\W*status\W+(?:done|completed?)\W*$/i;

/** An `unclear` task arrives open, and the user is asked. */
export type Progress = 'open' | 'done' | 'unclear';

/** How a task with no checkbox of its own stands, by its title, its text and the headings above it. */
export function progressOf(
  title: string,
  body: readonly PlanLine[],
  parent: PlanSection | undefined,
): Progress {
  if (isMarkedDone(title)) return 'done';
  const own = withoutPrerequisites(body).filter(({ literal }) => !literal);
  if (own.some(({ text }) => DONE_STATUS.test(text))) return 'done';
  if (OPEN_TITLE.test(title)) return 'open';
  const hasOpenWork = body.some(hasOpenBox);
  if (!hasOpenWork && own.some(({ box }) => box)) return 'done';
  const above = enclosing(parent).map(progressUnder);
  if (!above.includes('done')) return above.includes('unclear') ? 'unclear' : 'open';
  return hasOpenWork || own.some(({ text }) => STATUS.test(text)) ? 'unclear' : 'done';
}

function isMarkedDone(title: string): boolean {
  const plain = title.replace(/[*_]/g, '').trim();
  return AT_START.test(plain) || AT_START.test(subjectOf(plain)) || AT_END.test(plain);
}

/** A tick often only decorates a heading, as in "✅ Tasks". */
function progressUnder({ title, words }: PlanSection): Progress {
  if (stateOf(words) === 'done') return 'done';
  if (stateOf(words) || !isMarkedDone(title)) return 'open';
  if (isInSeries(words) || !LEADING_TICK.test(title.replace(/^[*_]+/, ''))) return 'done';
  return WORK.test(words) ? 'open' : 'unclear';
}

/** What was ticked before the task began says nothing about the task. */
function withoutPrerequisites(body: readonly PlanLine[]): PlanLine[] {
  const start = body[0]?.n ?? 0;
  let isUnderLabel = false;
  return body.filter(({ text, literal, box, label, section }, at) => {
    const previous = body[at - 1];
    if (label !== previous?.label || section !== previous.section) isUnderLabel = false;
    // The label may be a list item, or have words after it.
    if (!literal && !box && text.includes(':') && PREREQUISITES.test(wordsOf(text)))
      isUnderLabel ||= !/:[\s*_]*(?:none|tasks? \d|steps? \d)/i.test(text);
    const headings = enclosing(section).filter((each) => each.at + 1 >= start);
    const isUnderHeading = headings.some(({ words }) => PREREQUISITES.test(words));
    return !isUnderLabel && !isUnderHeading && !PREREQUISITES.test(label);
  });
}
