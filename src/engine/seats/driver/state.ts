import { join } from 'node:path';
import type { SeatState } from '../../agents/agent';
import { clampToNow, steadyNow } from '../../system/clock';
import { readJsonOrSkip, writeText } from '../../system/files';

/** The driver's state. Its public fields are saved for the next engine. Times come from `steadyNow`. */
export class DriverState {
  /** How far it has read the hook's reports, and the record's events. */
  reportsRead = 0;
  eventsRead: number;
  /** The agent's own state when last seen, and since when. */
  state: SeatState = 'starting';
  stateSince = steadyNow();
  /** When a turn last began or ended. */
  turnAt = 0;
  /** When the agent was last active. */
  lastActiveAt: number;
  /** The user has acted since the last turn, which clears an interruption or a failure. */
  released = false;
  /** The last turn was one that the user typed in the terminal. */
  conversing = false;
  /** The last wake line: when, for which batch, and how many that batch has had. */
  woke = { at: 0, batch: '', count: 0 };
  /** Nudges since the last progress, and since the user's last action. */
  fruitless = 0;
  unattended = 0;
  retries = 0;
  /** The last retry has not started a turn yet, for example because of a draft. */
  retrying = false;
  /** Why it has stopped nudging. */
  paused: string | null = null;
  /** The work tree at the last nudge. */
  tree = '';
  /** The counters that triggers use, and their values when each trigger last fired. */
  counts = { uses: 0, idle: 0, start: 0 };
  fired: Record<string, number> = {};
  /** The user has been told that it ran out of work, since its last turn. */
  ranOut = true;
  /** See `Seat`. */
  outsideWrites: string[] = [];
  readonly #path: string;
  #saved = '';

  constructor(folder: string, lastEvent: number) {
    this.#path = join(folder, 'memory.json');
    this.eventsRead = lastEvent;
    Object.assign(this, readJsonOrSkip(this.#path));
    this.stateSince = clampToNow(this.stateSince);
    this.turnAt = clampToNow(this.turnAt);
    this.woke.at = clampToNow(this.woke.at);
    // Time without a driver does not count as silence.
    this.lastActiveAt = steadyNow();
  }

  save(): void {
    const text = JSON.stringify(this);
    if (text !== this.#saved) writeText(this.#path, (this.#saved = text));
  }
}
