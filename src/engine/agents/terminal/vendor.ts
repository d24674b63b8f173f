import type { SandboxPolicy } from '../../sandbox/policy';
import type { Variables } from '../../system/programs';
import type { FailureKind, SeatLaunch } from '../agent';
import type { HookReader } from '../hook/payload';
import type { HookReport, TurnError } from '../hook/seat-folder';
import type { ScreenReader, TerminalStatus } from './screen-reader';
import type { TranscriptReader } from './transcript';

/** How long a hook may wait for the user's answer to a permission request: a week. */
export const PERMISSION_TIMEOUT_S = 604_800;

/** What Vis adds to a launch. */
export interface LaunchAdditions {
  /** The hook's command. */
  readonly hook: string;
  /** What the agent's own commands must find in their environment. */
  readonly variables: Readonly<Record<string, string>>;
  /** Set in the mode `sandboxed`. */
  readonly sandbox?: SeatSandbox;
}

export interface SeatSandbox {
  readonly policy: SandboxPolicy;
  /** A folder for temporary files, which the policy lets it write. */
  readonly scratch: string;
  /** The user's environment, which says where the agent's settings are. */
  readonly variables: Variables;
}

/** An agent's own permission modes, and the arguments that affect them. */
export interface VendorModes {
  /** The options that choose one of the `values`. */
  readonly flags: readonly string[];
  readonly values: readonly string[];
  /** The options that choose its own sandbox. */
  readonly sandbox: readonly string[];
  /** The flags without a value that choose a mode or a sandbox. */
  readonly switches: readonly string[];
  /** The arguments that let it edit its fork freely, and make it ask for anything else. */
  readonly argsThatAsk: readonly string[];
}

/** Everything that differs between the agents that run in a terminal. */
export interface Vendor {
  /** The newest version that Vis was tested with. */
  readonly tested: string;
  readonly screen: ScreenReader;
  readonly hook: HookReader;
  readonly transcript: TranscriptReader;
  /** What its documented error codes mean. Any other error is classified by its message. */
  readonly errorCodes: Readonly<Record<string, FailureKind>>;
  readonly modes: VendorModes;
  /** Says where the user has set a mode for it outside Vis, if they have. */
  modeChosenIn(args: readonly string[], variables: Variables): string | undefined;
  /** Describes what the user's settings exempt from the sandbox, and how to change that. */
  sandboxGaps(variables: Variables): string[];
  /** The missing files in a fork that its sandbox creates while a command runs. */
  readonly placeholders: readonly string[];
  /** Returns all its arguments, including the user's own `args`. */
  args(launch: SeatLaunch, additions: LaunchAdditions, args: readonly string[]): string[];
  /** The moment from which a working hook should have reported. */
  readonly hooksStartAt: keyof Pick<TerminalStatus, 'firstBox' | 'firstTurn'>;
  /** How to fix hooks that are not running. */
  readonly hooksAdvice: string;
  /** The error that ended the last turn, for a vendor that has no hook for errors. */
  unreportedError?(last: HookReport): TurnError | null;
  /** Advice for the user, if Vis recognises the output that the agent exited with. */
  exitAdvice?(lastPrinted: string): string | undefined;
  /** The dialogs that a new user meets at the start: how each looks, and what it asks. */
  readonly dialogs: readonly (readonly [RegExp, string])[];
  /** For a vendor whose screen does not show it. */
  contextPercent?(last: HookReport): number;
}
