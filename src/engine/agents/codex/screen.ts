import { pasted, RULE, type ScreenReader, type ScreenReading } from '../terminal/screen-reader';

const CHOICE = /^\s*› *\d+\. /;
const DIALOG_HINT =
  /\b(?:enter|esc) (?:to )?(?:confirm|continue|cancel|go back|back|select|close)/i;
/** The footer under a prompt that was sent before Codex had started. It names a key, but asks nothing. */
const STARTUP_FOOTER = /^\s*Waiting for startup\b/;
/** Vis asks for these in the title when it starts Codex. */
const STATE = /\b(Ready|Working|Thinking|Waiting|Starting|Action Required)\b/;
const CONTEXT = /Context (\d+)% used/;

export const codexScreen: ScreenReader = {
  // Enter would approve a dialog that opened in the same instant; Tab never does. The space
  // keeps a completion menu from taking the key.
  keysFor: (line) => `${pasted(`${line} `)}\t`,

  read(snapshot): ScreenReading {
    const { rows, title } = snapshot;
    const state = STATE.exec(title)?.[1];
    const percent = CONTEXT.exec(title)?.[1];
    const at = rows.findLastIndex((row) => /^\s*[›!]/.test(row));
    // Text between the box's two lines is a draft, even if it looks like a dialog.
    const boxed = RULE.test(rows[at - 1] ?? '');
    const end = boxed ? rows.findIndex((row, index) => index > at && RULE.test(row)) : -1;
    const below = rows.slice(Math.max(at, end, 0));
    const shows = (pattern: RegExp): boolean => below.some((row) => pattern.test(row));
    const promptWaits = shows(STARTUP_FOOTER);
    const dialog =
      state === 'Action Required' || shows(CHOICE) || (shows(DIALOG_HINT) && !promptWaits);
    const box = at >= 0 && state !== undefined && state !== 'Starting' && !promptWaits;
    const typed = snapshot.undimmedText(at).replace(/^\s*›/, '').trim();
    // The placeholder shows only while the box is wholly empty.
    const placeholder = (rows[at] ?? '').trim().length > 1;
    return {
      shows: dialog ? 'dialog' : box ? 'box' : 'unknown',
      busy: state === 'Working' || state === 'Thinking' || state === 'Waiting',
      draft: typed || (placeholder ? '' : '\n'),
      contextPercent: percent === undefined ? null : Number(percent),
    };
  },
};
