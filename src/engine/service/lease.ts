import { rmSync } from 'node:fs';
import type { Socket } from 'node:net';
import { join } from 'node:path';
import { readJsonOrSkip, writeJson } from '../system/files';
import { type Installation, isInstalled, isNewer, type Release } from '../system/installation';
import { holderOf, lastBeatOf, tryLock } from '../system/lock';
import { listen, receive, type SocketServer } from '../system/sockets';
import { timeSpan } from '../system/text';
import { answerCall, CALL_LIMITS, type Callee, type ServiceCall, stuckMessage } from './calls';
import type { Service } from './service';

const STUCK_AFTER_MS = 60_000;

/** The one process that drives a workspace's seats and runs. Releases up to 0.1.0 name no installation. */
export interface Holder extends Callee {
  readonly installation?: Installation;
  /** The code that it runs, which an update may since have replaced on disk. */
  readonly release?: Release;
}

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

/**
 * Whether an engine of this `host` and `release` should ask the holder for the lease. A window has
 * seats that only it can drive, so it goes before a detached engine unless it has been uninstalled.
 */
export function outranks(
  host: Holder['host'],
  release: Release | undefined,
  holder: Holder,
): boolean {
  if (holder.installation && !isInstalled(holder.installation)) return true;
  return host === holder.host ? isNewer(release, holder.release) : host === 'editor';
}

/** Says so if the holder lives but has stopped running, as under SIGSTOP. It asks the holder nothing. */
export function stuckEngine(state: string): string | null {
  const holder = leaseHolder(state);
  const silentMs = holder ? Date.now() - (lastBeatOf(lockOf(state)) ?? Date.now()) : 0;
  if (!holder || silentMs < STUCK_AFTER_MS) return null;
  return stuckMessage(holder, `has shown no sign of life for over ${timeSpan(STUCK_AFTER_MS)}.`);
}

/** The process that has the lease, even if it is still starting or is already shutting down. */
export function leasePid(state: string): number | undefined {
  return holderOf(lockOf(state));
}

/** The right to drive a workspace. It is held by a live process, and freed by its death. */
export class Lease {
  /** The calls that are being answered. */
  calls = 0;
  private server: SocketServer | undefined;

  private constructor(
    private readonly state: string,
    private readonly unlock: () => void,
  ) {}

  static take(state: string): Lease | undefined {
    const unlock = tryLock(lockOf(state));
    return unlock && new Lease(state, unlock);
  }

  /** Answers other processes, on a socket that only this user can reach. */
  async serve(
    holder: Omit<Holder, 'pid' | 'address'>,
    service: Service,
    limits = CALL_LIMITS,
  ): Promise<void> {
    const before = readJsonOrSkip<Holder>(holderFile(this.state));
    const answer = (socket: Socket): void =>
      receive<ServiceCall>(socket, (call) => {
        if (!this.server) return void socket.end();
        this.calls++;
        void answerCall(socket, service, call, limits).finally(() => this.calls--);
      });
    const server = listen(answer, before?.address);
    await server.ready;
    const { address } = (this.server = server);
    writeJson(holderFile(this.state), { ...holder, pid: process.pid, address } satisfies Holder);
  }

  /** Takes no more calls. */
  close(): void {
    this.server?.close();
    this.server = undefined;
  }

  release(): void {
    this.close();
    rmSync(holderFile(this.state), { force: true });
    this.unlock();
  }
}

function lockOf(state: string): string {
  return join(leaseFolder(state), 'lock');
}

function holderFile(state: string): string {
  return join(leaseFolder(state), 'holder.json');
}
