import type { Trigger } from '../../resources/settings/settings';
import { steadyNow } from '../../system/clock';
import { sendNudge, type Tick } from './tick';

/** Queues the text of each trigger that has fired. It does not wake the agent. */
export async function fireTriggers(tick: Tick, started: number): Promise<void> {
  const { agent, featureHooks, memory, seat } = tick;
  const measures = {
    ...memory.counts,
    percent: agent.status().contextPercent ?? 0,
    minutes: Math.max(steadyNow() - started, 0) / 60_000,
  };
  for (const triggered of featureHooks.triggered(seat)) {
    const { every, unit } = cadenceOf(triggered.trigger);
    const key = `${triggered.name} ${every} ${unit}`;
    const crossed = Math.floor(measures[unit] / every);
    const before = memory.fired[key] ?? 0;
    // The value can also go down, so that a context that fills up again fires again.
    memory.fired[key] = crossed;
    const text = crossed > before ? triggered.say() : null;
    if (text !== null) await sendNudge(tick, text, { subject: triggered.name, rides: true });
  }
}

function cadenceOf(trigger: Trigger): Extract<Trigger, { every: number }> {
  return 'on' in trigger ? { every: 1, unit: trigger.on } : trigger;
}
