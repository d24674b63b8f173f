import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Seats } from '../seats/seats';
import { todosOf } from '../workflow/phases';
import type { Config } from '../config/config';
import { forkSettings } from '../config/variables';
import { isOpen, labelOf } from '../record/resource';
import type { Caller } from '../resources/bus';
import type { Controller } from '../resources/controller';
import { SYSTEM } from '../resources/writer';
import { messageOf, Refusal } from '../system/errors';
import { tryLock } from '../system/lock';
import type { Log } from '../system/log';
import { Signal } from '../system/signal';
import type { FileChange } from '../forks/fork';
import { Forks } from '../forks/forks';
import type { LaneDriver } from './lane-driver';
import { readRun, readRuns, type Run, runFolder, type RunTerms, writeRun } from './run';
import { RunDriver } from './run-driver';
import { type RunView, runView } from './run-view';
import { sentBack } from './setbacks';

export const MAX_AT_ONCE = 8;

export interface RunsHost {
  readonly root: string;
  /** `~/.vis`. */
  readonly home: string;
  readonly workspace: {
    readonly state: string;
    controller(caller: Caller, env: string): Controller;
  };
  readonly seats: Seats;
  readonly log: Log;
  /** Why nothing may run, if that is so. */
  readonly readOnly?: string;
}

/** A diff that waits for the user. */
export interface Review {
  readonly changes: readonly FileChange[];
  approve(): void;
  sendBack(words: string): void;
}

/** The plans that are being run in parallel in one workspace. One window drives each. */
export class Runs {
  private readonly changes = new Signal();
  private readonly ends = new Signal<RunView>();
  /** Fires when a run that this window drives has changed, started or ended. */
  readonly onChange = this.changes.on;
  readonly onEnd = this.ends.on;
  private readonly drivers = new Map<string, { driver: RunDriver; release: () => void }>();
  private readonly forks: Forks;
  private readonly state: string;
  private swept: Promise<void> | undefined;

  constructor(private readonly host: RunsHost) {
    this.state = host.workspace.state;
    this.forks = new Forks({ ...host, settings: async () => forkSettings(await this.settings()) });
    host.seats.onChange(() => this.poke());
  }

  /** The user's own settings for this workspace. Their reader is loaded only when it is needed. */
  async settings(): Promise<Pick<Config, 'check' | 'forks' | 'providers'>> {
    const { ConfigLoader } = await import('../config/loader');
    return new ConfigLoader(this.host.home, this.host.root).load().config;
  }

  /** Outside git, to-dos share the folder: one at a time, and with no diff to review. */
  isolates(): Promise<boolean> {
    return this.forks.isolates();
  }

  /** Those of other windows too. */
  list(): RunView[] {
    return readRuns(this.state).map((run) => this.viewOf(run));
  }

  async start(asked: RunTerms): Promise<RunView> {
    const { readOnly } = this.host;
    if (readOnly !== undefined) throw new Refusal(readOnly);
    await Promise.all([this.settings(), this.forks.assertForkable()]);
    const terms = (await this.forks.isolates()) ? asked : { ...asked, atOnce: 1, review: false };
    const plan = this.runnable(terms);
    const run = {
      ...terms,
      plan,
      id: randomUUID(),
      lanes: [],
      opened: 0,
      skipped: [],
      stopping: false,
    };
    writeRun(this.state, run);
    this.adopt();
    this.changes.emit();
    return this.viewOf(run);
  }

  /** Ends its seats and removes its forks. Work that has not landed is kept under git refs. */
  stop(id: string): void {
    this.driverOf(id).stop();
  }

  review(id: string, todo: string): Review {
    const driver = this.driverOf(id).laneOf(todo);
    const stage = driver?.lane.stage;
    if (!driver || stage?.is !== 'review') throw new Refusal('That work is not up for review.');
    const still = (): LaneDriver => {
      if (driver.lane.stage !== stage) throw new Refusal('That work is no longer up for review.');
      return driver;
    };
    const { environment } = this.controller(this.driverOf(id).run);
    const { proposal, unchecked } = stage;
    return {
      changes: proposal.changes,
      approve: () => still().move({ is: 'checking', approved: proposal, unchecked }),
      sendBack(words) {
        const resource = environment.read(todo);
        const tell = sentBack(resource, environment.handle(resource), words);
        still().move({ is: 'working', tell }, { failures: 0 });
      },
    };
  }

  /** One side of a change under review. */
  read(content: string): Promise<Buffer> {
    return this.forks.read(content);
  }

  /** Takes over the runs that no window drives. The first call also clears up after a crash. */
  adopt(): void {
    const { readOnly, log } = this.host;
    if (readOnly !== undefined) return;
    const wanted = (id: string): boolean =>
      readRuns(this.state).some(({ lanes }) => lanes.some(({ fork }) => fork === id));
    this.swept ??= this.forks.sweep(wanted).catch((error) => log.error(messageOf(error)));
    for (const { id } of readRuns(this.state).filter(({ id }) => !this.drivers.has(id))) {
      const release = tryLock(join(runFolder(this.state, id), 'driver'));
      const run = release && readRun(this.state, id);
      if (run) this.drivers.set(id, { driver: this.drive(run), release });
      else release?.();
    }
    this.poke();
  }

  poke(): void {
    for (const { driver } of this.drivers.values()) driver.poke();
  }

  async dispose(): Promise<void> {
    await this.swept;
    for (const { driver, release } of this.drivers.values())
      await driver.dispose().finally(release);
    this.drivers.clear();
  }

  /** The plan's full reference, if it can be run on these terms. */
  private runnable(terms: RunTerms): string {
    const { agents, atOnce, env } = terms;
    const { environment } = this.controller(terms);
    const plan = environment.read(terms.plan, 'plan');
    const refuse = (why: string): never => {
      throw new Refusal(`Cannot run ${labelOf(plan)}: ${why}.`);
    };
    if (
      !isOpen(plan) ||
      plan.data.status !== 'approved' ||
      environment.approval(plan) !== 'approved'
    ) {
      refuse(`it is not approved as it stands. Run: vis plan approve ${environment.handle(plan)}`);
    }
    if (!todosOf(environment, plan).some(isOpen)) refuse('it has no open to-do');
    if (!environment.isOn('todos')) refuse('the feature "todos" is off in settings.json');
    if (readRuns(this.state).some((run) => run.env === env && run.plan === plan.ref))
      refuse('it is running already');
    if (agents.length === 0) refuse('no agent was chosen');
    if (!Number.isInteger(atOnce) || atOnce < 1 || atOnce > MAX_AT_ONCE) {
      refuse(`from 1 to ${MAX_AT_ONCE} to-dos can run at once`);
    }
    return plan.ref;
  }

  private drive(run: Run): RunDriver {
    return new RunDriver({
      run,
      controller: this.controller(run),
      seats: this.host.seats,
      forks: this.forks,
      log: this.host.log,
      write: () => {
        writeRun(this.state, run);
        this.changes.emit();
      },
      ended: () => {
        if (!this.drivers.delete(run.id)) return;
        rmSync(runFolder(this.state, run.id), { recursive: true, force: true });
        this.changes.emit();
        this.ends.emit(this.viewOf(run));
      },
    });
  }

  private driverOf(id: string): RunDriver {
    const driver = this.drivers.get(id)?.driver;
    if (!driver) throw new Refusal('That run has ended, or belongs to another window.');
    return driver;
  }

  private controller({ env }: RunTerms): Controller {
    return this.host.workspace.controller(SYSTEM, env);
  }

  private viewOf(run: Run): RunView {
    return runView(run, this.controller(run).environment, this.host.seats.list());
  }
}
