import { listField, type Summary } from '../record/resource';
import { dollars } from '../system/text';

// The words that the editor and its pages share. Nothing here may need Node.

export function capitalized(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** A seat's one name in every view: `Claude 3` for `claude-3`. */
export function seatName(id: string): string {
  return capitalized(id.replace(/-(\d+)$/, ' $1'));
}

/** `Plan 2`, or `To-do 4` for `todo 4`. */
export function titled(label: string): string {
  return capitalized(label.replace(/^todo/, 'to-do'));
}

/** `Phase 2`, or `Phase 2: Polish` where the plan's outline names it. */
export function phaseTitle(plan: Summary, phase: number): string {
  const heading = listField(plan, 'phases')[phase - 1] ?? '';
  const name = /^#+\s*(?:phase\s*\d+[\s:.–—-]*)?(.*)/i.exec(heading)?.[1];
  return name ? `Phase ${phase}: ${name}` : `Phase ${phase}`;
}

/** An estimate at list prices. Empty while nothing has been used. */
export function costText({ cost, tokens }: { cost: number | null; tokens: number | null }): string {
  if (!tokens) return '';
  return cost === null ? 'cost unknown' : dollars(cost);
}

/** What to know of a run that is under way. */
export function notesOf(run: { notes: readonly string[]; standalone: boolean }): string[] {
  const life = run.standalone
    ? 'It goes on if you close the editor.'
    : 'It rests while no window is open.';
  return [...run.notes, life];
}

/** Why a job waits, for a place that names its to-do already. */
export function whyOf(job: {
  why: string | null;
  label: string;
  seat: string | null;
}): string | undefined {
  const { why, label, seat } = job;
  if (why?.startsWith(`${seat} `)) return why.replace(seat ?? '', seatName);
  return why?.startsWith(`${label} `) ? why.replace(label, 'It') : (why ?? undefined);
}

/** A last sentence such as `See: vis status`. The editor has no button for what `--fix` does. */
const ADVICE = /(?<=[.?!]) [A-Z][a-z ,]*: `?vis (?!doctor --fix)[^\n.]*\.?$/;

/** The engine's refusals and questions end by naming commands to type, where the editor has buttons. */
export function withoutCommand(text: string): string {
  const shorter = text.replace(ADVICE, '');
  return shorter === text ? text.replace(' in --brief.', ' in its text.') : withoutCommand(shorter);
}

/** A run may be done though its to-dos are not: they were taken out, or reverted since. */
export function headlineOf(run: {
  label: string;
  status: string;
  done: number;
  total: number;
}): string {
  const isShort = run.status === 'done' && run.done < run.total;
  return `${titled(run.label)} ${isShort ? 'has ended' : `is ${run.status}`}`;
}

export const RETURNED_BY = {
  check: 'Failed its check',
  conflict: 'Conflicted with other work',
  hook: 'Git refused the commit',
  process: 'Its files kept changing',
  reviewer: 'The reviewer sent it back',
  user: 'You sent it back',
} as const;
