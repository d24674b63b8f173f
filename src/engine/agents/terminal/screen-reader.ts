/** A terminal at one instant. */
export interface ScreenSnapshot {
  readonly title: string;
  readonly rows: readonly string[];
  /** A row without its dim text, which is how a placeholder differs from a draft. */
  undimmedText(row: number): string;
}

/** What a vendor's screen means. */
export interface ScreenReading {
  /** `box` is the ordinary input box; a menu counts as a `dialog`. */
  readonly shows: 'box' | 'dialog' | 'unknown';
  readonly busy: boolean;
  /** What stands in the box. */
  readonly draft: string;
  readonly contextPercent: number | null;
}

export interface ScreenReader {
  read(snapshot: ScreenSnapshot): ScreenReading;
  /** The one write that enters and sends `line`. */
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

/** The `obstacle` of a screen that is only busy. Supervisors of every release send this value. */
export const IN_TURN = 'a turn is under way';

/** A row that is a horizontal line. */
export const RULE = /^─{8}/;

export function pasted(text: string): string {
  return `\x1b[200~${text}\x1b[201~`;
}
