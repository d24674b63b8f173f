import { Signal } from '../../system/signal';
import type { AgentStatus } from '../agent';
import { basicControls } from '../chat/chat-agent';
import type { ChatSource, ChatUpdate } from '../chat/chat-view';
import { replyWithoutAgent } from '../chat/server';
import { pastTurns } from '../chat/transcript';

/** The chat of an ACP agent whose seat has ended. `last` gives that seat, or its saved chat. */
export function pastChat(
  session: string,
  last: () => Partial<Pick<AgentStatus, 'why' | 'usage' | 'transcript'>> & { agent: string },
): ChatSource {
  const snapshot = (): ChatUpdate[] => {
    const { agent: name, why = null, usage = null, transcript } = last();
    const controls = { ...basicControls(session), guest: { name, why, usage, choices: [] } };
    return [{ type: 'controls', controls }, ...(transcript ? pastTurns(transcript, false) : [])];
  };
  return {
    updates: new Signal<ChatUpdate[]>(),
    act: (action) =>
      Promise.resolve(action.do === 'ready' ? snapshot() : replyWithoutAgent(action)),
  };
}
