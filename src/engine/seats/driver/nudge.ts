import { steadyNow } from '../../system/clock';
import { RunClaims } from '../../workflow/run-claims';
import type { DriverDecision } from './halt';
import { sendNudge, statusOf, type Tick } from './tick';
import { workTreeStamp } from './work-tree';

export const RETRY = 'retry';

/** Reminds an idle agent of its remaining work, as long as that leads to progress. */
export async function nudge(tick: Tick): Promise<DriverDecision | null> {
  const { seat, featureHooks, memory, timing, tickAt } = tick;
  if (statusOf(tick).state !== 'idle') return null;
  const pending = mayPrompt(tick) && featureHooks.pendingPrompt(seat);
  if (!pending) return null;
  if (memory.paused !== null) return { text: `paused: ${memory.paused}` };

  const gap = timing.nudgeGaps[memory.fruitless] ?? timing.nudgeGaps[0] ?? 0;
  const due = Math.max(memory.stateSince, memory.turnAt, memory.woke.at) + gap;
  if (steadyNow() < due || tick.isBehind()) {
    tickAt(due);
    return { text: `will nudge: ${pending.line}` };
  }

  const tree = await workTreeStamp(tick.cwd);
  if (tree !== memory.tree) Object.assign(memory, { tree, fruitless: 0 });
  if (memory.fruitless >= timing.nudgeGaps.length) {
    memory.paused = `${memory.fruitless} nudges brought no progress, and ${pending.line}`;
  } else if (memory.unattended >= timing.nudgeLimit) {
    memory.paused = `it has had ${memory.unattended} nudges since you last acted`;
  }
  if (memory.paused !== null) return { text: `paused: ${memory.paused}` };

  memory.fruitless++;
  memory.unattended++;
  await sendNudge(tick, pending.text, {
    ...pending.note,
    subject: 'owed',
    line: pending.line,
    automatic: true,
  });
  return { text: `nudged: ${pending.line}` };
}

/** Under auto or in a run, retries after a temporary error or once a usage limit has ended. */
export async function retry(tick: Tick): Promise<DriverDecision | null> {
  const { seat, memory, timing, tickAt } = tick;
  const { failure, limitEnds = null } = statusOf(tick);
  const isOutage = failure === 'unavailable' || (failure === 'limit' && limitEnds !== null);
  if (!(isOutage || failure === 'passing') || !(seat.auto || seat.todo !== null)) return null;
  if (memory.retrying) return { text: 'retried after the error', retries: true, retried: true };
  if (!mayPrompt(tick)) return null;
  const gap = [...timing.retryGaps, ...(isOutage ? timing.outageGaps : [])][memory.retries];
  if (gap === undefined) return { text: `gave up after ${memory.retries} retries` };
  // The vendor gives a time of day, so this is the one use of the wall clock.
  const due = Math.max(memory.turnAt + gap, steadyNow() + (limitEnds ?? 0) - Date.now());
  if (steadyNow() < due || tick.isBehind()) {
    tickAt(due);
    return {
      text:
        failure === 'limit' ? 'will continue when the limit ends' : 'will retry after the error',
      retries: true,
    };
  }
  Object.assign(memory, { retries: memory.retries + 1, retrying: true });
  const text = 'Your last turn ended in an error. Go on from where you were.';
  await sendNudge(tick, text, { subject: RETRY, line: 'go on after the error', automatic: true });
  return { text: 'retried after the error', retries: true };
}

/** A run's seat gets a turn only while the run waits for it, and within the run's limits and budget. */
function mayPrompt({ seat }: Tick): boolean {
  return seat.todo === null || new RunClaims(seat.controller.environment).mayPrompt(seat.id);
}
