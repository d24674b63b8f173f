import { join } from 'node:path';
import type { Agent, AgentKind, AgentProvider } from '../agents/agent';
import { reportsAfter } from '../agents/reports';
import { seatFolder } from '../agents/seat-folder';
import type { Duties, Notice, SeatView } from '../agents/seat-view';
import type { Controller } from '../resources/controller';
import { messageOf, Refusal } from '../system/errors';
import { tryLock, withLock } from '../system/lock';
import type { Log } from '../system/log';
import { Signal } from '../system/signal';
import { Driver } from './driver';
import { Mailbox } from './mailbox';
import { newSeat, type SeatRequest } from './new-seat';
import type { Pace } from './pace';
import type { Post } from './post';
import { driverLock, readSeat, readSeats, writeSeat, type Seat } from './seat-file';
import { seatView } from './seat-view';
import { writeStandingFiles } from './hook-files';

export interface SeatsHost {
  /** The user's private state for the workspace. */
  readonly state: string;
  readonly duties: Duties;
  readonly pace: Pace;
  readonly log: Log;
  /** Why no agent may start, if that is so. */
  readonly readOnly?: string;
  controller(env?: string): Controller;
  post(env: string): Post;
  provider(kind: AgentKind): AgentProvider | Promise<AgentProvider>;
}

/** The seats of one workspace. A lock makes this window, or another, the one driver of each. */
export class Seats {
  private readonly changes = new Signal();
  private readonly drives = new Signal<{ seat: Seat; agent: Agent }>();
  private readonly notices = new Signal<{ seat: Seat; notice: Notice }>();
  /** Fires when a seat that this window drives has changed, started or ended. */
  readonly onChange = this.changes.on;
  /** Fires when this window begins to drive a seat, new or taken over. */
  readonly onDrive = this.drives.on;
  readonly onNotice = this.notices.on;
  private readonly drivers = new Map<string, Driver>();
  private readonly releases = new Map<string, () => void>();
  private readonly ending = new Map<string, Promise<void>>();
  private disposed = false;

  constructor(private readonly host: SeatsHost) {}

  /** Those of other windows and a few that have stopped, too. */
  list(): Seat[] {
    return readSeats(this.host.state);
  }

  /** Only for a seat that this window drives. */
  agentOf(id: string): Agent | undefined {
    return this.drivers.get(id)?.agent;
  }

  /** The last seat of a kind, if it ended with no window open and has a conversation to go on with. */
  resumable(kind: AgentKind): Seat | undefined {
    const last = this.list()
      .filter(({ agent, todo }) => agent === kind && todo === null)
      .sort((a, b) => b.started - a.started)[0];
    return last?.resumable && last.conversation !== null ? last : undefined;
  }

  async start(request: SeatRequest): Promise<Seat> {
    const { state, duties, readOnly } = this.host;
    if (readOnly !== undefined) throw new Refusal(readOnly);
    const { environment } = this.host.controller(request.env);
    const seat = await withLock(join(state, 'seat-lock'), () =>
      newSeat(environment, request, [...this.releases.keys()]),
    );
    this.hold(seat);
    try {
      writeSeat(seat);
      await duties.observe(this.viewOf(seat), { what: 'seated' });
      writeStandingFiles(seat.launch.folder, duties, this.viewOf(seat));
      this.drive(seat, await (await this.host.provider(seat.agent)).start(seat.launch));
      return seat;
    } catch (error) {
      await this.vacate({ ...seat, why: messageOf(error) });
      throw error;
    }
  }

  /** Resolves once its claims and its mail have been given back. */
  async stop(id: string): Promise<void> {
    const driver = this.drivers.get(id);
    if (!driver) return this.ending.get(id);
    await driver.agent.stop();
    await this.end(driver);
  }

  /** Takes over the seats that no window drives, and clears up after those that have ended. */
  async adopt(only?: string): Promise<void> {
    if (this.host.readOnly !== undefined) return;
    for (const { id, vacated } of this.list()) {
      // Read again, as the seats before this one took time.
      const seat = vacated || (only ?? id) !== id ? undefined : readSeat(this.host.state, id);
      if (!seat || seat.vacated || this.disposed || !this.hold(seat)) continue;
      await this.takeOver(seat).catch((error: unknown) => {
        this.release(id);
        this.host.log.error(`Could not take over ${id}: ${messageOf(error)}`);
      });
    }
  }

  poke(): void {
    for (const driver of this.drivers.values()) driver.poke();
  }

  userActed(env: string, at: number): void {
    for (const driver of this.drivers.values()) {
      if (driver.seat.launch.env === env) driver.userActed(at);
    }
  }

  /** Lets go of every seat. Agents with a supervisor run on. */
  async dispose(): Promise<void> {
    this.disposed = true;
    await Promise.all([...this.drivers.values()].map((driver) => driver.dispose()));
    await Promise.all(this.ending.values());
    for (const release of this.releases.values()) release();
  }

  private hold({ id, launch }: Seat): boolean {
    const release = this.releases.has(id) ? undefined : tryLock(driverLock(launch));
    if (release) this.releases.set(id, release);
    return release !== undefined;
  }

  private release(id: string): void {
    this.releases.get(id)?.();
    this.releases.delete(id);
  }

  private async takeOver(seat: Seat): Promise<void> {
    const agent = await (await this.host.provider(seat.agent)).attach(seat.launch);
    if (agent) this.drive(seat, agent);
    else await this.vacate({ ...seat, conversation: lastConversation(seat), resumable: true });
  }

  private drive(seat: Seat, agent: Agent): void {
    if (this.disposed) return agent.detach();
    const { duties, pace, log } = this.host;
    const driver: Driver = new Driver(seat, agent, {
      controller: this.host.controller(seat.launch.env),
      post: this.host.post(seat.launch.env),
      tell: (notice) => this.notices.emit({ seat: driver.seat, notice }),
      changed: () => {
        // Which seat takes the queue depends on how the others stand.
        this.poke();
        this.changes.emit();
      },
      ended: () => void this.end(driver),
      duties,
      pace,
      log,
    });
    this.drivers.set(seat.id, driver);
    log.info(`Driving ${seat.id}.`);
    this.drives.emit({ seat, agent });
    this.changes.emit();
  }

  private async end(driver: Driver): Promise<void> {
    const { id } = driver.seat;
    if (this.drivers.delete(id)) {
      const ending = driver
        .dispose()
        .then(() => this.vacate(driver.seat))
        .catch((error: unknown) => this.host.log.error(messageOf(error)))
        .finally(() => this.ending.delete(id));
      this.ending.set(id, ending);
    }
    await this.ending.get(id);
  }

  private async vacate(seat: Seat): Promise<void> {
    const { duties, log } = this.host;
    try {
      await new Mailbox(this.host.post(seat.launch.env), seat).vacate();
      await duties.observe(this.viewOf(seat), { what: 'left' });
      writeSeat({ ...seat, state: 'stopped', decision: 'ended', held: null, vacated: true });
    } finally {
      this.release(seat.id);
    }
    log.info(`${seat.id} has ended.`);
    this.poke();
    this.changes.emit();
  }

  private viewOf(seat: Seat): SeatView {
    const tell = (notice: Notice): void => this.notices.emit({ seat, notice });
    return seatView(seat, this.host.controller(seat.launch.env), () => false, tell);
  }
}

/** The agent may have begun another after its window closed. */
function lastConversation({ launch, conversation }: Seat): string | null {
  const { reports } = reportsAfter(seatFolder(launch.folder).reports, 0);
  const last = reports.findLast((report) => report.what === 'prompted');
  return last ? (last.conversation ?? conversation) : launch.resume;
}
