import type { SeatState } from '../../engine/agents/agent';
import type { Engine } from '../../engine/host/engine';
import { costText, nameOf, seatName, withoutVerb } from '../../engine/overview/labels';
import { seatActivity } from '../../engine/overview/seat-activity';
import type { Seat } from '../../engine/seats/seat-file';
import { timeSpan } from '../../engine/system/text';
import { openWorkOf } from '../../engine/workflow/open-work';
import type { Folders } from '../folders';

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

export interface FolderSeat extends SeatTarget {
  readonly engine: Engine;
  readonly seat: Seat;
  readonly name: string;
}

/** The running seats of every folder, those of other windows too. */
export function runningSeats(folders: Folders): FolderSeat[] {
  return folders.all.flatMap((engine) =>
    engine.seats().flatMap((seat) => (seat.state === 'stopped' ? [] : folderSeat(engine, seat))),
  );
}

export function folderSeat(engine: Engine, seat: Seat): FolderSeat {
  return { root: engine.root, id: seat.id, engine, seat, name: seatName(seat.id) };
}

/** `brief` is its activity, to-do, time and cost. `more` has its problems and details. */
export function describeSeat({ engine, seat }: FolderSeat): { brief: string; more: string[] } {
  const { id, state, reviews, started, usage, halt, held, why, contextPercent, launch } = seat;
  const environment = engine.workspace.environment(launch.env);
  const work = openWorkOf(environment, id).at(-1);
  const claimed = typeof work?.data.todo === 'string' ? work.data.todo : null;
  const todo = environment.resolve(seat.todo ?? claimed, 'todo');
  const age = Date.now() - started;
  const brief = [
    reviews && state === 'working' ? 'reviewing' : (seatActivity(seat) ?? state),
    todo && nameOf(todo),
    age >= 100_000 && timeSpan(age),
    usage && costText(usage),
  ];
  const more = [
    // The state already says that a dialog is open.
    halt?.kind === 'dialog' ? null : halt ? withoutVerb(halt.text) : why,
    held && `A message is held: ${held}`,
    (todo ?? work)?.title,
    contextPercent ? `Context ${contextPercent}% full` : null,
  ];
  return { brief: brief.filter(Boolean).join(' · '), more: more.flatMap((line) => line || []) };
}
