import { labelOf, listField, type Resource, type Summary } from '../record/resource';
import type { CostEstimate } from '../spending/usage';
import { estimateText } from '../spending/wording';
import { partsOf } from '../system/errors';
import { linesOf, sectionFinder } from '../workflow/outline/lines';

// The words that the editor and its pages share. Nothing here may need Node.

export function capitalized(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** A seat's one name in every view: `Claude 3` for `claude-3`. */
export function seatName(id: string): string {
  return capitalized(id.replace(/-(\d+)$/, ' $1'));
}

/** A resource's one name in the editor: `plan 2`, or `to-do 4` for what the command calls `todo 4`. */
export function nameOf(resource: Pick<Summary, 'type' | 'n' | 'ref'>): string {
  return spelled(labelOf(resource));
}

/** A label such as `todo 4` or `todos 4, 5`, as the editor spells it. */
export function spelled(label: string): string {
  return label.replace(/^todo(?=s? )/, 'to-do');
}

/** A label at the start of a line: `Plan 2`, or `To-do 4`. */
export function titled(label: string): string {
  return capitalized(spelled(label));
}

/** A resource's name and title: `To-do 4: Its title`. */
export function fullTitle(resource: Summary): string {
  return `${titled(labelOf(resource))}: ${resource.title}`;
}

/**
 * A sentence that the engine also gives to the command and to agents, as the editor spells it.
 * What follows a colon or a quotation mark may be somebody's own words, and stays as it is.
 */
export function inEditorWords(text: string): string {
  return text.replace(/^[^:"`\n]+/gm, (start) =>
    start
      .replace(/(?<![^\s(])(t)odo(?=s? \d+\b(?!\.\w))/gi, '$1o-do')
      .replace(/(?<=^|[.?!] )(?:to-dos?|plan) \d/g, capitalized),
  );
}

/** `Phase 2`, or `Phase 2: Polish` where the plan's outline or a heading in its text names it. */
export function phaseTitle(plan: Resource, phase: number): string {
  const inBody = linesOf(plan.body)
    .lines.filter(sectionFinder())
    .find(({ text }) => Number(/^\s*#+\s*phase (\d+)\b/i.exec(text)?.[1]) === phase);
  const heading = listField(plan, 'phases')[phase - 1] || (inBody?.text.trim() ?? '');
  const plain = heading.replace(/`|\*\*|\{checkpoint\}|\s#+$/g, '').trimEnd();
  const name = /^#+\s*(?:phase\s*\d+[\s:.–—-]*)?(.*)/i.exec(plain)?.[1];
  return name ? `Phase ${phase}: ${name}` : `Phase ${phase}`;
}

/** An estimate at list prices. Empty while nothing has been used. */
export function costText(usage: CostEstimate & { tokens: number | null }): string {
  return usage.tokens ? estimateText(usage) : '';
}

/** What to know of a run that is under way. */
export function notesOf(run: { notes: readonly string[]; lifetime: string }): string[] {
  return [...run.notes, run.lifetime];
}

/** What follows a name in a sentence, to stand by itself: `paused` for `is paused`. */
export function withoutVerb(predicate: string): string {
  return predicate.replace(/^is /, '');
}

/** Why a job waits, for a place that names its to-do and its seat already: `blocked: No key`. */
export function whyOf(job: {
  why: string | null;
  label: string;
  seat: string | null;
}): string | undefined {
  const { why, label, seat } = job;
  if (why === null) return undefined;
  const subject = [label, seat].find((name) => name !== null && why.startsWith(`${name} `));
  return inEditorWords(subject ? withoutVerb(why.slice(subject.length + 1)) : why);
}

/** Why something failed, without the commands that a terminal would suggest. */
export function errorInEditorWords(error: unknown): string {
  return inEditorWords(partsOf(error).reason);
}

/** A run may be done though its to-dos are not: they were taken out, or reverted since. */
export function headlineOf(run: {
  label: string;
  status: string;
  done: number;
  total: number;
}): string {
  const isShort = run.status === 'done' && run.done < run.total;
  const [is, has] = run.label.startsWith('todos ') ? ['are', 'have'] : ['is', 'has'];
  return `${titled(run.label)} ${isShort ? `${has} ended` : `${is} ${run.status}`}`;
}

export const RETURNED_BY = {
  check: 'Failed its check',
  conflict: 'Conflicted with other work',
  hook: 'A commit hook refused it',
  message: 'Its commit message was refused',
  'outside-write': 'It wrote outside its fork',
  inspection: 'It added something that should not be committed',
  tests: 'It weakened its tests or its check',
  process: 'Its files kept changing',
  reviewer: 'The reviewer sent it back',
  user: 'You sent it back',
} as const;

/** The button for each thing that can be done with a run's work, and the editor's command for it. */
export const RUN_OFFERS = {
  review: { label: 'Review All', command: 'reviewRun' },
  merge: { label: 'Merge', command: 'mergeRun' },
  'open-pull-request': { label: 'Open Pull Request', command: 'openPullRequest' },
  'show-pull-request': { label: 'Show Pull Request', command: 'showPullRequest' },
  try: { label: 'Try', command: 'tryBranch' },
  sync: { label: 'Sync', command: 'syncBranch' },
  push: { label: 'Push', command: 'pushBranch' },
  watch: { label: 'Watch…', command: 'watchPullRequest' },
  unwatch: { label: 'Stop Watching', command: 'unwatchPullRequest' },
  discard: { label: 'Discard…', command: 'discardBranch' },
} as const;
