import type { Owed } from '../agents/seat-view';
import type { Summary } from '../record/resource';
import { printable } from '../system/text';

/** The answers that a run offers. Any other words go to the seat, which then tries again. */
export const ANSWERS = {
  retry: 'Try again',
  force: 'Land it without the check',
  skip: 'Take it out of the run',
} as const;

const NAMED_FILES = 30;

/** Why work did not land, in words for its seat and, if it comes to that, for the user. */
export interface Setback extends Owed {
  readonly detail: string;
}

export function checkFailed(todo: Summary, n: string, check: string, output: string): Setback {
  const detail = indented(`$ ${check}\n${output}`);
  const text =
    `The check failed on todo ${n} merged with the workspace, so nothing has landed. Your fork ` +
    `now holds that merged result. ${mendIt(n)}\n\n${detail}`;
  return { line: `todo ${todo.n} failed its check`, text, detail };
}

export function conflicted(todo: Summary, n: string, files: readonly string[]): Setback {
  const more = files.length > NAMED_FILES ? [`and ${files.length - NAMED_FILES} more`] : [];
  const detail = indented([...files.slice(0, NAMED_FILES), ...more].join('\n'));
  const text =
    `Todo ${n} conflicts with changes made in the workspace meanwhile, so nothing has landed. ` +
    "Those changes are now in your fork. In these files, conflict markers show the workspace's " +
    "lines first and then yours. One without markers is binary (and now the workspace's), was " +
    `deleted on one side, or would overwrite an ignored file. ${mendIt(n)}\n\n${detail}`;
  return { line: `todo ${todo.n} has conflicts`, text, detail };
}

export function sentBack(todo: Summary, n: string, words: string): Owed {
  const text = `The user has sent todo ${n} back to you. ${mendIt(n)} They say:\n\n${words}`;
  return { line: `todo ${todo.n} was sent back`, text };
}

/** As a markdown code block that no text inside can end. */
export function indented(text: string): string {
  return printable(text).replace(/^/gm, '    ');
}

function mendIt(n: string): string {
  return `Mend it, then run \`vis todo done ${n} "what you did"\` again.`;
}
