import type { ModelUsage } from '../spending/usage';
import type { Subscription } from '../system/signal';
import type { Variables } from './launch/shell-environment';

export type SeatState =
  'starting' | 'idle' | 'working' | 'waiting' | 'interrupted' | 'failed' | 'stopped';

/** What a seat has used so far. `cost` is in US dollars, and `null` where it is not known. */
export interface SeatUsage {
  readonly tokens: number;
  readonly cost: number | null;
  /** The same by model, and the time of its last reply, where the agent tells. */
  readonly models?: Readonly<Record<string, ModelUsage>>;
  readonly at?: number;
}

export interface AgentStatus {
  readonly state: SeatState;
  /** What it waits for, or why it failed or stopped, in words for the user. */
  readonly why: string | null;
  /** While `waiting`: what the dialog asks, if it is one that Vis knows. */
  readonly dialog?: string;
  /** While `failed`: a `passing` error may be retried, and nothing is sent after a `limit`. */
  readonly failure: 'passing' | 'limit' | 'lasting' | null;
  /** When a usage limit ends, in epoch milliseconds, if the vendor says. */
  readonly limitEnds?: number | null;
  /** A fault that outlasts the state and that the user can mend, such as hooks not running. */
  readonly warning: string | null;
  /** What would keep it from being woken now, though it is idle: a draft, say. */
  readonly obstacle?: string | null;
  readonly pid: number | null;
  /** The tail of what it printed, as plain text. */
  readonly lastPrinted: string;
  readonly contextPercent: number | null;
  /** The agent's own id for its conversation, by which it can be resumed. */
  readonly conversation: string | null;
  /**
   * The file in which it keeps that conversation, if it keeps one. For a seat with a chat,
   * `chatMarkdown` in `chat/markdown.ts` reads it.
   */
  readonly transcript?: string | null;
  readonly usage?: SeatUsage | null;
  /** Nothing reaches it while a turn is under way. */
  readonly hearsBetweenTurns?: boolean;
}

export function isFree({ state, warning, obstacle }: AgentStatus): boolean {
  return state === 'idle' && !warning && !obstacle;
}

export type WakeResult = { readonly woken: true } | { readonly woken: false; readonly why: string };

/** Every wake line starts with this, which is how a hook tells it from the user's own prompt. */
export const WAKE_PREFIX = '[vis] ';

/** Nothing else is ever typed: none of these characters means anything to an agent's input box. */
export function isWakeLine(line: string): boolean {
  return (
    line.startsWith(WAKE_PREFIX) && /^[a-z\d ,;-]{1,200}$/.test(line.slice(WAKE_PREFIX.length))
  );
}

/** A running agent, as its driver sees it. Content never passes through here: see `SeatFolder`. */
export interface Agent {
  /** Up to date with every report that its hook has written so far. */
  status(): AgentStatus;
  /**
   * Starts a turn with `line`, but only if that is safe at this instant: no turn under way, no
   * dialog, no draft, nobody typing. Otherwise it sends nothing and says why.
   */
  wake(line: string): Promise<WakeResult>;
  /** Fires when the status changes, a hook reports, or a refused `wake` might now succeed. */
  onChange(listener: () => void): Subscription;
  /** Ends the agent, and resolves once it is gone. */
  stop(): Promise<void>;
  /** Lets go of the agent. One that has a supervisor runs on. */
  detach(): void;
}

/** What an agent needs to take a seat. */
export interface SeatLaunch {
  readonly seat: string;
  /** The seat's private folder, which exists and already holds the briefing and the gate. */
  readonly folder: string;
  /** The root of the record. */
  readonly root: string;
  readonly env: string;
  /** Where it works: the root, or a fork of it. */
  readonly cwd: string;
  /** The beginnings of the commands that it may run unasked, such as `vis todo`. */
  readonly allowed: readonly string[];
  /** A conversation to go on with. */
  readonly resume: string | null;
  /** What every process in its fork gets, such as `PORT`. These hold no keys. */
  readonly forkVariables?: Variables;
  /** It runs in the mode `sandboxed`. */
  readonly sandboxed?: boolean;
}

/** Vis's own mode: any command runs unasked, inside a sandbox. */
export const SANDBOXED = 'sandboxed';

/** An agent that the user can start, by name. It holds no key, so a run can keep it. */
export interface AgentSpec {
  readonly name: string;
  /** What it is, in the registry: a vendor's name, `acp` or `built-in`. */
  readonly kind: string;
  readonly command: string;
  readonly args: readonly string[];
  /** For the kind `acp`, the mode that it is put in as it starts. For any other, only `sandboxed`. */
  readonly mode?: string;
  /** Vis knows of it and the user has not named it, so it is offered only where it is installed. */
  readonly optional?: boolean;
}

/** How the user wants an agent run. It may hold keys, so it is never written down. */
export interface AgentSetup {
  readonly agent: AgentSpec;
  /** The user's environment. Asking for it may start their shell. */
  variables(): Promise<Variables>;
  /** How long an agent that is not working outlives its engine. */
  readonly unattendedMs: number;
}

/** How the engine comes by agents of one kind. */
export interface AgentProvider {
  /** Throws a `Refusal` that says what to do where the agent cannot start. */
  start(launch: SeatLaunch, setup: AgentSetup): Promise<Agent>;
  /** The agent that an earlier engine started, or `null` if it is gone. */
  attach(launch: SeatLaunch): Promise<Agent | null>;
}

/** A provider whose code is loaded when an agent of its kind is first needed. */
export function lazyProvider(load: () => AgentProvider): AgentProvider {
  return {
    start: (launch, setup) => load().start(launch, setup),
    attach: (launch) => load().attach(launch),
  };
}
