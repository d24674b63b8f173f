import {
  pasted,
  RULE,
  type ScreenReader,
  type ScreenReading,
  type ScreenSnapshot,
} from '../terminal/screen-reader';

const CHOICE = /^\s*❯ *\d+\. /;
const DIALOG_HINT =
  /\b(?:Esc|Enter) to (?:cancel|confirm|close|continue|exit|go back|select|clear)/i;
/** The footer that counts down to the end of a limit names keys too, but the box stays usable. */
const LIMIT_FOOTER = /usage limit|continuing (?:automatically|shortly)/i;
/** The title starts with a spinner during a turn, and with a star otherwise. */
const SPINNER = /^[◐-◓\u2800-\u28ff]/;

/** The line above the box contains the session's name, which may take most of its width. */
const NAMED_RULE = / ─+$/;

export const claudeScreen: ScreenReader = {
  keysFor: (line) => `${pasted(line)}\r`,

  read(snapshot): ScreenReading {
    const box = boxOf(snapshot) ?? plainBoxOf(snapshot);
    const below = snapshot.rows.slice(box?.end ?? 0);
    const shows = (pattern: RegExp): boolean => below.some((row) => pattern.test(row));
    const dialog = shows(CHOICE) || (shows(DIALOG_HINT) && !(box && shows(LIMIT_FOOTER)));
    return {
      shows: dialog ? 'dialog' : box ? 'box' : 'unknown',
      busy: SPINNER.test(snapshot.title),
      draft: box?.draft ?? '',
      contextPercent: null,
    };
  },
};

/** The input box is a prompt mark between the last two horizontal lines. Shell mode uses `!`. */
function boxOf(snapshot: ScreenSnapshot): { draft: string; end: number } | undefined {
  const { rows } = snapshot;
  const end = rows.findLastIndex((row) => RULE.test(row));
  const start =
    rows.slice(0, Math.max(end, 0)).findLastIndex((row) => RULE.test(row) || NAMED_RULE.test(row)) +
    1;
  if (start === 0 || !/^[❯!]/.test(rows[start] ?? '')) return undefined;
  const lines = rows.slice(start, end).map((_, at) => snapshot.undimmedText(start + at));
  const text = lines.join('\n').replace(/^❯/, '');
  // Blank lines of a draft are a draft too.
  return { draft: text.trim() || (lines.length > 1 ? '\n' : ''), end };
}

/** Screen-reader mode draws no lines. The box is the last row, marked `$`. */
function plainBoxOf({ rows, title }: ScreenSnapshot): { draft: string; end: number } | undefined {
  const end = rows.findLastIndex(Boolean);
  const isMarked = (at: number): boolean => /^\$(\s|$)/.test(rows[at] ?? '');
  if (title === '' || !isMarked(end) || rows.some((row) => RULE.test(row))) return undefined;
  return { draft: isMarked(end - 1) ? '\n' : (rows[end] ?? '').slice(1).trim(), end: end + 1 };
}
