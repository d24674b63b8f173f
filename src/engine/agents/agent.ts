import type { CostEstimate, ModelUsage } from '../spending/usage';
import type { Subscription } from '../system/signal';
import type { ShellVariables } from './launch/shell-environment';

export type SeatState =
  'starting' | 'idle' | 'working' | 'waiting' | 'interrupted' | 'failed' | 'stopped';

/** What a seat has used so far. */
export interface SeatUsage extends CostEstimate, Pick<ModelUsage, 'undercounted'> {
  readonly tokens: number;
  /** The usage by model, and the time of the last reply, if the agent reports them. */
  readonly models?: Readonly<Record<string, ModelUsage>>;
  readonly at?: number;
}

/**
 * - `passing`: the agent itself crashed or hung, which a few retries may get past.
 * - `unavailable`: its provider is overloaded, throttling or unreachable, for an unknown time.
 * - `limit`: a usage limit. It ends at `limitEnds`, or else only when the user pays or raises it.
 * - `lasting`: only the user can fix it.
 */
export type FailureKind = 'passing' | 'unavailable' | 'limit' | 'lasting';

export interface AgentStatus {
  readonly state: SeatState;
  /** What it is waiting for, or why it failed or stopped. This is shown to the user. */
  readonly why: string | null;
  /** While `waiting`: what the dialog asks, if it is one that Vis knows. */
  readonly dialog?: string;
  /** While `waiting`: it waits for a permission request, which the user is shown as such. */
  readonly asksPermission?: boolean;
  /** Set while `failed`. */
  readonly failure: FailureKind | null;
  /** When a usage limit ends, in epoch milliseconds, if the vendor says. */
  readonly limitEnds?: number | null;
  /** A lasting problem that the user can fix, such as hooks not running. */
  readonly warning: string | null;
  /** Why it cannot be woken although it is idle, such as a draft in the input box. */
  readonly obstacle?: string | null;
  readonly pid: number | null;
  /** The tail of what it printed, as plain text. */
  readonly lastPrinted: string;
  readonly contextPercent: number | null;
  /** The agent's own id for its conversation, by which it can be resumed. */
  readonly conversation: string | null;
  /** The conversation's file, if it has one. `chatMarkdown` reads that of a seat with a chat. */
  readonly transcript?: string | null;
  readonly usage?: SeatUsage | null;
  /** It can only receive messages between turns. */
  readonly hearsBetweenTurns?: boolean;
}

export function isFree({ state, warning, obstacle }: AgentStatus): boolean {
  return state === 'idle' && !warning && !obstacle;
}

export type WakeResult = { readonly woken: true } | { readonly woken: false; readonly why: string };

/** Every wake line starts with this, which is how a hook tells it from the user's own prompt. */
export const WAKE_PREFIX = '[vis] ';

/** Vis types nothing else. None of these characters is special in an agent's input box. */
export function isWakeLine(line: string): boolean {
  return (
    line.startsWith(WAKE_PREFIX) && /^[a-z\d ,;-]{1,200}$/.test(line.slice(WAKE_PREFIX.length))
  );
}

/** A running agent, as its driver sees it. Content never passes through here: see `SeatFolder`. */
export interface Agent {
  /** Reflects every report that its hook has written so far. */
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
  /** Disconnects from the agent. If it has a supervisor, it keeps running. */
  detach(): void;
}

/** What is needed to start an agent in a seat. */
export interface SeatLaunch {
  readonly seat: string;
  /** The seat's private folder, which exists and already holds the briefing and the gate. */
  readonly folder: string;
  /** The root of the record. */
  readonly root: string;
  readonly env: string;
  /** Where it works: the root, or a fork of it. */
  readonly cwd: string;
  /** The command prefixes that it may run without asking, such as `vis todo`. */
  readonly allowed: readonly string[];
  /** The conversation to resume. */
  readonly resume: string | null;
  /** What every process in its fork gets, such as `PORT`. These hold no keys. */
  readonly forkVariables?: ShellVariables;
  readonly sandboxed?: boolean;
}

/** Vis's own permission mode: every command runs without asking, inside a sandbox. */
export const SANDBOXED = 'sandboxed';

/** An agent that the user can start, by name. It holds no key, so a run can keep it. */
export interface AgentSpec {
  readonly name: string;
  /** A vendor's name in the registry, `acp` or `built-in`. */
  readonly kind: string;
  readonly command: string;
  readonly args: readonly string[];
  /** The mode to start in. Only the kind `acp` can have one other than `sandboxed`. */
  readonly mode?: string;
  /** A well-known agent that the user has not configured. It is only offered if it is installed. */
  readonly optional?: boolean;
}

/** The user's settings for a launch. They may hold keys, so they are never saved. */
export interface AgentSetup {
  readonly agent: AgentSpec;
  /** The user's environment. Asking for it may start their shell. */
  variables(): Promise<ShellVariables>;
  /** How long an agent that is not working outlives its engine. */
  readonly unattendedMs: number;
}

/** Starts agents of one kind, and reconnects to them. */
export interface AgentProvider {
  /** If the agent cannot start, throws a `Refusal` that says what to do. */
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
