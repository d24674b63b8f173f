import pLimit from 'p-limit';
import type { AgentSpec } from '../agents/agent';
import type { ShellVariables } from '../agents/launch/shell-environment';
import type { Config } from '../config/config';
import type { Forks } from '../forks/forks';
import type { Controller } from '../resources/controller';
import { liveSeats } from '../seats/seat-file';
import type { Seats } from '../seats/seats';
import { messageOf, Refusal } from '../system/errors';
import type { Log } from '../system/log';
import { Signal } from '../system/signal';
import { RunDriver } from './driver';
import { publish } from './effects/publish';
import { closeTodo, reopenTodo } from './effects/record';
import { undo, type Undone } from './effects/undo';
import { isOpenAttempt, reviewForkOf } from './model/attempt';
import type { JobDecision, RunEvent } from './model/events';
import { isOver, type Job } from './model/job';
import { type AllowedCommand, hasSeat, type PullRequestResult, type Run } from './model/run';
import { SharedLimits } from './shared-limits';
import { newRun, optionsChange } from './start/new-run';
import type { RunRequest } from './start/options';
import {
  activeRuns,
  allRuns,
  damagedRuns,
  dropStaleClaims,
  findJob,
  findRun,
  saveEvents,
  saveRun,
} from './store/run-files';
import { answerRun, decideJob } from './user-decisions';

export interface RunsHost {
  readonly state: string;
  readonly seats: Seats;
  readonly log: Log;
  /** Acts as the system. */
  readonly controller: (env: string) => Controller;
  /** The forks of the workspace, whose commands get `variables` in place of the engine's own. */
  readonly forks: (variables: () => ShellVariables | undefined, sandboxed?: boolean) => Forks;
  config(): Promise<Config>;
  agents(): Promise<AgentSpec[]>;
}

/** The runs of one workspace. Only the engine's owner has one. */
export class Runs {
  readonly changes = new Signal();
  readonly ends = new Signal<Run>();
  /** By run: the environment of whoever started it. It may hold keys, so it is never written down. */
  readonly variables = new Map<string, ShellVariables>();
  private readonly drivers = new Map<string, RunDriver>();
  /** Starting, sweeping and undoing each look at all the runs, so they go one at a time. */
  private readonly inOrder = pLimit(1);
  private readonly limits = new SharedLimits();
  private disposed = false;

  constructor(private readonly host: RunsHost) {
    host.seats.changes.on(() => this.poke());
  }

  get underWay(): Run[] {
    return [...this.drivers.values()].map((driver) => driver.run);
  }

  /** Starts a run. If one of that plan or those to-dos is under way, it gets the chosen options. */
  start(request: RunRequest, variables: ShellVariables): Promise<{ id: string; isNew: boolean }> {
    return this.inOrder(async () => {
      const { state } = this.host;
      const { env, plan, todos, chosen, standalone } = request;
      const controller = this.host.controller(env);
      const { environment } = controller;
      // Git may have changed the files a moment ago, which no watcher has told of yet.
      for (const type of ['plan', 'todo']) Array.from(environment.collection(type).scan());
      const refs = (plan === null ? todos : [plan]).map(
        (n) => environment.resolve(n, plan === null ? 'todo' : 'plan')?.ref ?? n,
      );
      const known = activeRuns(state).find(
        (run) =>
          run.env === env && refs.every((ref) => ref === run.plan || run.todos.includes(ref)),
      );
      await this.recordLandings(env);
      const [config, agents] = await Promise.all([this.host.config(), this.host.agents()]);
      const forks = this.host.forks(() => variables);
      const context = { environment, controller, forks, config, agents, variables };
      const run = known ?? (await newRun(request, context));
      const decision = known && (await optionsChange(run, chosen, context));
      if (!known) saveRun(state, run);
      // The user may have fixed their PATH or their keys, and asks for the run again.
      this.variables.set(run.id, variables);
      const driver = this.drive(run);
      if (decision) driver.apply({ type: 'RunDecided', decision });
      if (standalone && !run.standalone) driver.apply({ type: 'MadeStandalone' });
      this.changes.emit();
      return { id: run.id, isNew: !known };
    });
  }

  /** Ends its seats and removes its forks. Work that has not landed is kept under git refs. */
  stop(id: string): void {
    const driver = this.active((run) => run.id === id, 'That run has ended.');
    driver.observe();
    driver.apply({ type: 'RunDecided', decision: { is: 'stop' } });
  }

  judge(env: string, todo: string, decision: JobDecision): Promise<void> {
    const has = (run: Run): boolean =>
      run.env === env && run.jobs.some((job) => job.todo === todo && !isOver(job));
    const driver = this.active(has, 'That to-do is in no run that is under way.');
    return decideJob(driver, todo, decision);
  }

  answer(id: string, answer: string, value: string): Promise<void> {
    const driver = this.active((run) => run.id === id, 'That run has ended.');
    return answerRun(driver, answer, value);
  }

  /** From now on, the run of `seat` is allowed this command. */
  allow(seat: string, command: AllowedCommand): void {
    const driver = this.active((run) => hasSeat(run, seat), `${seat} is in no run.`);
    driver.apply({ type: 'RunDecided', decision: { is: 'allow', command } });
  }

  /** Takes a to-do's change back out, and opens the to-do again. */
  undo(env: string, todo: string, variables: ShellVariables): Promise<Undone> {
    return this.inOrder(async () => {
      const [controller, forks] = [this.host.controller(env), this.host.forks(() => variables)];
      const { environment } = controller;
      const found = findJob(
        this.host.state,
        env,
        todo,
        (job) => !!job.landed || job.earlier.length > 0,
      );
      if (!found)
        throw new Refusal(
          'No run has landed that to-do in this clone. If a teammate’s did, use git revert.',
        );
      const { run, job } = found;
      // If the record would refuse to reopen it, nothing must be reverted.
      if (environment.resolve(todo)?.completed)
        await controller.dryRun(({ act }) => act({ type: 'todo', action: 'reopen', n: todo }));
      const undone = await undo(run, job, environment, forks);
      this.apply(run.id, { type: 'Undone', todo });
      await reopenTodo(controller, job);
      return undone;
    });
  }

  /** Opens the to-do of a job whose branch has been discarded. One that Vis wrote itself stays closed. */
  async reopenDiscarded({ id, env, purpose }: Run, job: Job): Promise<void> {
    if (!purpose && !job.merges) await reopenTodo(this.host.controller(env), job);
    this.apply(id, { type: 'Undone', todo: job.todo });
  }

  /** Pushes the branch of a run that has ended, and opens or updates its pull request. */
  async publish(
    id: string,
    withUnpushed: boolean,
    variables: ShellVariables,
  ): Promise<PullRequestResult> {
    const run = findRun(this.host.state, (each) => each.id === id);
    if (!run) throw new Refusal('There is no such run.');
    const controller = this.host.controller(run.env);
    const forks = this.host.forks(() => variables, run.sandboxChecks);
    const pullRequest = await publish({ run, controller, forks, variables }, withUnpushed);
    this.apply(id, { type: 'Published', pullRequest });
    return pullRequest;
  }

  /** Takes up those of the runs under way that are `wanted`. */
  adopt(wanted: (run: Run) => boolean): Promise<void> {
    return this.inOrder(() => {
      const { state } = this.host;
      dropStaleClaims(state);
      for (const run of activeRuns(state)) if (wanted(run) && !this.disposed) this.drive(run);
    });
  }

  /** Clears away the seats and forks that no run names. Work in them is kept first. */
  sweep(): Promise<void> {
    const { state, seats, forks, log } = this.host;
    // A run that cannot be read may name any fork.
    const isNamed = (id: string): boolean =>
      damagedRuns(state).length > 0 ||
      activeRuns(state)
        .flatMap(({ jobs }) => jobs.flatMap(({ attempts }) => attempts.filter(isOpenAttempt)))
        .some((attempt) => attempt.fork === id || reviewForkOf(attempt) === id);
    const sweep = async (): Promise<void> => {
      const runs = activeRuns(state);
      const strays = liveSeats(state).filter(
        ({ id, todo }) => todo !== null && !runs.some((run) => hasSeat(run, id)),
      );
      if (damagedRuns(state).length === 0) for (const { id } of strays) await seats.stop(id);
      await forks(() => undefined).sweep(isNamed);
    };
    return this.inOrder(sweep).catch((error: unknown) => log.error(messageOf(error)));
  }

  poke(): void {
    for (const driver of this.drivers.values()) driver.poke();
  }

  async dispose(): Promise<void> {
    this.disposed = true;
    await this.inOrder(() => undefined);
    await Promise.all([...this.drivers.values()].map((driver) => driver.dispose()));
    await this.inOrder(() => undefined);
  }

  /** Changes a run, whether it is under way or has ended. */
  private apply(id: string, event: RunEvent): void {
    const driver = this.drivers.get(id);
    if (driver) return driver.apply(event);
    const run = findRun(this.host.state, (each) => each.id === id);
    if (run) saveEvents(this.host.state, run, [event]);
    this.changes.emit();
  }

  /** Closes the to-dos that a stopped run landed while the record was away, so that none is done twice. */
  private async recordLandings(env: string): Promise<void> {
    for (const run of [...allRuns(this.host.state)]) {
      if (run.env !== env || run.ended === null) continue;
      for (const job of run.jobs.filter(({ unrecorded, undone }) => unrecorded && !undone)) {
        if (await closeTodo(this.host.controller(env), job))
          this.apply(run.id, { type: 'Recorded', todo: job.todo });
      }
    }
  }

  private drive(run: Run): RunDriver {
    const known = this.drivers.get(run.id);
    if (known) return known;
    if (this.disposed) throw new Refusal('Vis is closing. Try again.');
    const { seats, log } = this.host;
    const variables = (): ShellVariables | undefined => this.variables.get(run.id);
    const unconfinedForks = this.host.forks(variables);
    const confined = this.host.forks(variables, true);
    const driver = new RunDriver(run, {
      seats,
      log,
      variables,
      unconfinedForks,
      limits: this.limits,
      config: () => this.host.config(),
      controller: this.host.controller(run.env),
      forks: ({ sandboxChecks }) => (sandboxChecks ? confined : unconfinedForks),
      sweep: () => this.sweep(),
      changed: (changed) => {
        if (changed.ended !== null && this.drivers.delete(run.id)) {
          this.variables.delete(run.id);
          this.ends.emit(changed);
        }
        this.changes.emit();
      },
    });
    this.drivers.set(run.id, driver);
    return driver;
  }

  /** A run that is for the editor alone is taken up when something is asked of it. */
  private active(test: (run: Run) => boolean, none: string): RunDriver {
    const run = activeRuns(this.host.state).find(test);
    if (!run) throw new Refusal(none);
    return this.drive(run);
  }
}
