import type { WakeResult } from '../../agent';
import type { TerminalStatus } from '../screen-reader';

export interface TerminalSize {
  readonly columns: number;
  readonly rows: number;
}

/** What a supervisor is to run. It comes by standard input, as the environment may hold keys. */
export interface TerminalLaunchConfig {
  /** Its vendor in the registry. */
  readonly kind: string;
  readonly file: string;
  /** On Windows, a whole command line where `cmd.exe` needs its own quoting. */
  readonly args: readonly string[] | string;
  readonly cwd: string;
  readonly env: Readonly<Record<string, string>>;
  readonly address: string;
  /** How long an agent that is not working outlives its last window. */
  readonly unattendedMs: number;
}

// A supervisor outlives an upgrade of the extension, so these messages may only ever be added to.

export type SupervisorRequest =
  /** Asks for the screen as it stands, and for all output from then on. */
  | { readonly ask: 'watch' }
  | { readonly ask: 'input'; readonly data: string }
  | ({ readonly ask: 'resize' } & TerminalSize)
  /** With `background`, the turn has ended, and the screen is busy with what it left running. */
  | { readonly ask: 'wake'; readonly line: string; readonly background?: boolean }
  | { readonly ask: 'stop' };

export type SupervisorEvent =
  | { readonly news: 'sight'; readonly sight: TerminalStatus }
  | { readonly news: 'output'; readonly data: string }
  /** One for each `wake`, in their order. */
  | { readonly news: 'woke'; readonly result: WakeResult };
