import type { Socket } from 'node:net';
import { messageOf } from '../../system/errors';
import { receive, send } from '../../system/sockets';
import type { ChatAction, ChatSource, ChatUpdate } from './chat-view';
import { type SocketServer, listenInFolder } from './sockets';

/** A viewer that has fallen this far behind is dropped, and starts afresh when it comes back. */
const MAX_BACKLOG_BYTES = 256e6;

/** Lets any process of the user's show a seat's chat, and act in it: see `ChatLink`. */
export function serveChat(folder: string, source: ChatSource): SocketServer {
  const tell = (client: Socket, updates: ChatUpdate[]): void => {
    if (client.writableLength > MAX_BACKLOG_BYTES) client.destroy();
    else if (updates.length > 0) send(client, { updates });
  };
  return listenInFolder(folder, 'chat', (client) => {
    const subscription = source.updates.on((updates) => tell(client, updates));
    client.on('close', () => subscription.dispose());
    receive<ChatAction>(client, (action) => {
      void source
        .act(action)
        .catch((error: unknown) => rejectAction(action, messageOf(error)))
        .then((updates) => tell(client, updates));
    });
  });
}

/** Says why an action was not done, and gives back the words that came with it. */
export function rejectAction(action: ChatAction, text: string): ChatUpdate[] {
  const problem = { type: 'problem', text } as const;
  if (action.do === 'send') return [{ type: 'returned', prompt: action }, problem];
  const reason = action.do === 'approve' && action.reason;
  return reason ? [{ type: 'returned', prompt: { text: reason } }, problem] : [problem];
}

/** The answer of a chat that has no agent. */
export function replyWithoutAgent(action: ChatAction): ChatUpdate[] {
  const isIdle = ['typing', 'interrupt', 'send-now'].includes(action.do);
  return isIdle ? [] : rejectAction(action, 'The agent has stopped.');
}
