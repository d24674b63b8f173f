import { join } from 'node:path';
import { messageOf } from '../../system/errors';
import { listenVia, receive, send, type SocketServer } from '../../system/sockets';
import type { ChatAction, ChatSource, ChatUpdate } from './chat-view';

/** Lets the user's other processes show a seat's chat and act in it, through `ChatClient`. */
export function serveChat(folder: string, source: ChatSource): SocketServer {
  const server = listenVia(chatAddressFile(folder), (client) => {
    const post = (updates: ChatUpdate[]): void => {
      if (updates.length > 0) send(client, { updates });
    };
    const subscription = source.updates.on(post);
    client.on('close', () => subscription.dispose());
    receive<ChatAction>(client, (action) => {
      void source
        .act(action)
        .catch((error: unknown) => rejectAction(action, messageOf(error)))
        .then(post);
    });
  });
  const close = (): void => {
    server.close();
    for (const client of server.clients) client.end();
  };
  return { ...server, close };
}

export function chatAddressFile(folder: string): string {
  return join(folder, 'chat-address');
}

/** Reports why an action failed, and returns its text to the input box. */
export function rejectAction(action: ChatAction, text: string): ChatUpdate[] {
  const problem = { type: 'problem', text } as const;
  if (action.do === 'send') return [{ type: 'returned', prompt: action }, problem];
  const reason = action.do === 'approve' && action.reason;
  return reason ? [{ type: 'returned', prompt: { text: reason } }, problem] : [problem];
}

export function replyWithoutAgent(action: ChatAction): ChatUpdate[] {
  const isIdle = ['typing', 'interrupt', 'send-now'].includes(action.do);
  return isIdle ? [] : rejectAction(action, 'The agent has stopped.');
}
