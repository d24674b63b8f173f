/** A terminal at one instant. */
export interface ScreenSnapshot {
  readonly title: string;
  readonly rows: readonly string[];
  /** A row without its dim text, which is how a placeholder differs from a draft. */
  undimmedText(row: number): string;
}

/** The state of an agent, as read from its screen. */
export interface ScreenReading {
  /** `box` is the ordinary input box; a menu counts as a `dialog`. */
  readonly shows: 'box' | 'dialog' | 'unknown';
  readonly busy: boolean;
  /** The text in the input box. */
  readonly draft: string;
  readonly contextPercent: number | null;
}

export interface ScreenReader {
  read(snapshot: ScreenSnapshot): ScreenReading;
  /** Returns the keys that type and submit `line` in one write. */
  keysFor(line: string): string;
}

/** What a supervisor knows of its agent. Times are in epoch milliseconds. */
export interface TerminalStatus extends Omit<ScreenReading, 'draft'> {
  readonly pid: number;
  readonly exitCode: number | null;
  readonly lastPrinted: string;
  /** Why a wake line may not be typed now. */
  readonly obstacle: string | null;
  /** When it was last busy, or a dialog came or went. */
  readonly quietSince: number;
  /** When the user last pressed a key that can end a turn. */
  readonly lastInterrupt: number;
  readonly firstBox: number | null;
  readonly firstTurn: number | null;
}

/** The `obstacle` of an agent that is only busy. Supervisors send this exact text. */
export const IN_TURN = 'a turn is under way';

/** A row that is a horizontal line. */
export const RULE = /^─{8}/;

export function pasted(text: string): string {
  return `\x1b[200~${text}\x1b[201~`;
}
