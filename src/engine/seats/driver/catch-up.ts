import { reportsAfter } from '../../agents/hook/reports';
import type { HookReport } from '../../agents/hook/seat-folder';
import type { RecordEvent } from '../../record/resource';
import { steadyNow } from '../../system/clock';
import { isRetraction } from '../queue/routing';
import type { DriverState } from './state';
import type { Tick } from './tick';

const MAX_OUTSIDE_WRITES = 100;

/** Catches up with what the agent and the user have done since the last tick. */
export async function catchUp(tick: Tick, reportsPath: string): Promise<void> {
  const { memory, seat, featureHooks, log } = tick;
  const { state } = tick.agent.status();
  const { reports, offset } = reportsAfter(reportsPath, memory.reportsRead);
  const events = newEvents(tick);
  // Timestamps are the only way to interleave the events with the reports.
  const applyEventsUpTo = (time: number): void => {
    while (events[0] && Date.parse(events[0].at) <= time)
      applyEvent(tick, events.shift() as RecordEvent);
  };
  for (const report of reports) {
    if (report.what === 'hook-failed') log.error(`The hook of ${seat.id} failed: ${report.error}`);
    applyEventsUpTo(report.at);
    applyReport(memory, report);
    await featureHooks.observe(seat, report);
  }
  applyEventsUpTo(Infinity);
  memory.reportsRead = offset;
  if (state !== memory.state) Object.assign(memory, { state, stateSince: steadyNow() });
}

export function userActed(memory: DriverState): void {
  const reset = { fruitless: 0, unattended: 0, retries: 0, paused: null };
  Object.assign(memory, reset, { released: true, lastActiveAt: steadyNow() });
  memory.woke.count = 0;
}

export function withOutsideWrites(known: string[], report: HookReport): string[] {
  if (report.what !== 'wrote-outside') return known;
  return [...new Set([...known, ...report.files])].slice(0, MAX_OUTSIDE_WRITES);
}

function newEvents({ memory, seat }: Tick): RecordEvent[] {
  const { record, name } = seat.controller.environment;
  const last = record.log.lastId();
  if (last === memory.eventsRead) return [];
  const events = record.log.since(last < memory.eventsRead ? 0 : memory.eventsRead);
  memory.eventsRead = last;
  return events.filter(({ env, id }) => env === name && id <= last);
}

function applyEvent({ memory, seat, featureHooks }: Tick, event: RecordEvent): void {
  if (event.seat === seat.id && featureHooks.isProgress(event)) memory.fruitless = 0;
  if (event.actor !== 'user' || isRetraction(seat.controller.environment, event)) return;
  // For a run's seat, only actions about that seat or its to-do count.
  if (seat.todo === null || event.to === seat.id || event.ref === seat.todo) userActed(memory);
}

function applyReport(memory: DriverState, report: HookReport): void {
  const { counts } = memory;
  const atTurnBoundary = { turnAt: steadyNow(), released: false, retrying: false, ranOut: false };
  memory.lastActiveAt = steadyNow();
  memory.outsideWrites = withOutsideWrites(memory.outsideWrites, report);
  switch (report.what) {
    case 'started':
      return void counts.start++;
    case 'tool-ended':
      return void counts.uses++;
    case 'prompted':
      if (report.by !== 'agent') memory.conversing = report.by === 'user';
      if (report.by === 'user') userActed(memory);
      return void Object.assign(memory, atTurnBoundary);
    case 'turn-ended':
      counts.idle++;
      return void Object.assign(memory, atTurnBoundary, { retries: 0 });
    case 'turn-failed':
    case 'turn-interrupted':
      return void Object.assign(memory, atTurnBoundary);
    default:
  }
}
