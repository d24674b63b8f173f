import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { lstatSync, mkdirSync, rmSync } from 'node:fs';
import { connect, createServer, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { Refusal } from './errors';
import { parseJsonLines, readText, writeText } from './files';

/** A socket's whole path must fit in about 100 bytes, so it cannot lie in the workspace. */
const MAX_FOLDER_BYTES = 64;

/** A peer with this much unread has hung, so it is disconnected. It can connect again. */
const MAX_UNREAD_BYTES = 256e6;

export interface SocketServer {
  readonly address: string;
  readonly clients: ReadonlySet<Socket>;
  readonly ready: Promise<unknown>;
  /** Accepts no more clients. Those that are connected stay. */
  close(): void;
}

/** Listens on a new address. `previous` is that of a server that died, and is removed. */
export function listen(serve: (client: Socket) => void, previous?: string): SocketServer {
  if (previous && process.platform !== 'win32') rmSync(previous, { force: true });
  const address = newAddress();
  const clients = new Set<Socket>();
  const server = createServer((client) =>
    onHandshake(client, () => {
      clients.add(client.on('close', () => clients.delete(client)));
      serve(client);
    }),
  );
  const ready = once(server.listen(address).unref(), 'listening');
  return { address, clients, ready, close: () => void server.close() };
}

/** Listens, and writes the address to `file` for `connectVia`. */
export function listenVia(file: string, serve: (client: Socket) => void): SocketServer {
  const server = listen(serve, readText(file));
  writeText(file, server.address);
  return server;
}

/** Connects to the address in `file`. Resolves to `null` if nothing listens there. */
export function connectVia(file: string): Promise<Socket | null> {
  const address = readText(file);
  return new Promise((resolve) => {
    if (address === undefined) return resolve(null);
    const socket: Socket = sendHandshake(connect(address))
      .on('connect', () => resolve(socket))
      .on('error', () => resolve(null));
  });
}

/** A new address that only this user can connect to. */
export function newAddress(platform = process.platform): string {
  const name = randomBytes(8).toString('hex');
  if (platform === 'win32') return `\\\\.\\pipe\\vis-${name}`;
  const base = Buffer.byteLength(tmpdir()) <= MAX_FOLDER_BYTES ? tmpdir() : '/tmp';
  const user = process.getuid?.();
  const folder = join(base, `vis-${user}`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const stats = lstatSync(folder);
  if (!stats.isDirectory() || stats.uid !== user || (stats.mode & 0o077) !== 0) {
    throw new Refusal(
      `${folder} must be a folder that only you can open. Remove it, and try again.`,
    );
  }
  return join(folder, `${name}.sock`);
}

/** Any user may read a Windows pipe, but only its owner may write. So a client must write first. */
export function sendHandshake(socket: Socket): Socket {
  socket.write('\n');
  return socket;
}

export function onHandshake(socket: Socket, admit: () => void): void {
  socket.on('error', () => socket.destroy());
  socket.once('readable', () => (socket.read(1) === null ? socket.destroy() : admit()));
}

export function send(socket: Socket, message: object): void {
  if (socket.writableLength > MAX_UNREAD_BYTES) socket.destroy();
  if (socket.writable) socket.write(`${JSON.stringify(message)}\n`);
}

/** A broken connection ends in `close`, which is where both sides handle it. */
export function receive<T extends object>(socket: Socket, take: (message: T) => void): void {
  createInterface({ input: socket })
    .on('line', (line) => parseJsonLines<T>(line).forEach(take))
    .on('error', () => socket.destroy());
  socket.on('error', () => socket.destroy());
}
