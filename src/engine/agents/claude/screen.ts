import { pasted, RULE, type Picture, type Reading, type ScreenReader } from '../terminal/sight';

const CHOICE = /^\s*❯ *\d+\. /;
const DIALOG_HINT =
  /\b(?:Esc|Enter) to (?:cancel|confirm|close|continue|exit|go back|select|clear)/i;
/** The title starts with a star at rest and in a dialog, and with a spinner during a turn. */
const SPINNER = /^[◐-◓\u2800-\u28ff]/;

export const claudeScreen: ScreenReader = {
  keysFor: (line) => `${pasted(line)}\r`,

  read(picture): Reading {
    const box = boxOf(picture);
    const asks = (row: string): boolean => CHOICE.test(row) || DIALOG_HINT.test(row);
    const dialog = picture.rows.slice(box?.end ?? 0).some(asks);
    return {
      shows: dialog ? 'dialog' : box ? 'box' : 'unknown',
      busy: SPINNER.test(picture.title),
      draft: box?.draft ?? '',
      contextPercent: null,
    };
  },
};

/** The input box is a prompt mark between the last two rules. In shell mode the mark is `!`. */
function boxOf(picture: Picture): { draft: string; end: number } | undefined {
  const { rows } = picture;
  const end = rows.findLastIndex((row) => RULE.test(row));
  const start = rows.slice(0, Math.max(end, 0)).findLastIndex((row) => RULE.test(row)) + 1;
  if (start === 0 || !/^[❯!]/.test(rows[start] ?? '')) return undefined;
  const lines = rows.slice(start, end).map((_, at) => picture.solid(start + at));
  const text = lines.join('\n').replace(/^❯/, '');
  // Blank lines of a draft are a draft too.
  return { draft: text.trim() || (lines.length > 1 ? '\n' : ''), end };
}
