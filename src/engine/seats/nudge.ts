import { say, statusOf, type Decision, type Tick } from './tick';
import { workTreeStamp } from './work-tree';

/** Tells an idle agent what it still owes, for as long as that gets it somewhere. */
export async function nudge(tick: Tick): Promise<Decision | null> {
  const { seat, duties, memory, pace, again } = tick;
  if (statusOf(tick).state !== 'idle') return null;
  const owed = duties.owed(seat);
  if (!owed) return null;
  if (memory.paused !== null) return { text: `paused: ${memory.paused}` };

  const gap = pace.nudgeGaps[memory.fruitless] ?? pace.nudgeGaps[0] ?? 0;
  const due = Math.max(memory.stateSince, memory.turnAt, memory.woke.at) + gap;
  if (Date.now() < due) {
    again(due);
    return { text: `will nudge: ${owed.line}` };
  }

  const tree = await workTreeStamp(tick.cwd);
  if (tree !== memory.tree) Object.assign(memory, { tree, fruitless: 0 });
  if (memory.fruitless >= pace.nudgeGaps.length) {
    memory.paused = `${memory.fruitless} nudges brought no progress, and ${owed.line}`;
  } else if (memory.unattended >= pace.nudgeLimit) {
    memory.paused = `it has had ${memory.unattended} nudges since you last acted`;
  }
  if (memory.paused !== null) return { text: `paused: ${memory.paused}` };

  memory.fruitless++;
  memory.unattended++;
  await say(tick, owed.text, { subject: 'owed', line: owed.line });
  return { text: `nudged: ${owed.line}` };
}

/** Under auto, tries again after an error that may pass. Never after a usage limit. */
export async function retry(tick: Tick): Promise<Decision | null> {
  const { seat, memory, pace, again } = tick;
  if (statusOf(tick).failure !== 'passing' || !(seat.auto || seat.todo !== null)) return null;
  // The last retry has begun no turn yet, as when a draft holds it.
  if (memory.retriedAt > memory.turnAt) return null;
  const gap = pace.retryGaps[memory.retries];
  if (gap === undefined) return { text: `gave up after ${memory.retries} retries` };
  const due = memory.turnAt + gap;
  if (Date.now() < due) {
    again(due);
    return { text: 'will retry after the error' };
  }
  memory.retries++;
  memory.retriedAt = Date.now();
  const text = 'Your last turn ended in an API error. Go on from where you were.';
  await say(tick, text, { subject: 'retry', line: 'go on after the error' });
  return { text: 'retried after the error' };
}
