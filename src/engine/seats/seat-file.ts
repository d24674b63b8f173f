import { readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { AgentStatus, SeatLaunch } from '../agents/agent';
import { ACP, VENDORS } from '../agents/registry';
import { ifExists } from '../system/errors';
import { readJsonOrSkip, writeJson } from '../system/files';
import { isRunning } from '../system/process';
import { afterMoves } from '../system/state-folder';
import type { Halt } from './driver/halt';

/** A seat as its driver last left it. Every other process reads this. */
export interface Seat extends AgentStatus {
  readonly id: string;
  /** Its agent's name in the registry, and the kind of agent that is. */
  readonly agent: string;
  readonly kind: string;
  readonly launch: SeatLaunch;
  /** The one to-do that it was started for, in a fork. */
  readonly todo: string | null;
  /** It is there to review that to-do, and not to do it. */
  readonly reviews: boolean;
  /** It was started from a terminal, and so is driven with no window open too. */
  readonly standalone: boolean;
  /** In epoch milliseconds. */
  readonly started: number;
  /** What its driver last decided, in words for the user. */
  readonly decision: string;
  /** Why what is waiting for it cannot be delivered, if that is so. */
  readonly held: string | null;
  /** Why it will not go on until the user acts, if that is so. */
  readonly halt: Halt | null;
  /** The first 100 absolute paths outside its fork that an ACP agent's tool calls reported writing. */
  readonly outsideWrites: readonly string[];
  /** Its claims and undelivered events have been given back. */
  readonly vacated: boolean;
  /** Nobody asked it to end, so its conversation is offered until it is taken or declined. */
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

/** Its agent runs under a process of its own, which `pid` names, and not in the engine's. */
export function isSupervised(seat: Seat): boolean {
  return inTerminal(seat) || seat.kind === ACP;
}

/** An agent that lives in the engine's process is taken up again by the next engine. */
function isGone(seat: Seat): boolean {
  return (
    seat.pid !== null &&
    !isRunning(seat.pid) &&
    (isSupervised(seat) || (!seat.standalone && seat.todo === null))
  );
}
