import { join } from 'node:path';
import type { SeatState } from '../../agents/agent';
import { clampToNow, steadyNow } from '../../system/clock';
import { readJsonOrSkip, writeText } from '../../system/files';

/** The driver's state, saved for the next engine. Times come from `steadyNow`. */
export interface DriverState {
  /** How far it has read the hook's reports, and the record's events. */
  reportsRead: number;
  eventsRead: number;
  /** The agent's own state when last seen, and since when. */
  state: SeatState;
  stateSince: number;
  /** When a turn last began or ended. */
  turnAt: number;
  /** When the agent was last active. */
  stirredAt: number;
  /** The user has acted since the last turn, which clears an interruption or a failure. */
  released: boolean;
  /** The last turn was one that the user typed in the terminal. */
  conversing: boolean;
  /** The last wake line: when, for which batch, and how many that batch has had. */
  woke: { at: number; batch: string; count: number };
  /** Nudges since the last progress, and since the user's last action. */
  fruitless: number;
  unattended: number;
  retries: number;
  /** The last retry has not started a turn yet, for example because of a draft. */
  retrying: boolean;
  /** Why it has stopped nudging. */
  paused: string | null;
  /** The work tree at the last nudge. */
  tree: string;
  /** The counters that triggers use, and their values when each trigger last fired. */
  counts: { uses: number; idle: number; start: number };
  fired: Record<string, number>;
  /** The user has been told that it ran out of work, since its last turn. */
  ranOut: boolean;
  /** See `Seat`. */
  outsideWrites: string[];
}

export class DriverStateFile {
  readonly memory: DriverState;
  private readonly path: string;
  private saved = '';

  constructor(folder: string, lastEvent: number) {
    this.path = join(folder, 'memory.json');
    const stored = readJsonOrSkip<Partial<DriverState>>(this.path);
    const memory: DriverState = {
      reportsRead: 0,
      eventsRead: lastEvent,
      state: 'starting',
      stateSince: steadyNow(),
      turnAt: 0,
      stirredAt: 0,
      released: false,
      conversing: false,
      woke: { at: 0, batch: '', count: 0 },
      fruitless: 0,
      unattended: 0,
      retries: 0,
      retrying: false,
      paused: null,
      tree: '',
      counts: { uses: 0, idle: 0, start: 0 },
      fired: {},
      ranOut: true,
      outsideWrites: [],
      ...stored,
    };
    this.memory = {
      ...memory,
      stateSince: clampToNow(memory.stateSince),
      turnAt: clampToNow(memory.turnAt),
      // Time without a driver does not count as silence.
      stirredAt: steadyNow(),
      woke: { ...memory.woke, at: clampToNow(memory.woke.at) },
    };
  }

  save(): void {
    const text = JSON.stringify(this.memory);
    if (text !== this.saved) writeText(this.path, (this.saved = text));
  }
}
