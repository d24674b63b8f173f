import type { ChatAction, ChatUpdate } from '../../agents/chat/chat-view';
import { Refusal } from '../../system/errors';
import { type BuiltInAgent, locationOf } from './built-in-agent';

/** Handles an action in the agent's chat. Resolves to updates for the sender only. */
export async function handleChatAction(
  agent: BuiltInAgent,
  action: ChatAction,
): Promise<ChatUpdate[]> {
  const { runtime, session } = agent;
  const location = locationOf(agent.launch);
  switch (action.do) {
    case 'complete':
      return [{ type: 'completions', completions: await runtime.completions(session, location) }];
    case 'typing':
      runtime.prewarm(session, location);
      break;

    case 'send-now':
      if (agent.queued.length > 0) for (const prompt of agent.interrupt()) agent.send(prompt);
      break;

    case 'answer':
      requireIdle(agent);
      if (runtime.store.turns.openQuestion(session)?.turn !== action.turn)
        throw new Refusal('That question has been answered.');
      agent.send({ text: action.text });
      break;
    case 'undo':
      requireIdle(agent);
      agent.send({ text: `/undo ${action.turn}` });
      break;
    default:
  }
  return agent.act(action);
}

/** These actions must not be queued, or they would apply to something the user has not seen. */
function requireIdle(agent: BuiltInAgent): void {
  if (['working', 'waiting'].includes(agent.status().state))
    throw new Refusal('The agent is busy. Stop it, or wait for it to finish.');
}
