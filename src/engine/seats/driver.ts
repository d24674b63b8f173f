import type { Agent, AgentStatus } from '../agents/agent';
import { reportsAfter } from '../agents/reports';
import { seatFolder } from '../agents/seat-folder';
import type { Duties, Notice } from '../agents/seat-view';
import type { Controller } from '../resources/controller';
import { steadyNow } from '../system/clock';
import { fileStamp } from '../system/files';
import type { Log } from '../system/log';
import { Scheduler } from '../system/scheduler';
import type { Subscription } from '../system/signal';
import { isAway } from '../workflow/away';
import { charge } from './charge';
import { deliver } from './deliver';
import type { Delivery } from './delivery';
import { follow, userActed, withOutsideWrites } from './follow';
import { type Halt, haltOf } from './halt';
import { writeHookFiles } from './hook-files';
import { MemoryFile } from './memory';
import { nudge, retry } from './nudge';
import type { Pace } from './pace';
import { writeSeat, type Seat } from './seat-file';
import { seatView } from './seat-view';
import { statusOf, type Decision, type Tick } from './tick';
import { fireTriggers } from './triggers';

const AWAY: Decision = { text: 'waits for the record, which git has taken away' };

export interface DriverHost {
  readonly controller: Controller;
  readonly delivery: Delivery;
  readonly duties: Duties;
  readonly pace: Pace;
  readonly log: Log;
  tell(notice: Notice): void;
  /** The seat's file has changed. */
  changed(before: Seat): void;
  /** Its agent is gone, and its last reports have been read. */
  ended(): void;
}

/** Drives one agent: delivers its events, nudges it when idle, and writes down how it stands. */
export class Driver {
  private readonly scheduler: Scheduler;
  private readonly memoryFile: MemoryFile;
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
    const { controller, delivery, duties, pace, log } = host;
    this.scheduler = new Scheduler(() => this.tick(), log);
    this.memoryFile = new MemoryFile(
      seat.launch.folder,
      controller.environment.record.log.lastId(),
    );
    const { memory } = this.memoryFile;
    this.reportsPath = seatFolder(seat.launch.folder).reports;
    this.context = {
      agent,
      seat: seatView(
        seat,
        controller,
        () => memory.conversing,
        (notice) => host.tell(notice),
      ),
      cwd: seat.launch.cwd,
      offer: (receiving) => delivery.offer(seat, receiving),
      again: (at) => this.scheduler.soon(Math.max(at - steadyNow(), 0)),
      duties,
      memory,
      isBehind: () => reportsAfter(this.reportsPath, memory.reportsRead).reports.length > 0,
      pace,
      log,
    };
    this.subscription = agent.onChange(() => this.poke());
    this.poke();
  }

  /** As it is in this instant, where `seat` is as of the last tick. */
  status(): AgentStatus {
    return statusOf(this.context);
  }

  /** Up to date with every report, so that whoever sees the turn's end also sees these. */
  outsideWrites(): string[] {
    const { memory } = this.context;
    const { reports } = reportsAfter(this.reportsPath, memory.reportsRead);
    return reports.reduce(withOutsideWrites, memory.outsideWrites);
  }

  poke(): void {
    this.scheduler.soon();
  }

  /** For an action of the user's that makes no event of this seat's, such as a retry. */
  userActed(): void {
    userActed(this.context.memory);
    this.seat = { ...this.seat, halt: null };
    this.poke();
  }

  async dispose(): Promise<void> {
    this.subscription.dispose();
    await this.scheduler.stop();
    this.agent.detach();
  }

  private async tick(): Promise<void> {
    const tick = this.context;
    this.scheduler.soon(tick.pace.slowTick);
    const stopped = this.agent.status().state === 'stopped';
    await follow(tick, this.reportsPath);
    await this.write(stopped ? null : await this.decide());
    if (stopped) this.host.ended();
  }

  private async decide(): Promise<Decision | null> {
    const { context: tick, seat } = this;
    if (isAway(tick.seat.controller.environment)) return (await deliver(tick)) ?? AWAY;
    writeHookFiles(seat.launch, tick.duties, tick.seat);
    await fireTriggers(tick, seat.started);
    const [delivery, again] = [await deliver(tick), await retry(tick)];
    return again ? { ...delivery, ...again } : (delivery ?? (await nudge(tick)));
  }

  private async write(decision: Decision | null): Promise<void> {
    const { memory, duties, seat: view } = this.context;
    const status = this.status();
    const idle = status.state === 'idle' && decision === null;
    const ranOut = idle && memory.state === 'idle' && memory.counts.idle > 0 && !memory.ranOut;
    memory.ranOut ||= ranOut;
    const before = this.seat;
    const seat: Seat = {
      ...before,
      ...status,
      decision: decision?.text ?? (idle ? 'nothing owed' : 'nothing to deliver'),
      held: decision?.held ?? null,
      halt: this.halt(status, decision),
      outsideWrites: this.outsideWrites(),
    };
    this.memoryFile.save();
    if (JSON.stringify(seat) !== this.written) {
      if (seat.usage?.tokens !== before.usage?.tokens) charge(view.controller.environment, seat);
      this.written = JSON.stringify(seat);
      writeSeat((this.seat = seat));
      this.host.changed(before);
    }
    if (ranOut) await duties.observe(view, { what: 'ran-out' });
  }

  private halt(status: AgentStatus, decision: Decision | null): Halt | null {
    const { memory, pace, again, isBehind } = this.context;
    // Whether this failure is retried is for the next tick to decide.
    if (status.state === 'failed' && isBehind()) return this.seat.halt;
    const facts = { status, decision, paused: memory.paused };
    if (this.seat.todo === null) return haltOf({ ...facts, unwatched: null });
    const now = steadyNow();
    const transcript = status.transcript ? fileStamp(status.transcript) : '';
    if (transcript !== this.transcript) [this.transcript, memory.stirredAt] = [transcript, now];
    this.heldSince = decision?.held === undefined ? undefined : (this.heldSince ?? now);
    const unreachableAt = (this.heldSince ?? Infinity) + pace.unreachable;
    if (now < unreachableAt && unreachableAt < Infinity) again(unreachableAt);
    const silent = now >= Math.max(memory.stirredAt, memory.stateSince) + pace.silence;
    const silentMinutes = silent ? Math.ceil(pace.silence / 60_000) : null;
    return haltOf({ ...facts, unwatched: { unreachable: now >= unreachableAt, silentMinutes } });
  }
}
