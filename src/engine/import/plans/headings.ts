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

/** It says how to tell that work is finished. */
export const CHECKS =
  /\b(?:criteria|checklist|verification|validation|definition of done|done when|test plan|testing|deliverables?)\b/i;

/** "Phase 4 Completion Checklist" is about a phase, and is not one. */
export const PHASE_CHECKLIST = /^\w+ \d+ (?:\w+ )?checklist/i;

/** It explains, and asks for no work. */
export const NOTES =
  /^(?:\w+ )?(?:context|overview|summary|background|goals?|objective|problem|architecture|design|constraints|risks?|decisions|edge cases|out of scope|open questions|files|file map)\b/i;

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

/** Whether it names one of a series, whatever its subject. */
export function isInSeries(words: string): boolean {
  return [TASK, STEP, PHASE, NUMBERED].some((pattern) => pattern.test(words));
}
