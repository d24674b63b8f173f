// The config, limits and files of an ACP agent's supervisor.

import { join } from 'node:path';
import type { AgentSpec, SeatLaunch } from '../agent';
import type { ShellVariables } from '../launch/shell-environment';

/** A seat fails if its agent exceeds one of these. Times are in milliseconds. */
export const LIMITS = {
  /** The timeout for every request except a prompt. */
  answerMs: 60_000,
  /** The timeout for ending a turn after an interrupt. */
  cancelMs: 10_000,
  /** How long a turn may be silent, without and with a running tool. */
  silenceMs: 10 * 60_000,
  toolSilenceMs: 60 * 60_000,
  messageBytes: 16e6,
  /** Per minute. */
  bytes: 128e6,
  lines: 100_000,
  invalidLines: 20,
  /** Per turn. */
  parts: 10_000,
  characters: 8e6,
  /** Permission requests that are open at the same time. */
  requests: 50,
};

export type AcpLimits = typeof LIMITS;

/** The supervisor gets this through a pipe, because the environment may hold keys. */
export interface AcpLaunchConfig {
  readonly launch: SeatLaunch;
  readonly agent: AgentSpec;
  /** The file that `agent.command` names. */
  readonly program: string;
  readonly env: ShellVariables;
  /** Vis's own id for the conversation, which is known before the agent has given one. */
  readonly conversation: string;
  readonly transcript: string;
  /** Where the chat is listed for reopening. A fork's chat is not, as its folder will be removed. */
  readonly savedChat?: string;
  /** Shown in its first turn, and with a mode that it refuses. */
  readonly notice?: string;
  readonly unattendedMs: number;
  readonly limits: AcpLimits;
}

/** The `AgentStatus` is a file, so that it is never older than the reports and batches beside it. */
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
