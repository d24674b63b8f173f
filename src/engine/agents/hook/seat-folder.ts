import { join } from 'node:path';

/** What happened in an agent, in words that belong to no vendor. */
export type AgentEvent =
  | { readonly what: 'started'; readonly source: 'startup' | 'resume' | 'clear' | 'compact' }
  /** `vis` for a wake line; `agent` for a prompt that the program gave itself. */
  | { readonly what: 'prompted'; readonly by: 'user' | 'vis' | 'agent' }
  | { readonly what: 'tool-started'; readonly tool: string }
  | { readonly what: 'tool-ended'; readonly tool: string }
  /** The gate let a write through. With `opens`, no work was open, and Vis is to open it. */
  | { readonly what: 'wrote'; readonly files: readonly string[]; readonly opens: boolean }
  /** It wrote these absolute paths outside its fork, and could not be stopped. */
  | { readonly what: 'wrote-outside'; readonly files: readonly string[] }
  /** The gate refused five writes in a row, and lets the rest of this turn through. */
  | { readonly what: 'gate-yielded' }
  /** The agent wrote a plan in its own plan mode. */
  | { readonly what: 'planned'; readonly plan: string }
  /** With `background`, it has left something running, such as a subagent. `words` are its last. */
  | { readonly what: 'turn-ended'; readonly background?: boolean; readonly words?: string }
  /** The user's messages that came with a wake line, by ref. */
  | { readonly what: 'woken-for'; readonly messages: readonly string[] }
  | { readonly what: 'turn-interrupted' }
  | { readonly what: 'turn-failed'; readonly error: string }
  | { readonly what: 'compacting' }
  | { readonly what: 'ended' }
  | { readonly what: 'hook-failed'; readonly error: string };

/** One line of a seat's reports. `at` is in epoch milliseconds. */
export type HookReport = AgentEvent & {
  readonly at: number;
  readonly conversation?: string;
  readonly transcript?: string;
  /** How many tokens its context can hold. */
  readonly window?: number;
};

/** What the gate needs to decide without reading the record. */
export interface GateConfig {
  /** `lenient` lets the user's own turns write with no work open. */
  readonly mode: 'off' | 'lenient' | 'strict';
  /** Writes inside this folder are gated. */
  readonly workspace: string;
  /** A file that exists exactly while this seat has open work. */
  readonly openWork: string;
  /** What to tell an agent that is refused. */
  readonly refusal: string;
  /** For a seat in a fork. */
  readonly bounds?: ForkBounds;
}

/** The real paths of a seat's fork, and of the user's checkout that it was made from. */
export interface ForkBounds {
  readonly fork: string;
  readonly checkout: string;
}

/** What the hook needs to know of a seat's sandbox. */
export interface HookSandboxConfig {
  readonly writable: readonly string[];
  /** No setting lets a command out of the sandbox, unless the tool call itself asks for that. */
  readonly confinesEveryCommand: boolean;
}

/** The files through which a seat's driver and its hook talk, each working with the other gone. */
export interface SeatFolder {
  /** JSON lines of `HookReport`, appended by the hook. */
  readonly reports: string;
  /** Text for the start of each conversation, kept current by the driver. */
  readonly briefing: string;
  /** `GateConfig` as JSON, kept current by the driver. */
  readonly gate: string;
  /** What the hook knows of the turn under way. */
  readonly turn: string;
  /** See `Batches`. */
  readonly batches: string;
  /** Exists while the user is at the agent's terminal. Its supervisor keeps it. */
  readonly attended: string;
  /** The temporary files of a sandboxed agent, which are removed when it ends. */
  readonly scratch: string;
  /** `HookSandboxConfig` as JSON, for an agent whose hook has a part in its sandbox. */
  readonly sandbox: string;
}

export function seatFolder(folder: string): SeatFolder {
  return {
    reports: join(folder, 'reports.jsonl'),
    briefing: join(folder, 'briefing.md'),
    gate: join(folder, 'gate.json'),
    turn: join(folder, 'turn.json'),

    batches: join(folder, 'outbox'),
    attended: join(folder, 'attended'),
    scratch: join(folder, 'scratch'),
    sandbox: join(folder, 'sandbox.json'),
  };
}
