import { ACP, VENDORS } from '../agents/registry';
import { type AgentSpec } from '../agents/agent';
import type { Variables } from '../agents/shell-environment';
import { programOf } from '../agents/terminal/provider';
import type { Config } from '../config/config';
import type { Forks } from '../forks/forks';
import type { Controller } from '../resources/controller';
import type { Seats } from '../seats/seats';
import { messageOf, Refusal } from '../system/errors';
import type { Log } from '../system/log';
import { Signal } from '../system/signal';
import { firstRunFiles } from '../workflow/run-claims';
import { upgradeRun } from './first-release';
import { complete } from './job-record';
import { newRun } from './new-run';
import type { Job, Run, RunTerms } from './run';
import { RunDriver } from './run-driver';
import { activeRuns, allRuns, findJob, findRun, writeRun } from './run-files';
import { undo, type Undone } from './undo';
import type { JobVerdict } from './verdicts';

export interface RunsHost {
  readonly state: string;
  readonly seats: Seats;
  readonly log: Log;
  /** Acts as the system. */
  readonly controller: (env: string) => Controller;
  /** The forks of the workspace, whose commands get `variables` in place of the engine's own. */
  readonly forks: (variables: () => Variables | undefined) => Forks;
  config(): Promise<Pick<Config, 'runs'>>;
  agents(): Promise<AgentSpec[]>;
}

/** The runs of one workspace. Only the engine's owner has one. */
export class Runs {
  readonly changes = new Signal();
  readonly ends = new Signal<Run>();
  /** By run: the environment of whoever started it. It may hold keys, so it is never written down. */
  readonly variables = new Map<string, Variables>();
  private readonly drivers = new Map<string, RunDriver>();
  /** Starting, sweeping and undoing each look at all the runs, so they go one at a time. */
  private last: Promise<unknown> = Promise.resolve();
  private disposed = false;

  constructor(private readonly host: RunsHost) {
    host.seats.changes.on(() => this.poke());
  }

  get driven(): Run[] {
    return [...this.drivers.values()].map(({ run }) => run);
  }

  /** Starts a run, or gives the one of that plan or those to-dos which is under way. */
  start(terms: RunTerms, variables: Variables): Promise<{ id: string; isNew: boolean }> {
    return this.inOrder(async () => {
      const { state } = this.host;
      const { environment } = this.host.controller(terms.env);
      // Git may have changed the files a moment ago, which no watcher has told of yet.
      for (const type of ['plan', 'todo']) Array.from(environment.collection(type).scan());
      const refs = (terms.plan === null ? terms.todos : [terms.plan]).map(
        (n) => environment.resolve(n, terms.plan === null ? 'todo' : 'plan')?.ref ?? n,
      );
      const known = activeRuns(state).find(
        (run) =>
          run.env === terms.env && refs.every((ref) => ref === run.plan || run.todos.includes(ref)),
      );
      if (!known) {
        for (const agent of [...terms.agents, terms.reviewer])
          if (agent && (agent.kind === ACP || Object.hasOwn(VENDORS, agent.kind)))
            programOf(agent, variables);
      }
      await this.recordLandings(terms.env);
      const run =
        known ??
        (await newRun(
          terms,
          environment,
          this.host.forks(() => variables),
          (await this.host.config()).runs.max_added,
        ));
      if (!this.variables.has(run.id)) this.variables.set(run.id, variables);
      const driver = this.drivers.get(run.id) ?? this.drive(run);
      driver.change({ standalone: run.standalone || terms.standalone });
      return { id: run.id, isNew: !known };
    });
  }

  /** Ends its seats and removes its forks. Work that has not landed is kept under git refs. */
  stop(id: string): void {
    this.driverOf((run) => run.id === id, 'That run has ended.').change({ stopping: true });
  }

  judge(env: string, todo: string, verdict: JobVerdict): Promise<void> {
    const has = (run: Run): boolean =>
      run.env === env && run.jobs.some((job) => job.todo === todo && job.progress.is !== 'over');
    return this.driverOf(has, 'That to-do is in no run that is under way.').judge(todo, verdict);
  }

  /** From now on, the run of `seat` is allowed this very command. */
  allow(seat: string, command: string): void {
    const has = ({ jobs }: Run): boolean =>
      jobs.some(({ shifts }) => shifts.some((shift) => shift.seat === seat));
    const driver = this.driverOf(has, `${seat} is in no run.`);
    driver.change({ allowed: [...driver.run.allowed, command] });
  }

  /** Takes a to-do's change back out, and opens the to-do again. */
  undo(env: string, todo: string, variables: Variables): Promise<Undone> {
    return this.inOrder(async () => {
      const found = findJob(
        this.host.state,
        env,
        todo,
        ({ landed, earlier }) => landed !== null || earlier.length > 0,
      );
      if (!found) throw new Refusal('No run has landed that to-do, so there is nothing to undo.');
      const { run, job } = found;
      return undo(
        run,
        job,
        this.host.controller(env),
        this.host.forks(() => variables),
        (change) => this.amendJob(run.id, todo, change),
      );
    });
  }

  /** Changes a run, whether it is under way or has ended. */
  amend(id: string, change: (run: Run) => Partial<Run>): void {
    const driver = this.drivers.get(id);
    if (driver) return driver.change(change(driver.run));
    const run = findRun(this.host.state, (each) => each.id === id);
    if (run) writeRun(this.host.state, { ...run, ...change(run) });
    this.changes.emit();
  }

  /** Takes up those of the runs under way that are `wanted`. */
  adopt(wanted: (run: Run) => boolean): Promise<void> {
    return this.inOrder(async () => {
      const { state, controller, forks } = this.host;
      for (const path of firstRunFiles(state)) {
        const [agents, { runs }] = await Promise.all([this.host.agents(), this.host.config()]);
        await upgradeRun(path, {
          controller,
          forks: forks(() => undefined),
          agents,
          maxAdded: runs.max_added,
        });
      }
      for (const run of activeRuns(state))
        if (!this.drivers.has(run.id) && wanted(run)) this.drive(run);
    });
  }

  /** Clears away the forks that no run names, as after a crash. */
  sweep(): Promise<void> {
    const { state, forks, log } = this.host;
    const named = (id: string): boolean =>
      firstRunFiles(state).length > 0 ||
      activeRuns(state).some(({ jobs }) =>
        jobs.some(({ fork, reviewer }) => fork === id || reviewer?.fork === id),
      );
    return this.inOrder(() => forks(() => undefined).sweep(named)).catch((error: unknown) =>
      log.error(messageOf(error)),
    );
  }

  poke(): void {
    for (const driver of this.drivers.values()) driver.poke();
  }

  async dispose(): Promise<void> {
    this.disposed = true;
    await this.last;
    await Promise.all([...this.drivers.values()].map((driver) => driver.dispose()));
    await this.last;
  }

  private amendJob(id: string, todo: string, change: Partial<Job>): void {
    this.amend(id, ({ jobs }) => ({
      jobs: jobs.map((job) => (job.todo === todo ? { ...job, ...change } : job)),
    }));
  }

  /** Closes the to-dos that a stopped run landed while the record was away, so that none is done twice. */
  private async recordLandings(env: string): Promise<void> {
    for (const run of [...allRuns(this.host.state)].filter((each) => each.env === env)) {
      for (const job of run.jobs.filter(({ unrecorded, undone }) => unrecorded && !undone)) {
        if (job.landed && (await complete(this.host.controller(env), job, job.landed)))
          this.amendJob(run.id, job.todo, { unrecorded: false });
      }
    }
  }

  private inOrder<T>(work: () => Promise<T>): Promise<T> {
    const result = this.last.then(work);
    this.last = Promise.allSettled([result]);
    return result;
  }

  private drive(run: Run): RunDriver {
    if (this.disposed) throw new Refusal('Vis is closing. Try again.');
    const { seats, log } = this.host;
    const variables = (): Variables | undefined => this.variables.get(run.id);
    const driver = new RunDriver(run, {
      ...{ seats, log, variables },
      controller: this.host.controller(run.env),
      forks: this.host.forks(variables),
      changed: () => this.changes.emit(),
      sweep: () => this.sweep(),
      ended: (ended) => {
        this.drivers.delete(run.id);
        this.variables.delete(run.id);
        this.ends.emit(ended);
        this.changes.emit();
      },
    });
    this.drivers.set(run.id, driver);
    return driver;
  }

  /** A run that is for the editor alone is taken up when something is asked of it. */
  private driverOf(test: (run: Run) => boolean, none: string): RunDriver {
    const run = activeRuns(this.host.state).find(test);
    if (!run) throw new Refusal(none);
    return this.drivers.get(run.id) ?? this.drive(run);
  }
}
