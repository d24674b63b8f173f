/* eslint-disable no-control-regex -- terminal input is made of control characters */

/** What a terminal sends by itself: focus, mouse and cursor reports, and answers to queries. */
const REPORTS =
  /\x1b\[(?:[IO]|<[\d;]+[Mm]|[?>][\d;]*(?:[cunR]|\$y)|[\d;]+(?:[Rt]|\$y))|\x1b[\]P_][^\x07\x1b]*(?:\x07|\x1b\\)/g;

/** Esc and Ctrl-C, as plain bytes and in the kitty keyboard protocol. */
const INTERRUPTS = /\x1b(?![[O\r])|\x03|\x1b\[(?:27(?:;[\d:]+)?|99;5[\d:]*)u/;

export function hasKeys(input: string): boolean {
  return input.replace(REPORTS, '') !== '';
}

export function hasInterrupt(input: string): boolean {
  return INTERRUPTS.test(input.replace(REPORTS, ''));
}
