import { readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { AgentStatus, SeatLaunch } from '../agents/agent';
import { ACP, VENDORS } from '../agents/registry';
import { ifExists } from '../system/errors';
import { readJsonOrSkip, writeJson } from '../system/files';
import { isRunning } from '../system/process';
import { afterMoves } from '../system/state-folder';
import type { Halt } from './driver/halt';

/** A seat's status as its driver last saved it. Other processes read this. */
export interface Seat extends AgentStatus {
  readonly id: string;
  /** Its agent's name in the registry, and the kind of agent that is. */
  readonly agent: string;
  readonly kind: string;
  readonly launch: SeatLaunch;
  /** The to-do that it was started for, if it works in a fork. */
  readonly todo: string | null;
  /** It reviews that to-do instead of doing it. */
  readonly reviews: boolean;
  /** It was started from a terminal, so it is also driven while no window is open. */
  readonly standalone: boolean;
  /** In epoch milliseconds. */
  readonly started: number;
  /** The driver's last decision, as shown to the user. */
  readonly decision: string;
  /** Why its batch cannot be delivered, if it cannot. */
  readonly held: string | null;
  /** Why it needs the user before it can continue, if it does. */
  readonly halt: Halt | null;
  /** The first 100 absolute paths outside its fork that an ACP agent's tool calls reported writing. */
  readonly outsideWrites: readonly string[];
  /** It has ended, and its claims and undelivered events have been released. */
  readonly vacated: boolean;
  /** It ended unexpectedly, so the user is offered to resume its conversation. */
  readonly resumable: boolean;
}

export function seatsFolder(state: string): string {
  return join(state, 'seats');
}

export function writeSeat(seat: Seat): void {
  writeJson(join(seat.launch.folder, 'seat.json'), seat, { durable: true });
}

export function readSeat(state: string, id: string): Seat | undefined {
  return readSeatIn(join(seatsFolder(state), id));
}

/** One damaged file must not stop the other seats, so it reads as missing, and `status` names it. */
export function readSeatIn(folder: string): Seat | undefined {
  const seat = readJsonOrSkip<Seat>(join(folder, 'seat.json'));
  return seat && { ...seat, launch: relocated(folder, seat.launch) };
}

/** The workspace may have moved since the seat started. */
function relocated(folder: string, launch: SeatLaunch): SeatLaunch {
  const state = dirname(dirname(folder));
  const root = afterMoves(state, launch.root);
  return root === launch.root ? launch : { ...launch, root, cwd: afterMoves(state, launch.cwd) };
}

/** Running seats first, each group oldest first. */
export function readSeats(state: string): Seat[] {
  return (ifExists(() => readdirSync(seatsFolder(state))) ?? [])
    .flatMap((id) => readSeat(state, id) ?? [])
    .map((seat): Seat => (isGone(seat) ? { ...seat, state: 'stopped', halt: null } : seat))
    .sort(
      (a, b) =>
        Number(a.state === 'stopped') - Number(b.state === 'stopped') || a.started - b.started,
    );
}

export function liveSeats(state: string): Seat[] {
  return readSeats(state).filter(({ vacated, state }) => !vacated && state !== 'stopped');
}

export function inTerminal({ kind }: Seat): boolean {
  return Object.hasOwn(VENDORS, kind);
}

/** Whether the agent runs in its own process, `pid`, and not inside the engine. */
export function isSupervised(seat: Seat): boolean {
  return inTerminal(seat) || seat.kind === ACP;
}

/** A built-in agent that the next engine will resume counts as alive. */
function isGone(seat: Seat): boolean {
  return (
    seat.pid !== null &&
    !isRunning(seat.pid) &&
    (isSupervised(seat) || (!seat.standalone && seat.todo === null))
  );
}
