import type { Agent, AgentStatus } from '../agents/agent';
import type { Duties, SeatView } from '../agents/seat-view';
import type { Value } from '../record/resource';
import { SYSTEM } from '../resources/writer';
import type { Log } from '../system/log';
import type { Receiving } from './delivery';
import type { Batch } from './queue';
import type { Memory } from './memory';
import type { Pace } from './pace';

/** What each step of a driver's tick has to work with. */
export interface Tick {
  readonly agent: Agent;
  readonly seat: SeatView;
  readonly cwd: string;
  readonly duties: Duties;
  /** Puts out what there is for the seat, and returns what waits for its hook. */
  readonly offer: (receiving: Receiving) => Batch[];
  readonly memory: Memory;
  /** The agent has reported since the tick began, so its status may be ahead of `memory`. */
  readonly isBehind: () => boolean;
  readonly pace: Pace;
  readonly log: Log;
  /** Asks for another tick at the latest at this time of `steadyNow`. */
  readonly again: (at: number) => void;
}

/** What a step decided, in words for the user. `held` says why a batch cannot be delivered. */
export interface Decision {
  readonly text: string;
  readonly held?: string;
  /** It is a retry, so the failure before it needs nobody. */
  readonly retries?: boolean;
}

/** The agent's status, in which an action of the user's has ended an interruption or a failure. */
export function statusOf({ agent, memory }: Pick<Tick, 'agent' | 'memory'>): AgentStatus {
  const status = agent.status();
  const halted = status.state === 'interrupted' || status.state === 'failed';
  const released = halted && status.state === memory.state && memory.released;
  return released ? { ...status, state: 'idle', why: null, failure: null } : status;
}

/** Vis speaks to an agent as anyone does: through the record. */
export async function say(
  { seat, again }: Tick,
  text: string,
  note: Record<string, Value>,
): Promise<void> {
  const order = { type: 'nudge', action: 'create', text, set: { to: seat.id }, note };
  await seat.controller.as(SYSTEM).run(order);
  again(0);
}
