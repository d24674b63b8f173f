import type { Parcel } from './post';
import { statusOf, type Decision, type Tick } from './tick';
import { wakeLine } from './wake-line';

const HELD = {
  starting: 'the agent is starting',
  waiting: 'a dialog is open',
  interrupted: 'you interrupted the agent; your next action will carry it',
  failed: 'the last turn failed; your next action will carry it',
  stopped: 'the agent has stopped',
};

/** Puts the seat's mail where its hook will find it, and wakes an idle agent for it. */
export async function deliver(tick: Tick): Promise<Decision | null> {
  const ready = await tick.mailbox.fill(() => statusOf(tick));
  const newest = ready.findLast(({ letters }) => letters.some(({ wakes }) => wakes));
  if (!newest) return null;
  const { state } = statusOf(tick);
  if (state === 'working') return { text: 'will deliver after the next tool call' };
  const retrying = state === 'failed' && ready.some(isRetry);
  return state === 'idle' || retrying ? wake(tick, newest, ready) : held(HELD[state]);
}

async function wake(tick: Tick, { id }: Parcel, ready: readonly Parcel[]): Promise<Decision> {
  const { agent, memory, pace, again, log, seat } = tick;
  const count = memory.woke.batch === id ? memory.woke.count : 0;
  const due = memory.woke.at + (count > 0 ? pace.rewakeGap : pace.wakeGap);
  if (Date.now() < due) {
    again(due);
    return { text: 'will wake the agent in a moment' };
  }
  if (count >= pace.wakesPerBatch) {
    return held(`${count} wake lines did not deliver it; any prompt that you send will carry it`);
  }
  const waking = ready.flatMap(({ letters }) => letters.filter(({ wakes }) => wakes));
  const line = wakeLine(waking.map(({ event }) => event));
  const result = await agent.wake(line);
  if (!result.woken) return held(result.why);
  memory.woke = { at: Date.now(), batch: id, count: count + 1 };
  again(Date.now() + pace.wakeGap);
  log.info(`${seat.id}: ${line}`);
  return { text: `woke the agent: ${line}` };
}

function isRetry({ letters, seen }: Parcel): boolean {
  return !seen && letters.some(({ event }) => event.data.subject === 'retry');
}

function held(why: string): Decision {
  return { text: `held: ${why}`, held: why };
}
