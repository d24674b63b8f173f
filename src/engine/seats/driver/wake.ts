import { isFree } from '../../agents/agent';
import { steadyNow } from '../../system/clock';
import type { Batch } from '../queue/queue';
import type { DriverDecision } from './halt';
import { RETRY } from './nudge';
import { statusOf, type Tick } from './tick';
import { wakeLine } from './wake-line';

const HELD = {
  starting: 'the agent is starting',
  waiting: 'a dialog is open',
  interrupted: 'you interrupted the agent; it will be delivered after your next action',
  failed: 'the last turn failed; it will be delivered after your next action',
  stopped: 'the agent has stopped',
};

/** Puts the seat's batches where its hook will find them, and wakes an idle agent for them. */
export async function wakeForBatches(tick: Tick): Promise<DriverDecision | null> {
  const { woke } = tick.memory;
  // Between its wake line and its hook an agent looks busy, but must keep its batch.
  const woken = steadyNow() < woke.at + tick.timing.rewakeGap;
  const ready = tick.offer({
    free: isFree(statusOf(tick)),
    wokenFor: woken ? woke.batch : null,
    inTurn: () => ['working', 'waiting'].includes(statusOf(tick).state),
  });
  const newest = ready.findLast(({ events }) => events.some(({ wakes }) => wakes));
  if (!newest) return null;
  const { state, hearsBetweenTurns } = statusOf(tick);
  const moment = hearsBetweenTurns ? 'when the turn ends' : 'after the next tool call';
  if (state === 'working') return { text: `will deliver ${moment}` };
  const retrying = state === 'failed' && ready.some(isRetry);
  return state === 'idle' || retrying ? wake(tick, newest, ready) : held(HELD[state]);
}

async function wake(tick: Tick, { id }: Batch, ready: readonly Batch[]): Promise<DriverDecision> {
  const { agent, memory, timing, tickAt, log, seat } = tick;
  const count = memory.woke.batch === id ? memory.woke.count : 0;
  const due = memory.woke.at + (count > 0 ? timing.rewakeGap : timing.wakeGap);
  if (steadyNow() < due) {
    tickAt(due);
    return { text: 'will wake the agent in a moment' };
  }
  if (count >= timing.wakesPerBatch) {
    return held(
      `${count} wake lines did not deliver it; it will be delivered with your next prompt`,
    );
  }
  const waking = ready.flatMap(({ events }) => events.filter(({ wakes }) => wakes));
  const line = wakeLine(waking.map(({ event }) => event));
  const result = await agent.wake(line);
  if (!result.woken) return held(result.why);
  memory.woke = { at: steadyNow(), batch: id, count: count + 1 };
  tickAt(steadyNow() + timing.wakeGap);
  log.info(`${seat.id}: ${line}`);
  return { text: `woke the agent: ${line}` };
}

function isRetry({ events, seen }: Batch): boolean {
  return !seen && events.some(({ event }) => event.data.subject === RETRY);
}

function held(why: string): DriverDecision {
  return { text: `held: ${why}`, held: why };
}
