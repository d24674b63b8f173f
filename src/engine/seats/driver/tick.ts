import type { Agent, AgentStatus } from '../../agents/agent';
import type { FeatureHooks, SeatView } from '../../agents/feature-hooks';
import type { Value } from '../../record/resource';
import { SYSTEM } from '../../resources/writer';
import type { Log } from '../../system/log';
import type { ReceiverState } from '../queue/dispatcher';
import type { Batch } from '../queue/queue';
import type { DriverState } from './state';
import type { EngineTiming } from '../timing';

/** What each step of a driver's tick has to work with. */
export interface Tick {
  readonly agent: Agent;
  readonly seat: SeatView;
  readonly cwd: string;
  readonly featureHooks: FeatureHooks;
  /** Puts out what there is for the seat, and returns what waits for its hook. */
  readonly offer: (receiver: ReceiverState) => Batch[];
  readonly memory: DriverState;
  /** The agent has reported since the tick began, so its status may be ahead of `memory`. */
  readonly isBehind: () => boolean;
  readonly timing: EngineTiming;
  readonly log: Log;
  /** Asks for another tick at the latest at this time of `steadyNow`. */
  readonly tickAt: (at: number) => void;
}

/** What a step decided, in words for the user. `held` says why a batch cannot be delivered. */
export interface DriverDecision {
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
export async function sendNudge(
  { seat, tickAt: again }: Tick,
  text: string,
  note: Record<string, Value>,
): Promise<void> {
  const order = { type: 'nudge', action: 'create', text, set: { to: seat.id }, note };
  await seat.controller.as(SYSTEM).run(order);
  again(0);
}
