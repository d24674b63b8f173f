import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { AgentSpec } from '../agents/agent';
import { seatFolder } from '../agents/hook/seat-folder';
import type { ShellVariables } from '../agents/launch/shell-environment';
import { isSandboxed } from '../agents/registry';
import type { Environment } from '../resources/environment';
import { READING_WORDS } from '../resources/types/reserved-names';
import { readText, writeText } from '../system/files';
import { keepPrivate } from '../system/home';
import { readSeats, type Seat, seatsFolder } from './seat-file';

const STOPPED_SEATS_KEPT = 10;

export interface SeatRequest {
  readonly agent: AgentSpec;
  /** The agent's environment variables. The default comes from the engine's host. */
  readonly variables?: ShellVariables;
  /** The record's environment. The default is the current one. */
  readonly env?: string;
  /** Where it works; by default the root. */
  readonly cwd?: string;
  /** `Fork.variables()` of the fork that it works in. Every kind of agent gets these. */
  readonly forkVariables?: ShellVariables;
  /** The to-do that it is started for, if it works in a fork. */
  readonly todo?: string;
  readonly reviews?: boolean;
  readonly standalone?: boolean;
  /** The conversation to resume. */
  readonly resume?: string;
}

export function numberOf(seat: string): number {
  return Number(seat.split('-').at(-1));
}

/** Makes the folder of a seat whose id, such as `claude-3`, is never used again. */
export function newSeat(environment: Environment, request: SeatRequest, running: string[]): Seat {
  const { state, root, name, types } = environment;
  keepPrivate(environment.record.options.home);
  const vacated = readSeats(state)
    .filter((seat) => seat.vacated)
    .sort(
      (a, b) => Number(a.resumable && a.todo === null) - Number(b.resumable && b.todo === null),
    );
  for (const { launch } of vacated.slice(0, -STOPPED_SEATS_KEPT)) {
    rmSync(launch.folder, { recursive: true, force: true });
  }
  const counter = join(state, 'seat-count');
  const number = Math.max(Number(readText(counter) ?? 0), ...running.map(numberOf)) + 1;
  writeText(counter, String(number), { durable: true });
  const id = `${request.agent.name}-${number}`;
  const folder = join(seatsFolder(state), id);
  mkdirSync(seatFolder(folder).batches, { recursive: true, mode: 0o700 });
  const allowed = [...types.map((type) => type.name), ...READING_WORDS, '--help'].map(
    (word) => `vis ${word}`,
  );
  const { cwd = root, resume = null, todo = null, reviews = false, standalone = false } = request;
  const { agent, forkVariables } = request;
  const launch = { seat: id, folder, root, env: name, cwd, allowed, resume, forkVariables };
  return {
    id,
    agent: agent.name,
    kind: agent.kind,
    launch: isSandboxed(agent) ? { ...launch, sandboxed: true } : launch,
    todo,
    reviews,
    standalone,
    started: Date.now(),
    state: 'starting',
    why: null,
    failure: null,
    warning: null,
    pid: null,
    lastPrinted: '',
    contextPercent: null,
    conversation: resume,
    decision: 'starting',
    held: null,
    halt: null,
    outsideWrites: [],
    vacated: false,
    resumable: false,
  };
}
