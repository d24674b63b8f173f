import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { messageOf, Refusal } from '../system/errors';
import { readJsonOrSkip, writeJson } from '../system/files';
import { holderOf, tryLock } from '../system/lock';
import { knock, newAddress, onKnock, receive, send } from '../system/sockets';
import type { Service } from './service';

/** The one process that drives a workspace's seats and runs. */
export interface Holder {
  readonly pid: number;
  readonly host: 'editor' | 'detached';
  readonly address: string;
}

interface Call {
  readonly method: string;
  readonly args: unknown[];
}

/** `taken` comes first, so that a caller knows whether it is safe to ask again. */
type Reply = { readonly taken: true } | { readonly value: unknown } | { readonly refusal: string };

export function leaseFolder(state: string): string {
  return join(state, 'engine');
}

/** Holds how the user's `notify:` command last failed, until it works again. */
export function notifyFailureFile(state: string): string {
  return join(leaseFolder(state), 'notify-failure.txt');
}

/** `undefined` while no live process holds the lease and listens. */
export function leaseHolder(state: string): Holder | undefined {
  const holder = readJsonOrSkip<Holder>(holderFile(state));
  return holder && holderOf(lockOf(state)) === holder.pid ? holder : undefined;
}

/** The right to drive a workspace. It is held by a live process, and freed by its death. */
export class Lease {
  /** The calls that are being answered. */
  calls = 0;
  private closeServer: (() => void) | undefined;

  private constructor(
    private readonly state: string,
    private readonly unlock: () => void,
  ) {}

  static take(state: string): Lease | undefined {
    const unlock = tryLock(lockOf(state));
    return unlock && new Lease(state, unlock);
  }

  /** Answers other processes, on a socket that only this user can reach. */
  async serve(host: Holder['host'], service: Service): Promise<void> {
    const before = readJsonOrSkip<Holder>(holderFile(this.state));
    if (before && process.platform !== 'win32') rmSync(before.address, { force: true });
    const address = newAddress();
    const server = createServer((socket) =>
      onKnock(socket, () =>
        receive<Call>(socket, (call) => {
          if (!this.closeServer) return void socket.end();
          send(socket, { taken: true } satisfies Reply);
          this.calls++;
          void answer(service, call).then((reply) => {
            this.calls--;
            send(socket, reply);
            socket.end();
          });
        }),
      ),
    );
    await once(server.listen(address), 'listening');
    this.closeServer = () => server.close();
    writeJson(holderFile(this.state), { pid: process.pid, host, address } satisfies Holder);
  }

  /** Takes no more calls. */
  close(): void {
    this.closeServer?.();
    this.closeServer = undefined;
  }

  release(): void {
    this.close();
    rmSync(holderFile(this.state), { force: true });
    this.unlock();
  }
}

/** What the holder answers, or `undefined` if it did not take the call. Rejects with its refusal. */
export function callHolder(
  { address }: Holder,
  method: keyof Service,
  args: unknown[],
): Promise<{ value: unknown } | undefined> {
  return new Promise((resolve, reject) => {
    let taken = false;
    const socket = knock(connect(address)).on('close', () =>
      taken
        ? reject(new Refusal('The engine ended before it answered. See: vis status'))
        : resolve(undefined),
    );
    receive<Reply>(socket, (reply) => {
      if ('taken' in reply) taken = true;
      else if ('refusal' in reply) reject(new Refusal(reply.refusal));
      else resolve(reply);
    });
    send(socket, { method, args } satisfies Call);
  });
}

async function answer(service: Service, { method, args }: Call): Promise<Reply> {
  try {
    if (!Object.hasOwn(service, method))
      throw new Refusal('An older Vis drives this folder. Reload its window.');
    const work = service[method as keyof Service].bind(service) as (...args: unknown[]) => unknown;
    return { value: (await work(...args)) ?? null };
  } catch (error) {
    return { refusal: messageOf(error) };
  }
}

function lockOf(state: string): string {
  return join(leaseFolder(state), 'lock');
}

function holderFile(state: string): string {
  return join(leaseFolder(state), 'holder.json');
}
