import { join } from 'node:path';
import type { SeatState } from '../agents/agent';
import { readJson, writeText } from '../system/files';

/** What a driver must still know after the window has reloaded. Times are in epoch milliseconds. */
export interface Memory {
  /** How far it has read the hook's reports, and the record's events. */
  reportsRead: number;
  eventsRead: number;
  /** The agent's own state when last seen, and since when. */
  state: SeatState;
  stateSince: number;
  /** When a turn last began or ended. */
  turnAt: number;
  lastUserAction: number;
  /** The last turn was one that the user typed in the terminal. */
  conversing: boolean;
  /** The last wake line: when, for which batch, and how many that batch has had. */
  woke: { at: number; batch: string; count: number };
  /** Nudges since the last progress, and since the user's last action. */
  fruitless: number;
  unattended: number;
  retries: number;
  retriedAt: number;
  /** Why it has stopped nudging. */
  paused: string | null;
  /** The work tree at the last nudge. */
  tree: string;
  /** What triggers measure, and where each feature's stood when it last fired. */
  counts: { uses: number; idle: number; start: number };
  fired: Record<string, number>;
  /** What the user was last told, so that they are told once. */
  told: string;
}

/** A seat's `Memory`, and its file. */
export class MemoryFile {
  readonly memory: Memory;
  private readonly path: string;
  private saved = '';

  constructor(folder: string, lastEvent: number) {
    this.path = join(folder, 'memory.json');
    this.memory = {
      reportsRead: 0,
      eventsRead: lastEvent,
      state: 'starting',
      stateSince: Date.now(),
      turnAt: 0,
      lastUserAction: 0,
      conversing: false,
      woke: { at: 0, batch: '', count: 0 },
      fruitless: 0,
      unattended: 0,
      retries: 0,
      retriedAt: 0,
      paused: null,
      tree: '',
      counts: { uses: 0, idle: 0, start: 0 },
      fired: {},
      told: '',
      ...readJson<Partial<Memory>>(this.path),
    };
  }

  save(): void {
    const text = JSON.stringify(this.memory);
    if (text !== this.saved) writeText(this.path, (this.saved = text));
  }
}
