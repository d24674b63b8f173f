import type { Agent } from '../agents/agent';
import { seatFolder } from '../agents/seat-folder';
import type { Duties, Notice } from '../agents/seat-view';
import type { Controller } from '../resources/controller';
import type { Log } from '../system/log';
import { Scheduler } from '../system/scheduler';
import type { Subscription } from '../system/signal';
import { deliver } from './deliver';
import { follow, userActed } from './follow';
import { Mailbox } from './mailbox';
import { MemoryFile } from './memory';
import { noticeOf } from './notices';
import { nudge, retry } from './nudge';
import type { Pace } from './pace';
import type { Post } from './post';
import { readSeatIn, writeSeat, type Seat } from './seat-file';
import { seatView } from './seat-view';
import { writeStandingFiles } from './hook-files';
import { statusOf, type Decision, type Tick } from './tick';
import { fireTriggers } from './triggers';

export interface DriverHost {
  readonly controller: Controller;
  readonly post: Post;
  readonly duties: Duties;
  readonly pace: Pace;
  readonly log: Log;
  tell(notice: Notice): void;
  /** The seat's file has changed. */
  changed(): void;
  /** Its agent is gone, and its last reports have been read. */
  ended(): void;
}

/** Drives one agent: delivers its mail, nudges it when idle, and writes down how it stands. */
export class Driver {
  private readonly scheduler: Scheduler;
  private readonly memoryFile: MemoryFile;
  private readonly context: Tick;
  private readonly subscription: Subscription;

  constructor(
    public seat: Seat,
    readonly agent: Agent,
    private readonly host: DriverHost,
  ) {
    const { controller, post, duties, pace, log } = host;
    this.scheduler = new Scheduler(() => this.tick(), log);
    this.memoryFile = new MemoryFile(seat.launch.folder, post.environment.record.log.lastId());
    const { memory } = this.memoryFile;
    this.context = {
      agent,
      seat: seatView(
        seat,
        controller,
        () => memory.conversing,
        (notice) => host.tell(notice),
      ),
      cwd: seat.launch.cwd,
      mailbox: new Mailbox(post, seat),
      again: (at) => this.scheduler.soon(Math.max(at - Date.now(), 0)),
      duties,
      memory,
      pace,
      log,
    };
    this.subscription = agent.onChange(() => this.poke());
    this.poke();
  }

  poke(): void {
    this.scheduler.soon();
  }

  /** For an action of the user's that makes no event, such as switching auto on. */
  userActed(at: number): void {
    userActed(this.context.memory, at);
    this.poke();
  }

  async dispose(): Promise<void> {
    this.subscription.dispose();
    await this.scheduler.stop();
    this.agent.detach();
  }

  private async tick(): Promise<void> {
    const { context: tick, seat } = this;
    this.scheduler.soon(tick.pace.slowTick);
    const stopped = this.agent.status().state === 'stopped';
    await follow(tick, seatFolder(seat.launch.folder).reports);
    if (stopped) {
      await this.write(null);
      return this.host.ended();
    }
    writeStandingFiles(seat.launch.folder, tick.duties, tick.seat);
    await fireTriggers(tick, seat.started);
    const [delivery, again] = [await deliver(tick), await retry(tick)];
    await this.write(again ? { ...delivery, ...again } : (delivery ?? (await nudge(tick))));
  }

  private async write(decision: Decision | null): Promise<void> {
    const { memory, duties, seat: view } = this.context;
    const status = statusOf(this.context);
    const notice = noticeOf(status, memory, decision === null);
    const told = notice ? `${notice.kind} ${notice.kind === 'finished' ? memory.turnAt : ''}` : '';
    const news = notice && told !== memory.told;
    if (notice || status.state === 'working') memory.told = told;
    this.memoryFile.save();

    const text =
      decision?.text ?? (status.state === 'idle' ? 'nothing owed' : 'nothing to deliver');
    const seat = { ...this.seat, ...status, decision: text, held: decision?.held ?? null };
    if (JSON.stringify(seat) !== JSON.stringify(readSeatIn(seat.launch.folder))) {
      writeSeat((this.seat = seat));
      this.host.changed();
    }
    if (news) await duties.observe(view, { what: 'needs-user', notice });
  }
}
