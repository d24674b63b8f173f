// What the words of a heading say about the text under it. Each pattern is for a heading's `words`.

/** `Task 3`, `Task 2.1b`, `Task A:` or spec-kit's `T001`. */
export const TASK =
  /^(?:(?:task|tarea|tâche|aufgabe|задача|任务|タスク)\s*(?:#?[a-z]?-?\d|[a-z]\s*[:.—–])|T\d{3}\b)/i;
export const STEP = /^(?:step|paso|étape|schritt|шаг|步骤|ステップ)\s*\d/i;
export const PHASE = /^(?:phase|part|stage|milestone|chunk|fase|阶段)\s*(?:\d|[a-z]\b|[ivx]+\b)/i;
/** `1.`, `8.2` or `1a:`, but not a year or a count. */
export const NUMBERED = /^\d{1,2}(?:(?:\.\d+)+[a-z]?\.?|[a-z]?[.):]|[a-z])\s/i;

/** It holds the work. */
export const WORK =
  /^(?:(?:detailed|proposed|required|next|the|code) )?(?:implementation(?: (?:steps|tasks|plan|order|details))?|steps|tasks|changes|plan|approach|to-?dos?|action items|(?:build|execution) order|work items)\b(?! (?:notes|summary))/i;

/** It says how to tell that work is finished. "Input validation" is work, and does not match. */
export const CHECKS =
  /^(?!implementation|task)[\w-]+ checklist\b|^(?:(?:acceptance|success|exit|completion|done|quality|review|qa|test|manual|automated|final|overall|end-to-end|key|expected|post-implementation) )*(?:criteria|checklist|verification|validation|definition of done|done when|test plan|testing|deliverables?)\b/i;

/** It matches `CHECKS`, but as often holds work, such as "Write unit tests". */
export const CHECKS_OR_WORK =
  /^(?:checklist|validation|testing|deliverables?)\b(?!.*\b(?:checklist|criteria|verification)\b)|^(?!acceptance|completion|final|qa|quality|review|test|validation|verification)[\w-]+ checklist/i;

/** It lists what must hold before the work starts. */
export const PREREQUISITES =
  /^(?:pre-?req(?:uisite)?s?|pre-?conditions?|depends on|dependencies|blocked by|requires|assumptions|before (?:you )?(?:start|begin))/i;

/** "Phase 4 Completion Checklist" is about a phase, and is not one. */
export const PHASE_CHECKLIST = /^\w+ \d+ (?:\w+ )?checklist/i;

/** It explains, and asks for no work. */
export const NOTES =
  /^(?:\w+ )?(?:context|overview|summary|background|goals?|objective|problem|architecture|design|constraints|risks?|decisions|edge cases|out of scope|open questions|files|file map)\b/i;

/** It is a chapter of a document and nothing more, which "Design the schema" is not. */
export const CHAPTER =
  /^(?:(?:executive|project|technical|key|open) )?(?:(?:introduction|context|overview|summary|background|goals?|objectives?|problem(?: statement)?|scope|architecture|design|constraints|risks?|mitigations?|decisions|edge cases|questions|requirements|files|notes|references|appendix|(?:acceptance|success) criteria)(?: and | & |\W*$))+$/i;

const EXCLUDED = String.raw`(?:out[- ]of[- ]scope|not in scope|non[- ]?goals?|(?:what we(?:['’]re| are) )?not doing|(?:(?:possible|potential) )?future(?: (?:work|tasks|enhancements?|improvements?|extensions|considerations|ideas))?)`;
/** It holds what the plan will not do. "Out of scope errors" does not match. */
export const OUT_OF_SCOPE = new RegExp(
  String.raw`^${EXCLUDED}(?:\P{L}*$|\s*[:(/&,—–]| (?:-|for|in|and) )|[(\[]${EXCLUDED}[)\]]$`,
  'iu',
);

const STATES = {
  open: /^(?:to[- ]?do|backlog|next|up next|planned|ready|pending|open)$/i,
  doing: /^(?:in[- ]progress|doing|wip|now|current|active|in review)$/i,
  done: /^(?:done|(?:recently )?completed?|finished|shipped)$/i,
  held: /^(?:blocked|on hold|waiting|deferred|someday(?:\W+maybe)?|icebox|won['’]?t (?:do|fix))$/i,
};

export type ListState = keyof typeof STATES;

/** The state that a heading such as "In Progress (3)" gives the items under it. */
export function stateOf(words: string): ListState | undefined {
  const name = words.replace(/(?<=\p{L})\P{L}+$/u, '');
  return (Object.keys(STATES) as ListState[]).find((state) => STATES[state].test(name));
}

const SERIES = [TASK, STEP, PHASE, NUMBERED];

/** The pattern of the series that it names one of, whatever its subject. */
export function seriesOf(words: string): RegExp | undefined {
  return SERIES.find((pattern) => pattern.test(words));
}

export function isInSeries(words: string): boolean {
  return seriesOf(words) !== undefined;
}

/** What follows `Task 2:` or `3.`. */
export function subjectOf(words: string): string {
  const series = seriesOf(words);
  if (!series) return words;
  const rest = words.replace(series, '');
  return series === NUMBERED ? rest : rest.replace(/^[\w.]*[\s:)—–-]*/, '');
}
