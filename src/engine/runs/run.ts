import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { AgentKind } from '../agents/agent';
import type { Owed } from '../agents/seat-view';
import { ifExists } from '../system/errors';
import { readJson, writeJson } from '../system/files';
import type { Proposal } from '../forks/fork';

/** What the user chose. */
export interface RunTerms {
  readonly env: string;
  readonly plan: string;
  readonly agents: readonly AgentKind[];
  readonly atOnce: number;
  /** A shell command that must pass on the merged result. */
  readonly check: string | null;
  /** The user sees each diff before it lands. */
  readonly review: boolean;
}

export type Stage =
  /** `tell` is what its seat has yet to hear. */
  | { readonly is: 'working'; readonly tell: Owed | null }
  | { readonly is: 'checking'; readonly approved: Proposal | null; readonly unchecked: boolean }
  | { readonly is: 'review'; readonly proposal: Proposal; readonly unchecked: boolean }
  /** `then` is where it goes on if the user says to try again. */
  | { readonly is: 'asking'; readonly question: string; readonly then: Stage }
  /** Its seat and fork are to go. With no list of `landed` files, its work is kept under a git ref. */
  | { readonly is: 'closing'; readonly landed: readonly string[] | null };

/** One to-do on its way through a run: its fork, its seat, and how far it has come. */
export interface Lane {
  readonly todo: string;
  readonly agent: AgentKind;
  fork: string | null;
  /** `null` asks for a new one. */
  seat: string | null;
  stage: Stage;
  /** Failed checks and conflicts since the user last had a say. */
  failures: number;
  /** How often its seat was lost with its window, and started again. */
  restarts: number;
}

/** It lives in the user's private state, as its check is a command that Vis will run. */
export interface Run extends RunTerms {
  readonly id: string;
  lanes: Lane[];
  /** How many lanes it has opened, which decides whose turn it is. */
  opened: number;
  /** To-dos that the user took out. */
  skipped: string[];
  stopping: boolean;
}

export function runFolder(state: string, id: string): string {
  return join(state, 'runs', id);
}

export function writeRun(state: string, run: Run): void {
  writeJson(join(runFolder(state, run.id), 'run.json'), run);
}

export function readRun(state: string, id: string): Run | undefined {
  return readJson<Run>(join(runFolder(state, id), 'run.json'));
}

export function readRuns(state: string): Run[] {
  const ids = ifExists(() => readdirSync(join(state, 'runs'))) ?? [];
  return ids.flatMap((id) => readRun(state, id) ?? []);
}
