import { join } from 'node:path';
import type { SupervisorRequest } from '../../supervisor-connection';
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

  /** How long an agent that is not working outlives its last window. */
  readonly unattendedMs: number;
}

export type TerminalRequest =
  | SupervisorRequest
  /** Requests the current screen, and all later output. */
  | { readonly ask: 'watch' }
  | { readonly ask: 'input'; readonly data: string }
  | ({ readonly ask: 'resize' } & TerminalSize);

export type TerminalEvent =
  | { readonly news: 'sight'; readonly sight: TerminalStatus }
  | { readonly news: 'output'; readonly data: string };

export function terminalAddressFile(folder: string): string {
  return join(folder, 'address');
}
