import { steadyNow } from '../../../system/clock';
import { isWakeLine, type WakeResult } from '../../agent';
import {
  IN_TURN,
  type ScreenReader,
  type ScreenReading,
  type ScreenSnapshot,
  type TerminalStatus,
} from '../screen-reader';
import { hasInterrupt, hasKeys } from './keys';

/** A key this recent may not be on the screen yet, or may be the start of a draft. */
export const TYPING_MS = 1000;
const PRINTED_ROWS = 12;

/** Keeps track of what the screen shows and of what the user does, and says when typing is safe. */
export class ScreenMonitor {
  private reading: ScreenReading = {
    shows: 'unknown',
    busy: false,
    draft: '',
    contextPercent: null,
  };
  private lastPrinted = '';
  private quietSince = Date.now();
  private lastKey = 0;
  private lastInterrupt = 0;
  /** The user has typed something since their last interrupt key. */
  private typedSince = false;
  private firstBox: number | null = null;
  private firstTurn: number | null = null;
  private lastLine: string | null = null;

  constructor(private readonly reader: ScreenReader) {}

  update(snapshot: ScreenSnapshot): void {
    const before = this.reading;
    const now = (this.reading = this.reader.read(snapshot));
    if (before.busy || (before.shows === 'dialog') !== (now.shows === 'dialog')) {
      this.quietSince = Date.now();
    }
    if (now.shows === 'box') this.firstBox ??= Date.now();
    if (now.busy) this.firstTurn ??= Date.now();
    this.lastPrinted = snapshot.rows.filter(Boolean).slice(-PRINTED_ROWS).join('\n');
  }

  noteInput(input: string): void {
    if (!hasKeys(input)) return;
    this.lastKey = steadyNow();
    // Any key in a dialog may be the one that denies it.
    this.typedSince = !hasInterrupt(input) && this.reading.shows !== 'dialog';
    if (!this.typedSince) this.lastInterrupt = Date.now();
  }

  status(pid: number, exitCode: number | null): TerminalStatus {
    const { reading, lastPrinted, quietSince, lastInterrupt, firstBox, firstTurn } = this;
    const { draft: _, ...shown } = reading;
    const times = { quietSince, lastInterrupt, firstBox, firstTurn };
    return { ...shown, ...times, lastPrinted, obstacle: this.obstacle(), pid, exitCode };
  }

  /** Passes the keys for `line` to `type`, in one piece, if that is safe now. */
  wake(line: string, background: boolean, type: (keys: string) => void): WakeResult {
    const why = isWakeLine(line) ? this.obstacle(background) : 'that is not a wake line';
    if (why !== null) return { woken: false, why };
    const erase = this.showsOwnLine() ? '\x7f'.repeat(this.lastLine?.length ?? 0) : '';
    type(erase + this.reader.keysFor(line));
    this.lastLine = line;
    return { woken: true };
  }

  private obstacle(background = false): string | null {
    const { shows, busy, draft } = this.reading;
    if (shows === 'dialog') return 'a dialog is open';
    if (shows === 'unknown') {
      return 'Vis does not know this screen; it will be delivered with your next prompt';
    }
    if (busy && !background) return IN_TURN;
    if (draft !== '' && !this.showsOwnLine()) return 'there is a draft in the input box';
    return steadyNow() - this.lastKey < TYPING_MS ? 'you are typing' : null;
  }

  /** Esc can put the last wake line back in the box. Once the user types, it counts as their draft. */
  private showsOwnLine(): boolean {
    const squeezed = (text: string): string => text.replace(/\s/g, '');
    return (
      this.lastLine !== null &&
      !this.typedSince &&
      squeezed(this.reading.draft) === squeezed(this.lastLine)
    );
  }
}
