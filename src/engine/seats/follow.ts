import { reportsAfter } from '../agents/reports';
import type { Report } from '../agents/seat-folder';
import type { Memory } from './memory';
import type { Tick } from './tick';

/** Catches up with what the agent and the user have done since the last tick. */
export async function follow(tick: Tick, reportsPath: string): Promise<void> {
  const { memory, seat, duties, log } = tick;
  const { state } = tick.agent.status();
  const { reports, offset } = reportsAfter(reportsPath, memory.reportsRead);
  for (const report of reports) {
    if (report.what === 'hook-failed') log.error(`The hook of ${seat.id} failed: ${report.error}`);
    remember(memory, report);
    await duties.observe(seat, report);
  }
  memory.reportsRead = offset;
  if (state !== memory.state) Object.assign(memory, { state, stateSince: Date.now() });

  const { record, name } = seat.controller.environment;
  const last = record.log.lastId();
  for (const event of record.log.since(last < memory.eventsRead ? 0 : memory.eventsRead)) {
    if (event.env !== name || event.id > last) continue;
    if (event.actor === 'user') userActed(memory, Date.parse(event.at));
    else if (event.seat === seat.id && duties.isProgress(event)) memory.fruitless = 0;
  }
  memory.eventsRead = last;
}

export function userActed(memory: Memory, at: number): void {
  const lastUserAction = Math.max(memory.lastUserAction, at);
  Object.assign(memory, { lastUserAction, fruitless: 0, unattended: 0, retries: 0, paused: null });
  memory.woke.count = 0;
}

function remember(memory: Memory, report: Report): void {
  const { counts } = memory;
  switch (report.what) {
    case 'started':
      return void counts.start++;
    case 'tool-ended':
      return void counts.uses++;
    case 'prompted':
      memory.turnAt = report.at;
      if (report.by !== 'agent') memory.conversing = report.by === 'user';
      return report.by === 'user' ? userActed(memory, report.at) : undefined;
    case 'turn-ended':
      counts.idle++;
      return void Object.assign(memory, { turnAt: report.at, retries: 0 });
    case 'turn-failed':
    case 'turn-interrupted':
      return void (memory.turnAt = report.at);
    default:
  }
}
