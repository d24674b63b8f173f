import type { AgentKind } from '../agents/agent';
import { todosOf } from '../workflow/phases';
import { rankOf, Readiness } from '../workflow/readiness';
import { isOpen, type Summary } from '../record/resource';
import { messageOf } from '../system/errors';
import type { Log } from '../system/log';
import { Scheduler } from '../system/scheduler';
import { LaneDriver, type LaneHost, WORKING } from './lane-driver';
import type { Lane, Run } from './run';

/** After a step fails in a way that cannot even be put to the user, as on a full disk. */
const RETRY_MS = 10_000;

export interface RunHost extends Omit<LaneHost, 'save'> {
  readonly log: Log;
  write(): void;
  ended(): void;
}

interface Driven {
  readonly driver: LaneDriver;
  readonly scheduler: Scheduler;
  stop: AbortController;
}

/** Drives one run: opens a lane for each ready to-do while there is room, and ends with the plan. */
export class RunDriver {
  readonly run: Run;
  private readonly scheduler: Scheduler;
  private readonly lanes = new Map<Lane, Driven>();

  constructor(private readonly host: RunHost) {
    this.run = host.run;
    this.scheduler = new Scheduler(() => this.tick(), host.log);
    for (const lane of this.run.lanes) this.open(lane);
    this.poke();
  }

  poke(): void {
    this.scheduler.soon();
  }

  laneOf(todo: string): LaneDriver | undefined {
    return [...this.lanes.values()].find(({ driver }) => driver.lane.todo === todo)?.driver;
  }

  stop(): void {
    this.run.stopping = true;
    this.save();
  }

  /** Ends any check under way, and leaves seats and forks for the next window. */
  async dispose(): Promise<void> {
    await this.scheduler.stop();
    const lanes = [...this.lanes.values()];
    for (const { stop } of lanes) stop.abort();
    await Promise.all(lanes.map(({ scheduler }) => scheduler.stop()));
    for (const { driver } of lanes) if (driver.fork?.isolated === false) await driver.fork.remove();
  }

  private save(): void {
    this.host.write();
    this.poke();
  }

  private tick(): void {
    const { run } = this;
    const { environment } = this.host.controller;
    environment.record.catchUp();
    const plan = environment.resolve(run.plan);
    const over = plan ? !isOpen(plan) : !environment.mayExist(run.plan, 'plan');
    const left =
      plan &&
      todosOf(environment, plan).filter((todo) => isOpen(todo) && !run.skipped.includes(todo.ref));
    if (!run.stopping && (over || left?.length === 0)) return this.stop();
    if (left && !run.stopping) this.fill(left);
    for (const lane of this.lanes.keys()) if (!run.lanes.includes(lane)) this.lanes.delete(lane);
    for (const lane of run.lanes) this.drive(lane);
    if (run.stopping && run.lanes.length === 0) this.host.ended();
  }

  private fill(todos: Summary[]): void {
    const { run } = this;
    if (run.lanes.length >= run.atOnce) return;
    const readiness = new Readiness(this.host.controller.environment);
    const ready = todos
      .filter((todo) => !run.lanes.some((lane) => lane.todo === todo.ref) && !readiness.hold(todo))
      .sort((a, b) => rankOf(b) - rankOf(a));
    for (const { ref } of ready.slice(0, run.atOnce - run.lanes.length)) {
      const counts = { failures: 0, restarts: 0 };
      run.lanes.push({
        todo: ref,
        agent: this.nextAgent(),
        fork: null,
        seat: null,
        stage: WORKING,
        ...counts,
      });
      run.opened++;
      this.save();
    }
  }

  /** The least busy kind, and among equals each in turn. */
  private nextAgent(): AgentKind {
    const { agents, lanes, opened } = this.run;
    const busy = (kind: AgentKind): number => lanes.filter(({ agent }) => agent === kind).length;
    const first = opened % agents.length;
    const inTurn = [...agents.slice(first), ...agents.slice(0, first)];
    return inTurn.reduce((best, kind) => (busy(kind) < busy(best) ? kind : best));
  }

  private drive(lane: Lane): void {
    const driven = this.lanes.get(lane) ?? this.open(lane);
    if (driven.driver.isUnwanted()) driven.stop.abort();
    driven.scheduler.soon();
  }

  private open(lane: Lane): Driven {
    const { log } = this.host;
    const driver = new LaneDriver(lane, { ...this.host, save: () => this.save() });
    let notBefore = 0;
    const step = async (): Promise<void> => {
      if (!this.run.lanes.includes(lane)) return;
      if (Date.now() < notBefore) return driven.scheduler.soon(notBefore - Date.now());
      driven.stop = new AbortController();
      await driver.step(driven.stop.signal).catch((error: unknown) => {
        log.error(`${lane.todo}: ${messageOf(error)}`);
        notBefore = Date.now() + RETRY_MS;
      });
    };
    const driven = { driver, scheduler: new Scheduler(step, log), stop: new AbortController() };
    this.lanes.set(lane, driven);
    return driven;
  }
}
