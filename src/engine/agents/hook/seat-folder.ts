import { join } from 'node:path';

/** The message of an error that ended a turn, and the vendor's code for it. */
export interface TurnError {
  readonly error: string;
  readonly code?: string;
}

/** What happened in an agent, independent of its vendor. */
export type AgentEvent =
  | { readonly what: 'started'; readonly source: 'startup' | 'resume' | 'clear' | 'compact' }
  /** `vis` for a wake line; `agent` for a prompt that the program gave itself. */
  | { readonly what: 'prompted'; readonly by: 'user' | 'vis' | 'agent' }
  | { readonly what: 'tool-started'; readonly tool: string }
  | { readonly what: 'tool-ended'; readonly tool: string }
  /** The gate allowed a write. With `opens`, no work was open, so Vis should open some. */
  | { readonly what: 'wrote'; readonly files: readonly string[]; readonly opens: boolean }
  /** It wrote these absolute paths outside its fork, and could not be stopped. */
  | { readonly what: 'wrote-outside'; readonly files: readonly string[] }
  /** The gate refused five writes in a row, and lets the rest of this turn through. */
  | { readonly what: 'gate-yielded' }
  /** The agent wrote a plan in its own plan mode. */
  | { readonly what: 'planned'; readonly plan: string }
  /** With `background`, something such as a subagent still runs. `words` is its last message. */
  | { readonly what: 'turn-ended'; readonly background?: boolean; readonly words?: string }
  /** The user's messages that came with a wake line, by ref. */
  | { readonly what: 'woken-for'; readonly messages: readonly string[] }
  | { readonly what: 'turn-interrupted' }
  | ({ readonly what: 'turn-failed' } & TurnError)
  | { readonly what: 'hook-failed'; readonly error: string };

/** One line of a seat's reports. `at` is in epoch milliseconds. */
export type HookReport = AgentEvent & {
  readonly at: number;
  readonly conversation?: string;
  readonly transcript?: string;
  /** The size of its context window, in tokens. */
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
  /** The message for an agent whose write is refused. */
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
  /** No setting exempts a command from the sandbox. A tool call can still ask to leave it. */
  readonly confinesEveryCommand?: boolean;
}

/** The files that a seat's driver and hook share. Each side works while the other is not running. */
const NAMES = {
  /** JSON lines of `HookReport`, appended by the hook. */
  reports: 'reports.jsonl',
  /** Text for the start of each conversation, kept current by the driver. */
  briefing: 'briefing.md',
  /** `GateConfig` as JSON, kept current by the driver. */
  gate: 'gate.json',
  /** The hook's state for the current turn. */
  turn: 'turn.json',
  /** See `BatchFiles`. */
  batches: 'outbox',
  /** Exists while the user is at the agent's terminal. Its supervisor keeps it. */
  attended: 'attended',
  /** The temporary files of a sandboxed agent, which are removed when it ends. */
  scratch: 'scratch',
  /** `HookSandboxConfig` as JSON, in the mode `sandboxed`. */
  sandbox: 'sandbox.json',
};

export type SeatFolder = Readonly<typeof NAMES>;

export function seatFolder(folder: string): SeatFolder {
  const paths = Object.entries(NAMES).map(([key, name]) => [key, join(folder, name)]);
  return Object.fromEntries(paths) as SeatFolder;
}
