import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { AgentKind, AgentStatus, Launch } from '../agents/agent';
import { ifExists } from '../system/errors';
import { readJson, writeJson } from '../system/files';
import { isRunning } from '../system/process';

/** A seat as its driver last left it. Other windows and the command read this. */
export interface Seat extends AgentStatus {
  readonly id: string;
  readonly agent: AgentKind;
  readonly launch: Launch;
  /** The one to-do that it was started for, in a fork. */
  readonly todo: string | null;
  /** In epoch milliseconds. */
  readonly started: number;
  /** What its driver last decided, in words for the user. */
  readonly decision: string;
  /** Why what is waiting for it cannot be delivered, if that is so. */
  readonly held: string | null;
  /** Its claims and undelivered events have been given back. */
  readonly vacated: boolean;
  /** It ended while no window was open, so the next start offers its conversation. */
  readonly resumable: boolean;
}

export function seatsFolder(state: string): string {
  return join(state, 'seats');
}

/** Held by the one window that drives the seat. */
export function driverLock({ folder }: Launch): string {
  return join(folder, 'driver');
}

export function writeSeat(seat: Seat): void {
  writeJson(join(seat.launch.folder, 'seat.json'), seat);
}

export function readSeat(state: string, id: string): Seat | undefined {
  return readSeatIn(join(seatsFolder(state), id));
}

export function readSeatIn(folder: string): Seat | undefined {
  return readJson<Seat>(join(folder, 'seat.json'));
}

/** Running seats first, each group oldest first. */
export function readSeats(state: string): Seat[] {
  return (ifExists(() => readdirSync(seatsFolder(state))) ?? [])
    .flatMap((id) => readSeat(state, id) ?? [])
    .map((seat): Seat =>
      seat.pid === null || isRunning(seat.pid) ? seat : { ...seat, state: 'stopped' },
    )
    .sort(
      (a, b) =>
        Number(a.state === 'stopped') - Number(b.state === 'stopped') || a.started - b.started,
    );
}

export function liveSeats(state: string): Seat[] {
  return readSeats(state).filter(({ vacated, state }) => !vacated && state !== 'stopped');
}
