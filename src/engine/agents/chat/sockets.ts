import { rmSync } from 'node:fs';
import { connect, createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { readText, writeText } from '../../system/files';
import { sendHandshake, newAddress, onHandshake } from '../../system/sockets';

/** The sockets of a seat: for those who show its chat, and for its driver. */
type Name = 'chat' | 'driver';

export interface SocketServer {
  readonly clients: ReadonlySet<Socket>;
  close(): void;
}

/** Listens on a socket that only this user can reach, and names it in the seat's folder. */
export function listenInFolder(
  folder: string,
  name: Name,
  serve: (client: Socket) => void,
): SocketServer {
  const before = readText(addressFile(folder, name));
  if (before && process.platform !== 'win32') rmSync(before, { force: true });
  const address = newAddress();
  const clients = new Set<Socket>();
  const server = createServer((client) =>
    onHandshake(client, () => {
      clients.add(client.on('close', () => clients.delete(client)));
      serve(client);
    }),
  );
  server.listen(address).unref();
  writeText(addressFile(folder, name), address);
  return {
    clients,
    close() {
      server.close();
      for (const client of clients) client.end();
    },
  };
}

/** `null` where nobody listens. */
export function connectInFolder(folder: string, name: Name): Promise<Socket | null> {
  const address = readText(addressFile(folder, name));
  return new Promise((resolve) => {
    if (address === undefined) return resolve(null);
    const socket: Socket = sendHandshake(connect(address))
      .on('connect', () => resolve(socket))
      .on('error', () => resolve(null));
  });
}

function addressFile(folder: string, name: Name): string {
  return join(folder, `${name}-address`);
}
