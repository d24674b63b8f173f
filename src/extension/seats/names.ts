import { type Engine, numberOf, type Seat, type SeatState } from '../../engine';
import type { Folders } from '../folders';
import { capitalized } from '../inert';

/** As `Claude`, `Built-in`, or the user's own name for one. */
export function agentTitle(name: string): string {
  return capitalized(name);
}

export const STATE_ICONS: Readonly<Record<SeatState, string>> = {
  starting: 'loading~spin',
  idle: 'circle-large-outline',
  working: 'sync~spin',
  waiting: 'bell-dot',
  interrupted: 'debug-pause',
  failed: 'error',
  stopped: 'circle-slash',
};

/** One seat of one folder. Trees, pages and the status bar pass these to commands. */
export interface SeatTarget {
  readonly root: string;
  readonly id: string;
}

export interface PlacedSeat extends SeatTarget {
  readonly engine: Engine;
  readonly seat: Seat;
  /** `Claude`, or `Claude 3` for `claude-3` beside another Claude. */
  readonly name: string;
}

/** The running seats of every folder, those of other windows too. */
export function runningSeats(folders: Folders): PlacedSeat[] {
  return folders.all.flatMap((engine) => {
    const seats = engine.seats().filter(({ state }) => state !== 'stopped');
    return seats.map((seat) => placed(engine, seat, seats));
  });
}

export function placed(engine: Engine, seat: Seat, seats = engine.seats()): PlacedSeat {
  const twin = seats.some(
    ({ id, agent, state }) => agent === seat.agent && id !== seat.id && state !== 'stopped',
  );
  const name = agentTitle(seat.agent) + (twin ? ` ${numberOf(seat.id)}` : '');
  return { root: engine.root, id: seat.id, engine, seat, name };
}
