import type { Agent, AgentStatus } from '../../agents/agent';
import type { FeatureHooks, SeatView } from '../../agents/feature-hooks';
import type { Value } from '../../record/resource';
import { SYSTEM } from '../../resources/writer';
import type { Log } from '../../system/log';
import type { ReceiverState } from '../queue/dispatcher';
import type { Batch } from '../queue/queue';
import type { EngineTiming } from '../timing';
import type { DriverState } from './state';

/** What the steps of a driver's tick share. */
export interface Tick {
  readonly agent: Agent;
  readonly seat: SeatView;
  readonly cwd: string;
  readonly featureHooks: FeatureHooks;
  /** Writes the seat's batch files, and returns the batches that are waiting for its hook. */
  readonly offer: (receiver: ReceiverState) => Batch[];
  readonly memory: DriverState;
  /** The agent has reported since the tick began, so its status may be ahead of `memory`. */
  readonly isBehind: () => boolean;
  readonly timing: EngineTiming;
  readonly log: Log;
  /** Schedules another tick no later than this `steadyNow` time. */
  readonly tickAt: (at: number) => void;
}

/** Returns the agent's status, with an interruption or failure cleared if the user has acted since. */
export function statusOf({ agent, memory }: Pick<Tick, 'agent' | 'memory'>): AgentStatus {
  const status = agent.status();
  const halted = status.state === 'interrupted' || status.state === 'failed';
  const released = halted && status.state === memory.state && memory.released;
  return released ? { ...status, state: 'idle', why: null, failure: null } : status;
}

/** A nudge is created in the record, and is delivered like any other message. */
export async function sendNudge(
  { seat, tickAt }: Tick,
  text: string,
  note: Record<string, Value>,
): Promise<void> {
  const order = { type: 'nudge', action: 'create', text, set: { to: seat.id }, note };
  await seat.controller.as(SYSTEM).run(order);
  tickAt(0);
}
