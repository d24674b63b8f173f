import { rm } from 'node:fs/promises';
import { type Agent, type AgentProvider, isFree } from '../agents/agent';
import type { FeatureHooks, SeatNotice, SeatView } from '../agents/feature-hooks';
import { reportsAfter } from '../agents/hook/reports';
import { seatFolder } from '../agents/hook/seat-folder';
import type { ShellVariables } from '../agents/launch/shell-environment';
import type { Controller } from '../resources/controller';
import { messageOf, Refusal } from '../system/errors';
import type { Log } from '../system/log';
import { Signal } from '../system/signal';
import { Driver } from './driver/driver';
import { newSeat, type SeatRequest } from './new-seat';
import { Dispatcher } from './queue/dispatcher';
import type { IsLocalEvent } from './queue/routing';
import { recordUsage } from './record-usage';
import { readSeat, readSeats, type Seat, writeSeat } from './seat-file';
import { seatView, writeHookFiles } from './seat-view';
import type { EngineTiming } from './timing';

export interface SeatsHost {
  /** The user's private state for the workspace. */
  readonly state: string;
  readonly featureHooks: FeatureHooks;
  readonly timing: EngineTiming;
  readonly log: Log;
  readonly isLocalEvent: IsLocalEvent;
  controller(env?: string): Controller;
  provider(kind: string): AgentProvider;
  /** What an agent in `cwd` is started with, unless its request says otherwise. */
  variables(cwd: string): Promise<ShellVariables>;
  unattendedMs(): number;
}

/** Starts, drives and ends the seats of one workspace. Only the engine's owner has one. */
export class Seats {
  /** Fires when a seat has changed, started or ended. */
  readonly changes = new Signal();
  readonly notices = new Signal<{ seat: Seat; notice: SeatNotice }>();
  private readonly drivers = new Map<string, Driver>();
  /** The seats that have not been vacated, with or without a driver. */
  private readonly live = new Map<string, Seat>();
  /** The seats that are being started, taken over or ended. */
  private readonly busy = new Map<string, Promise<unknown>>();
  private readonly dispatchers = new Map<string, Dispatcher>();
  private disposed = false;

  constructor(private readonly host: SeatsHost) {
    for (const seat of readSeats(host.state)) if (!seat.vacated) this.live.set(seat.id, seat);
  }

  /** Returns a seat's current status. Seats that ended long ago are not kept. */
  find(id: string): Seat | undefined {
    const driver = this.drivers.get(id);
    if (driver)
      return { ...driver.seat, ...driver.status(), outsideWrites: driver.outsideWrites() };
    return this.live.get(id) ?? readSeat(this.host.state, id);
  }

  agentOf(id: string): Agent | undefined {
    return this.drivers.get(id)?.agent;
  }

  get any(): boolean {
    return this.live.size > 0;
  }

  /** Whether any seat needs an engine though no window is open. */
  get standalone(): boolean {
    return [...this.live.values()].some((seat) => seat.standalone);
  }

  /** `named` is given the seat's id before anything is started. */
  async start(request: SeatRequest, named?: (id: string) => void): Promise<Seat> {
    if (this.disposed) throw new Refusal('Vis is closing. Try again.');
    const { environment } = this.host.controller(request.env);
    // Earlier events are covered by the new seat's briefing.
    this.dispatcher(environment.name).catchUp();
    const seat = newSeat(environment, request, [...this.live.keys()]);
    named?.(seat.id);
    writeSeat(seat);
    this.live.set(seat.id, seat);
    await this.markBusy(seat.id, this.launch(seat, request));
    if (!request.resume) return seat;
    for (const { id, resumable, conversation } of readSeats(this.host.state)) {
      if (resumable && conversation === request.resume && id !== seat.id) this.dismiss(id);
    }
    return seat;
  }

  /** Resolves once the seat's claims and events have been released. */
  async stop(id: string): Promise<void> {
    await this.adopt((seat) => seat.id === id);
    await Promise.allSettled([this.busy.get(id)]);
    const driver = this.drivers.get(id);
    if (driver) await this.end(driver, true);
  }

  /** Stops offering to resume a seat's conversation. */
  dismiss(id: string): void {
    const seat = readSeat(this.host.state, id);
    if (seat?.vacated) writeSeat({ ...seat, resumable: false });
    this.changes.emit();
  }

  /** Takes over the running seats that are `wanted`, and cleans up those whose agent has died. */
  async adopt(wanted: (seat: Seat) => boolean): Promise<void> {
    const taking = [...this.live.values()]
      .filter(({ id }) => !this.disposed && !this.drivers.has(id) && !this.busy.has(id))
      .filter(wanted)
      .map((seat) => this.markBusy(seat.id, this.takeOver(seat)));
    for (const taken of await Promise.allSettled(taking)) {
      if (taken.status === 'rejected')
        this.host.log.error(`Could not take over a seat: ${messageOf(taken.reason)}`);
    }
  }

  poke(): void {
    for (const driver of this.drivers.values()) driver.scheduleTick();
  }

  /** Ends an interruption, a failure or a pause of the seats that the user's action is about. */
  userActed(concerns: (seat: Seat) => boolean): void {
    for (const driver of this.drivers.values()) if (concerns(driver.seat)) driver.userActed();
  }

  dispatcher(env: string): Dispatcher {
    const here = (seat: Seat): boolean => seat.launch.env === env;
    const dispatcher =
      this.dispatchers.get(env) ??
      new Dispatcher(this.host.controller(env).environment, this.host.isLocalEvent, {
        live: () => [...this.live.values()].filter(here).map(({ id }) => id),
        withDrivers: () =>
          [...this.drivers.values()]
            .map(({ seat }) => seat)
            .filter(here)
            .map((seat) => ({ id: seat.id, free: isFree(seat), inRun: seat.todo !== null })),
        released: () => this.poke(),
      });
    this.dispatchers.set(env, dispatcher);
    return dispatcher;
  }

  /** Detaches from every seat, for the next engine. Agents with a supervisor keep running. */
  async dispose(): Promise<void> {
    this.disposed = true;
    await Promise.allSettled(this.busy.values());
    await Promise.all([...this.drivers.values()].map((driver) => driver.dispose()));
    await Promise.allSettled(this.busy.values());
  }

  private markBusy(id: string, work: Promise<void>): Promise<void> {
    this.busy.set(id, work);
    return work.finally(() => this.busy.get(id) === work && this.busy.delete(id));
  }

  private async launch(seat: Seat, { agent, variables }: SeatRequest): Promise<void> {
    const { host } = this;
    const { launch } = seat;
    try {
      writeHookFiles(launch, host.featureHooks, this.viewOf(seat));
      const setup = {
        agent,
        variables: async (): Promise<ShellVariables> => variables ?? host.variables(launch.cwd),
        unattendedMs: host.unattendedMs(),
      };
      this.drive(seat, await host.provider(seat.kind).start(launch, setup));
    } catch (error) {
      await this.release({ ...seat, why: messageOf(error) }, false);
      throw error;
    }
  }

  private async takeOver(seat: Seat): Promise<void> {
    const agent = await this.host.provider(seat.kind).attach(seat.launch);
    if (agent) this.drive(seat, agent);
    else await this.release(seat, true);
  }

  private drive(seat: Seat, agent: Agent): void {
    if (this.disposed) return agent.detach();
    const { featureHooks, timing, log } = this.host;
    const driver: Driver = new Driver(seat, agent, {
      controller: this.host.controller(seat.launch.env),
      dispatcher: this.dispatcher(seat.launch.env),
      notify: (notice) => this.notices.emit({ seat: driver.seat, notice }),
      changed: (before) => {
        // An event for no particular seat goes to a free one, so the others must check again.
        if (isFree(before) !== isFree(driver.seat)) this.poke();
        this.changes.emit();
      },
      ended: () => void this.end(driver, false),
      featureHooks,
      timing,
      log,
    });
    this.drivers.set(seat.id, driver);
    log.info(`Driving ${seat.id}.`);
    this.changes.emit();
  }

  private end(driver: Driver, asked: boolean): Promise<void> {
    const { id } = driver.seat;
    if (!this.drivers.delete(id)) return Promise.resolve();
    const ending = async (): Promise<void> => {
      if (asked) await driver.agent.stop();
      await driver.dispose();
      const { why, lastPrinted, usage } = driver.agent.status();
      // An agent that exits without an error was ended by its user.
      const last = { why, lastPrinted, usage, outsideWrites: driver.outsideWrites() };
      await this.release({ ...driver.seat, ...last }, !asked && why !== null);
    };
    return this.markBusy(
      id,
      ending().catch((error: unknown) => this.host.log.error(messageOf(error))),
    );
  }

  private async release(seat: Seat, isUnexpected: boolean): Promise<void> {
    this.dispatcher(seat.launch.env).release(seat);
    await this.host.featureHooks.observe(this.viewOf(seat), { what: 'left' });
    const ended = {
      state: 'stopped',
      decision: 'ended',
      held: null,
      halt: null,
      vacated: true,
    } as const;
    recordUsage(this.host.controller(seat.launch.env).environment, seat);
    writeSeat({ ...seat, ...ended, conversation: lastConversation(seat), resumable: isUnexpected });
    this.live.delete(seat.id);
    await rm(seatFolder(seat.launch.folder).scratch, { recursive: true, force: true }).catch(
      (error: unknown) => this.host.log.error(messageOf(error)),
    );
    this.host.log.info(`${seat.id} has ended.`);
    this.poke();
    this.changes.emit();
  }

  private viewOf(seat: Seat): SeatView {
    const notify = (notice: SeatNotice): void => this.notices.emit({ seat, notice });
    return seatView(seat, this.host.controller(seat.launch.env), () => false, notify);
  }
}

/** The agent may have started a new conversation while it had no driver. An empty one cannot be resumed. */
function lastConversation({ launch, conversation }: Seat): string | null {
  const { reports } = reportsAfter(seatFolder(launch.folder).reports, 0);
  const last = reports.findLast((report) => report.what === 'prompted');
  return last ? (last.conversation ?? conversation) : launch.resume;
}
