// What an engine and the supervisor of an ACP agent say to each other. The two may be of different
// releases, so these are only ever added to.

import { join } from 'node:path';
import type { AgentSpec, SeatLaunch } from '../agent';
import type { Variables } from '../launch/shell-environment';

/** What an agent may do before its seat fails. Times are in milliseconds. */
export const LIMITS = {
  /** To answer anything but a prompt. */
  answerMs: 60_000,
  /** To end a turn that was interrupted. */
  cancelMs: 10_000,
  /** To say nothing in a turn, with no tool running and with one. */
  silenceMs: 10 * 60_000,
  toolSilenceMs: 60 * 60_000,
  messageBytes: 16e6,
  /** In one minute. */
  bytes: 128e6,
  lines: 100_000,
  rubbishLines: 20,
  /** In one turn. */
  parts: 10_000,
  characters: 8e6,
  /** At one time. */
  requests: 50,
};

export type AcpLimits = typeof LIMITS;

/** What a supervisor is given, through a pipe, as the environment may hold keys. */
export interface AcpLaunchConfig {
  readonly launch: SeatLaunch;
  readonly agent: AgentSpec;
  /** The file that `agent.command` names. */
  readonly program: string;
  readonly env: Variables;
  /** Vis's own id for the conversation, which is known before the agent has given one. */
  readonly conversation: string;
  readonly transcript: string;
  readonly unattendedMs: number;
  readonly limits: AcpLimits;
}

/** Holds an `AgentStatus`. A file, so that it is never behind the reports and batches beside it. */
export function statusFile(folder: string): string {
  return join(folder, 'acp.json');
}

/** Tells the engine to read `statusFile` again. */
export interface StatusChanged {
  readonly news: 'changed';
}

export function driverAddressFile(folder: string): string {
  return join(folder, 'driver-address');
}
