import { Signal } from '../../system/signal';
import type { AgentStatus } from '../agent';
import type { ChatSource, ChatUpdate, ChatControls } from '../chat/chat-view';
import { replyWithoutAgent } from '../chat/server';
import { pastTurns } from '../chat/transcript';

/** The chat of an ACP agent whose seat has ended. `last` gives that seat. */
export function pastChat(session: string, last: () => AgentStatus & { agent: string }): ChatSource {
  const snapshot = (): ChatUpdate[] => {
    const { agent: name, why, usage = null, transcript } = last();
    const controls: ChatControls = {
      ...{ session, state: 'stopped', approvals: [], queued: [], contextPercent: null },
      ...{ question: null, model: null, routing: null, guest: { name, why, usage, choices: [] } },
    };
    return [{ type: 'controls', controls }, ...(transcript ? pastTurns(transcript, false) : [])];
  };
  return {
    updates: new Signal<ChatUpdate[]>(),
    act: (action) =>
      Promise.resolve(action.do === 'ready' ? snapshot() : replyWithoutAgent(action)),
  };
}
