import type { Agent, AgentStatus } from '../../agents/agent';
import type { SeatNotice } from '../../agents/feature-hooks';
import { reportsAfter } from '../../agents/hook/reports';
import { seatFolder } from '../../agents/hook/seat-folder';
import type { Controller } from '../../resources/controller';
import { steadyNow } from '../../system/clock';
import { fileStamp } from '../../system/files';
import { Scheduler } from '../../system/scheduler';
import type { Subscription } from '../../system/signal';
import { isRecordAway } from '../../workflow/away';
import type { Dispatcher } from '../queue/dispatcher';
import { recordUsage } from '../record-usage';
import { type Seat, writeSeat } from '../seat-file';
import { seatView, writeHookFiles } from '../seat-view';
import { catchUp, userActed, withOutsideWrites } from './catch-up';
import { type DriverDecision, type Halt, haltOf } from './halt';
import { nudge, retry } from './nudge';
import { DriverState } from './state';
import { statusOf, type Tick } from './tick';
import { fireTriggers } from './triggers';
import { wakeForBatches } from './wake';

const AWAY: DriverDecision = { text: 'waits for the record, which git has taken away' };

export interface DriverHost extends Pick<Tick, 'featureHooks' | 'timing' | 'log'> {
  readonly controller: Controller;
  readonly dispatcher: Dispatcher;
  readonly notify: (notice: SeatNotice) => void;
  /** The seat's file has changed. */
  changed(before: Seat): void;
  /** Its agent is gone, and its last reports have been read. */
  ended(): void;
}

/** Drives one agent: delivers its events, nudges it when it is idle, and saves its status. */
export class Driver {
  private readonly scheduler: Scheduler;
  private readonly reportsPath: string;
  private readonly context: Tick;
  private readonly subscription: Subscription;
  private heldSince: number | undefined;
  private transcript = '';
  private written = '';

  constructor(
    public seat: Seat,
    readonly agent: Agent,
    private readonly host: DriverHost,
  ) {
    const { controller, dispatcher, featureHooks, timing, log } = host;
    this.scheduler = new Scheduler(() => this.tick(), log);
    const memory = new DriverState(seat.launch.folder, controller.environment.record.log.lastId());
    this.reportsPath = seatFolder(seat.launch.folder).reports;
    this.context = {
      agent,
      seat: seatView(seat, controller, () => memory.conversing, host.notify),
      cwd: seat.launch.cwd,
      offer: (receiver) => dispatcher.offer(seat, receiver),
      tickAt: (at) => this.scheduler.soon(Math.max(at - steadyNow(), 0)),
      featureHooks,
      memory,
      isBehind: () => reportsAfter(this.reportsPath, memory.reportsRead).reports.length > 0,
      timing,
      log,
    };
    this.subscription = agent.onChange(() => this.scheduleTick());
    this.scheduleTick();
  }

  /** The current status. `seat` is only as recent as the last tick. */
  status(): AgentStatus {
    return statusOf(this.context);
  }

  /** Includes unread reports, so that a caller that sees the turn's end also sees these. */
  outsideWrites(): string[] {
    const { memory } = this.context;
    const { reports } = reportsAfter(this.reportsPath, memory.reportsRead);
    return reports.reduce(withOutsideWrites, memory.outsideWrites);
  }

  scheduleTick(): void {
    this.scheduler.soon();
  }

  /** Call this for a user action that creates no event for this seat, such as a retry. */
  userActed(): void {
    userActed(this.context.memory);
    this.seat = { ...this.seat, halt: null };
    this.scheduleTick();
  }

  async dispose(): Promise<void> {
    this.subscription.dispose();
    await this.scheduler.stop();
    this.agent.detach();
  }

  private async tick(): Promise<void> {
    const tick = this.context;
    this.scheduler.soon(tick.timing.slowTick);
    const stopped = this.agent.status().state === 'stopped';
    await catchUp(tick, this.reportsPath);
    await this.write(stopped ? null : await this.decide());
    if (stopped) this.host.ended();
  }

  private async decide(): Promise<DriverDecision | null> {
    const { context: tick, seat } = this;
    if (isRecordAway(tick.seat.controller.environment)) return (await wakeForBatches(tick)) ?? AWAY;
    writeHookFiles(seat.launch, tick.featureHooks, tick.seat);
    await fireTriggers(tick, seat.started);
    const [delivery, retried] = [await wakeForBatches(tick), await retry(tick)];
    return retried ? { ...delivery, ...retried } : (delivery ?? (await nudge(tick)));
  }

  private async write(decision: DriverDecision | null): Promise<void> {
    const { memory, featureHooks, seat: view } = this.context;
    const status = this.status();
    const idle = status.state === 'idle' && decision === null;
    const ranOut = idle && memory.state === 'idle' && memory.counts.idle > 0 && !memory.ranOut;
    memory.ranOut ||= ranOut;
    const before = this.seat;
    const seat: Seat = {
      ...before,
      ...status,
      decision: decision?.text ?? (idle ? 'idle' : 'nothing to deliver'),
      held: decision?.held ?? null,
      halt: this.halt(status, decision),
      outsideWrites: this.outsideWrites(),
    };
    memory.save();
    if (JSON.stringify(seat) !== this.written) {
      if (seat.usage?.tokens !== before.usage?.tokens)
        recordUsage(view.controller.environment, seat);
      this.written = JSON.stringify(seat);
      writeSeat((this.seat = seat));
      this.host.changed(before);
    }
    if (ranOut) await featureHooks.observe(view, { what: 'ran-out' });
  }

  private halt(status: AgentStatus, decision: DriverDecision | null): Halt | null {
    const { memory, timing, tickAt, isBehind } = this.context;
    // The next tick decides whether this failure is retried.
    if (status.state === 'failed' && isBehind()) return this.seat.halt;
    const facts = { status, decision, paused: memory.paused };
    if (this.seat.todo === null) return haltOf({ ...facts, unwatched: null });
    const now = steadyNow();
    const transcript = status.transcript ? fileStamp(status.transcript) : '';
    if (transcript !== this.transcript) [this.transcript, memory.lastActiveAt] = [transcript, now];
    this.heldSince = decision?.held === undefined ? undefined : (this.heldSince ?? now);
    const unreachableAt = (this.heldSince ?? Infinity) + timing.unreachable;
    if (now < unreachableAt && unreachableAt < Infinity) tickAt(unreachableAt);
    const silent = now >= Math.max(memory.lastActiveAt, memory.stateSince) + timing.silence;
    const silentMinutes = silent ? Math.ceil(timing.silence / 60_000) : null;
    return haltOf({ ...facts, unwatched: { unreachable: now >= unreachableAt, silentMinutes } });
  }
}
