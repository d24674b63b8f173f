import type { Owed } from '../agents/seat-view';
import { printable } from '../system/text';
import { type Job, jobLabel, type Return, type Trouble } from './run';

/** How often work goes back to its seat before the user is asked. */
export const MAX_RETURNS = 3;
const NAMED_FILES = 30;

/** Why work did not land, in words for its seat and, if it comes to that, for the user. */
export interface Rejection extends Owed {
  readonly by: Return['by'];
  /** A line for the report. */
  readonly summary: string;
  readonly detail: string;
}

/** `n` is what names the to-do in a command. */
export function checkFailed(
  job: Job,
  n: string,
  check: string,
  output: string,
  log: string,
): Rejection {
  const detail = indented(`$ ${check}\n${output}`);
  const text =
    `The check failed on todo ${n} merged with the other work, so nothing has landed. Your fork ` +
    `now holds that merged result. ${mendIt(n)} The whole log is in ${log}\n\n${detail}`;
  return {
    by: 'check',
    summary: 'the check failed',
    line: `todo ${job.n} failed its check`,
    text,
    detail,
  };
}

export function hookRefused(job: Job, n: string, output: string): Rejection {
  const detail = indented(output);
  const text =
    `Git refused the commit of todo ${n}, so nothing has landed. The commit's message is the to-do's ` +
    `title (\`vis todo update ${n} "title"\`) and your outcome. ${mendIt(n)}\n\n${detail}`;
  return {
    by: 'hook',
    summary: 'git refused the commit',
    line: `todo ${job.n} could not be committed`,
    text,
    detail,
  };
}

export function conflicted(job: Job, n: string, files: readonly string[]): Rejection {
  const more = files.length > NAMED_FILES ? [`and ${files.length - NAMED_FILES} more`] : [];
  const detail = indented([...files.slice(0, NAMED_FILES), ...more].join('\n'));
  const text =
    `Todo ${n} conflicts with changes made meanwhile, so nothing has landed. ` +
    'Those changes are now in your fork. In these files, conflict markers show the other ' +
    "lines first and then yours. One without markers is binary (and now the other side's), was " +
    `deleted on one side, or would overwrite an ignored file. ${mendIt(n)}\n\n${detail}`;
  const summary = `a conflict in ${files[0]}${files.length > 1 ? ` and ${files.length - 1} more` : ''}`;
  return { by: 'conflict', summary, line: `todo ${job.n} has conflicts`, text, detail };
}

export function keptChanging(job: Job, n: string, files: readonly string[]): Rejection {
  const detail = indented(files.slice(0, NAMED_FILES).join('\n'));
  const text =
    `Files in the fork of todo ${n} keep changing after your turn, so nothing can land. Stop what ` +
    `you left running, and delete what it wrote. ${mendIt(n)}\n\n${detail}`;
  return {
    by: 'process',
    summary: files.slice(0, 3).join(', '),
    line: `todo ${job.n} keeps changing`,
    text,
    detail,
  };
}

export function sentBack(job: Job, n: string, by: 'user' | 'reviewer', words: string): Rejection {
  const text = `The ${by} has sent todo ${n} back to you. ${mendIt(n)} They say:\n\n${words}`;
  return { by, summary: words, line: `todo ${job.n} was sent back`, text, detail: indented(words) };
}

/**
 * The job once its work has been turned down. Past the bound, the user decides, and may land `work`
 * in spite of a check or a reviewer.
 */
export function returned(job: Job, rejection: Rejection, work: string): Partial<Job> {
  const { by, summary, line, text, detail } = rejection;
  const returns = [...job.returns, { by, text: summary }];
  const strikes = by === 'user' ? 0 : job.strikes + 1;
  const unmended = job.unmended === null ? text : `${text}\n\n${job.unmended}`;
  const back = { returns, strikes, unmended, drifts: 0 };
  const then = { is: 'work', tell: { line, text } } as const;
  if (strikes <= MAX_RETURNS) return { ...back, progress: then };
  const waivable = by === 'check' || by === 'reviewer' ? { work, by } : null;
  const trouble = { title: `${line}, after ${strikes} tries`, detail, waivable };
  return { ...back, progress: { is: 'troubled', trouble, then } };
}

export function endedEarly(job: Job, seat: string | null, why: string | null): Trouble {
  const title = `${seat} ended before ${jobLabel(job)} was done`;
  return { title, detail: indented(why ?? 'It is gone.'), waivable: null };
}

export function failedStep(job: Job, error: string): Trouble {
  return { title: `${jobLabel(job)} cannot go on`, detail: indented(error), waivable: null };
}

/** As a markdown code block that no text inside can end. */
export function indented(text: string): string {
  return printable(text).replace(/^/gm, '    ');
}

function mendIt(n: string): string {
  return `Mend it, then run \`vis todo done ${n} "what you did"\` again.`;
}
