import type { Socket } from 'node:net';
import { join } from 'node:path';
import { Signal } from '../system/signal';
import { receive, send } from '../system/sockets';
import type { WakeResult } from './agent';

// A supervisor outlives an upgrade of Vis, so its messages may only ever be added to.

export type SupervisorRequest =
  /** With `background`, the turn has ended, and the screen is busy with what it left running. */
  | { readonly ask: 'wake'; readonly line: string; readonly background?: boolean }
  | { readonly ask: 'stop' };

/** The reply to a `wake`. Replies come in the order of the requests. */
export interface WakeReply {
  readonly news: 'woke';
  readonly result: WakeResult;
}

const STOPPED: WakeResult = { woken: false, why: 'the agent has stopped' };

export function supervisorLog(seatFolder: string): string {
  return join(seatFolder, 'supervisor.log');
}

/** A connection to the detached process that holds an agent, in a terminal or over ACP. */
export abstract class SupervisorConnection<Event extends { readonly news: string }> {
  readonly changes = new Signal();
  /** Resolves once either side has ended the connection. */
  readonly closed: Promise<void>;
  isClosed = false;
  protected isDetached = false;
  protected isStopping = false;
  private readonly pendingWakes: ((result: WakeResult) => void)[] = [];

  constructor(protected readonly socket: Socket) {
    receive<Event | WakeReply>(socket, (event) => {
      if ('result' in event) this.pendingWakes.shift()?.(event.result);
      else this.onEvent(event);
    });
    this.closed = new Promise((resolve) =>
      socket.on('close', () => {
        this.isClosed = true;
        for (const answer of this.pendingWakes.splice(0)) answer(STOPPED);
        this.changes.emit();
        resolve();
      }),
    );
  }

  wake(line: string, background?: boolean): Promise<WakeResult> {
    if (!this.socket.writable) return Promise.resolve(STOPPED);
    send(this.socket, { ask: 'wake', line, background } satisfies SupervisorRequest);
    return new Promise((resolve) => this.pendingWakes.push(resolve));
  }

  stop(): Promise<void> {
    this.isStopping = true;
    send(this.socket, { ask: 'stop' } satisfies SupervisorRequest);
    return this.closed;
  }

  detach(): void {
    this.isDetached ||= !this.isClosed;
    this.socket.end();
  }

  protected abstract onEvent(event: Event): void;
}
