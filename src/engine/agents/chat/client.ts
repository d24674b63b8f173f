import type { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { connectVia, receive, send } from '../../system/sockets';
import type { ChatAction, ChatUpdate } from './chat-view';
import { chatAddressFile, rejectAction } from './server';

const RETRY_MS = 100;

/**
 * A viewer's connection to a seat's chat. It reconnects when another engine takes over the agent, and
 * then receives the whole chat again.
 */
export class ChatClient {
  /** Resolves once the seat has ended, or `close` was called. */
  readonly closed: Promise<void>;
  private socket: Socket | null = null;
  private isClosed = false;
  /** Actions that the user took while there was no connection. */
  private readonly waiting: ChatAction[] = [];

  constructor(
    private readonly folder: string,
    private readonly isLive: () => boolean,
    private readonly onUpdates: (updates: ChatUpdate[]) => void,
  ) {
    this.closed = this.stayConnected();
  }

  act(action: ChatAction): void {
    if (this.socket?.writable) send(this.socket, action);
    else this.waiting.push(action);
  }

  close(): void {
    this.isClosed = true;
    this.socket?.end();
  }

  private async stayConnected(): Promise<void> {
    for (; !this.isClosed && this.isLive(); await sleep(RETRY_MS)) {
      const socket = (this.socket = await connectVia(chatAddressFile(this.folder)));
      if (!socket) continue;
      receive<{ updates: ChatUpdate[] }>(socket, ({ updates }) => this.onUpdates(updates));
      for (const action of [{ do: 'ready' }, ...this.waiting.splice(0)]) send(socket, action);
      if (this.isClosed) socket.end();
      await new Promise((resolve) => socket.on('close', resolve));
    }
    const unsent = this.waiting.filter((action) => action.do === 'send');
    this.onUpdates(unsent.flatMap((action) => rejectAction(action, 'The agent has stopped.')));
  }
}
