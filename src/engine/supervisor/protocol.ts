import type { Socket } from 'node:net';
import { createInterface } from 'node:readline';
import type { WakeResult } from '../agents/agent';
import type { Sight, TerminalKind } from '../agents/terminal/sight';
import { parseJsonLines } from '../system/files';

export interface Size {
  readonly columns: number;
  readonly rows: number;
}

/** What a supervisor is to run. It comes by standard input, as the environment may hold keys. */
export interface Charge {
  readonly kind: TerminalKind;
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

export type Ask =
  /** Asks for the screen as it stands, and for all output from then on. */
  | { readonly ask: 'watch' }
  | { readonly ask: 'input'; readonly data: string }
  | ({ readonly ask: 'resize' } & Size)
  | { readonly ask: 'wake'; readonly line: string }
  | { readonly ask: 'stop' };

export type News =
  | { readonly news: 'sight'; readonly sight: Sight }
  | { readonly news: 'output'; readonly data: string }
  /** One for each `wake`, in their order. */
  | { readonly news: 'woke'; readonly result: WakeResult };

/** Every user may read from a Windows pipe, but only its owner may write, so a window speaks first. */
export function knock(socket: Socket): Socket {
  socket.write('\n');
  return socket;
}

export function onKnock(socket: Socket, admit: () => void): void {
  socket.on('error', () => socket.destroy());
  socket.once('readable', () => (socket.read(1) === null ? socket.destroy() : admit()));
}

export function send(socket: Socket, message: Ask | News): void {
  if (socket.writable) socket.write(`${JSON.stringify(message)}\n`);
}

/** A broken connection ends in `close`, which is where both sides handle it. */
export function receive<T extends Ask | News>(socket: Socket, take: (message: T) => void): void {
  createInterface({ input: socket })
    .on('line', (line) => parseJsonLines<T>(line).forEach(take))
    .on('error', () => socket.destroy());
  socket.on('error', () => socket.destroy());
}
