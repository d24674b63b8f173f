import { Permissions } from '../agents/permissions';
import type { Variables } from '../agents/shell-environment';
import type { Forks } from '../forks/forks';
import { Blocked } from '../forks/obstacle';
import type { Controller } from '../resources/controller';
import type { Seats } from '../seats/seats';
import { steadyNow } from '../system/clock';
import { messageOf, Refusal } from '../system/errors';
import type { Log } from '../system/log';
import { Scheduler } from '../system/scheduler';
import { boundReached, nextAgent } from './bounds';
import { endOf, openPullRequest } from './ending';
import { execute } from './executor';
import { factsOf, recordPause } from './facts';
import { withRecord, withSeats } from './follow';
import { handleOf } from './job-host';
import { ask, unblock } from './job-record';
import type { Step } from './next-step';
import { isUnderWay, type Job, jobLabel, type Run, type Why } from './run';
import { writeRun } from './run-files';
import { schedule } from './schedule';
import { statusOf } from './status';
import { failedStep } from './troubles';
import { afterVerdict, type JobVerdict, needsNewSeat } from './verdicts';

/** Git tells nobody when it is out of the way, so a run looks this often. */
const LOOK_MS = 1000;
/** After a step fails in a way that cannot even be put to the user, as on a full disk. */
const RETRY_MS = 10_000;
const UNASKABLE: readonly Step['do'][] = ['ask', 'heed', 'withdraw', 'close', 'dismiss'];

export interface RunHost {
  /** Acts as the system, in the run's environment. */
  readonly controller: Controller;
  readonly seats: Seats;
  readonly forks: Forks;
  readonly log: Log;
  variables(): Variables | undefined;
  changed(): void;
  sweep(): Promise<void>;
  ended(run: Run): void;
}

interface Task {
  readonly step: Step;
  readonly stop: AbortController;
  readonly done: Promise<void>;
}

/** Drives one run: gathers the facts, has `schedule` decide, and has the steps carried out. */
export class RunDriver {
  private readonly scheduler: Scheduler;
  /** By to-do: the step that is being made, and the fault that keeps the next one back. */
  private readonly tasks = new Map<string, Task>();
  private readonly faults = new Map<string, { why: Why; until: number }>();
  private readonly pushing = new AbortController();
  private written = '';

  constructor(
    public run: Run,
    private readonly host: RunHost,
  ) {
    this.scheduler = new Scheduler(() => this.tick(), host.log);
    this.poke();
  }

  poke(): void {
    this.scheduler.soon();
  }

  change(change: Partial<Run>): void {
    this.save({ ...this.run, ...change });
    if (this.run.stopping) this.pushing.abort();
    this.poke();
  }

  /** Ends any check of the job first. Refuses a verdict that does not fit it. */
  async judge(todo: string, verdict: JobVerdict): Promise<void> {
    const { seats, forks, controller } = this.host;
    const decide = (): Partial<Job> => {
      const job = this.job(todo);
      const lives = job.seat !== null && seats.find(job.seat)?.vacated === false;
      return afterVerdict(job, handleOf(controller, job), verdict, lives);
    };
    if (verdict.is === 'retry' && this.askAgain()) return;
    decide();
    const { progress, fork } = this.job(todo);
    if (verdict.is === 'accept' && progress.is === 'proposed' && fork !== null) {
      const work = await forks.find(fork)?.work();
      if (work !== progress.proposal.work && this.job(todo).progress === progress) {
        this.changeJob(todo, { progress: { is: 'finished' }, stage: 'checking' });
        throw new Refusal(
          `${jobLabel(this.job(todo))} has changed since it was checked. It comes up for review again.`,
        );
      }
    }
    for (let task = this.tasks.get(todo); task; task = this.tasks.get(todo)) {
      task.stop.abort();
      await task.done;
    }
    const parked = this.job(todo);
    if (
      verdict.is === 'retry' &&
      needsNewSeat(parked) &&
      parked.progress.is === 'work' &&
      parked.seat !== null
    ) {
      // Held meanwhile, or the seat's end would be taken for a trouble.
      await this.hold(todo, seats.stop(parked.seat));
    }
    if (verdict.is === 'retry' || verdict.is === 'send-back')
      await this.hold(todo, unblock(controller, todo));
    const change = decide();
    const { seat, reviewer } = this.job(todo);
    if (verdict.is !== 'accept') seats.userActed(({ id }) => id === seat || id === reviewer?.seat);
    this.faults.delete(todo);
    this.changeJob(todo, change);
    this.plan(this.run.why?.kind === 'git' ? this.run.why : null);
  }

  /** Ends any check under way, and leaves seats and forks for the next engine. */
  async dispose(): Promise<void> {
    this.pushing.abort();
    await this.scheduler.stop();
    const tasks = [...this.tasks.values()];
    for (const { stop } of tasks) stop.abort();
    await Promise.all(tasks.map(({ done }) => done));
  }

  /** Gives the job no step until `work` is done. */
  private async hold(todo: string, work: Promise<void>): Promise<void> {
    const { stage, why } = this.job(todo);
    const done = work.finally(() => this.tasks.delete(todo));
    this.tasks.set(todo, {
      step: { do: 'wait', stage, why },
      stop: new AbortController(),
      done: done.catch(() => undefined),
    });
    await done;
  }

  /** Whether the run's own question has lost its file, and so is to be asked anew. */
  private askAgain(): boolean {
    const { asking } = this.run;
    const lost = asking !== null && !this.host.controller.environment.resolve(asking.question);
    if (lost) this.change({ asking: null });
    return lost;
  }

  private async tick(): Promise<void> {
    const { forks, seats, controller } = this.host;
    this.scheduler.soon(LOOK_MS);
    await seats.adopt(({ id }) =>
      this.run.jobs.some(({ shifts }) => shifts.some(({ seat }) => seat === id)),
    );
    const obstacle = await forks.obstacle(this.run.target);
    const pause = this.plan(obstacle && { kind: 'git', text: obstacle.text });
    this.grant();
    const bound = !pause && !this.run.asking && !this.run.stopping && boundReached(this.run);
    if (bound) {
      const { about, ...question } = bound;
      this.change({ asking: { about, question: await ask(controller, question) } });
    }
    if (this.run.jobs.some(({ progress }) => progress.is !== 'over') || this.tasks.size > 0) return;
    const isInTheWay =
      pause?.kind === 'record' || (pause !== null && this.run.target.to === 'files');
    if (isInTheWay && !this.run.stopping) return;
    const { land, pullRequest, stopping, jobs } = this.run;
    if (land === 'pr' && pullRequest === null && !stopping) {
      const { signal } = this.pushing;
      const opened = await openPullRequest(this.run, this.host, signal);
      // What was undone or reopened meanwhile has to be pushed too.
      if (!signal.aborted && this.run.jobs === jobs) this.change({ pullRequest: opened });
      return;
    }
    await this.host.sweep();
    const end = await endOf(this.run, this.host);
    this.save({ ...this.run, ...end });
    void this.scheduler.stop();
    this.host.ended(this.run);
  }

  /** Decides and starts every job's next step, with nothing in between. Returns what pauses the run. */
  private plan(git: Why | null): Why | null {
    const { controller, seats, forks } = this.host;
    const { environment } = controller;
    const run = withSeats(withRecord(this.run, environment), seats);
    const pause = git ?? recordPause(run, environment);
    const entries = factsOf(run, { environment, seats, forks }, pause).map(({ job, facts }) => {
      const [task, fault] = [this.tasks.get(job.todo), this.faults.get(job.todo)];
      // A commit hook may take minutes, in which the plan can be paused.
      if (facts.unwanted || (task?.step.do === 'land' && facts.hold)) task?.stop.abort();
      const faulty = fault && steadyNow() < fault.until;
      const busy = faulty ? ({ do: 'wait', stage: 'parked', why: fault.why } as const) : task?.step;
      return {
        job: faulty ? { ...job, stage: 'parked' as const, why: fault.why } : job,
        facts,
        busy,
      };
    });
    const scheduled = new Map(schedule(entries, run).map((each) => [each.job.todo, each]));
    const jobs = run.jobs.map((job) => scheduled.get(job.todo)?.job ?? job);
    const steps = [...scheduled.values()].filter(({ step }) => step.do !== 'wait');
    this.save({ ...run, jobs, ...statusOf({ ...run, jobs }, pause, steps.length > 0) });
    for (const { job, step } of steps) if (!this.tasks.has(job.todo)) this.begin(job.todo, step);
    return pause;
  }

  private begin(todo: string, step: Step): void {
    const stop = new AbortController();
    const done = execute(step, {
      ...this.host,
      run: this.run,
      variables: this.host.variables(),
      signal: stop.signal,
      job: () => this.job(todo),
      save: (change) => this.changeJob(todo, change),
      nextAgent: () => nextAgent(this.run),
    })
      .catch(
        (error: unknown) =>
          (stop.signal.aborted && step.do !== 'close') || this.failed(todo, step, error),
      )
      .catch((error: unknown) => this.host.log.error(messageOf(error)))
      .then(() => {
        this.tasks.delete(todo);
        this.poke();
      });
    this.tasks.set(todo, { step, stop, done });
  }

  private failed(todo: string, step: Step, error: unknown): void {
    const job = this.job(todo);
    const text = messageOf(error);
    const { environment } = this.host.controller;
    const passing = error instanceof Blocked || recordPause(this.run, environment) !== null;
    const why: Why = { kind: passing ? 'git' : 'error', text };
    this.faults.set(todo, { why, until: steadyNow() + (passing ? LOOK_MS : RETRY_MS) });
    if (passing) return;
    if (UNASKABLE.includes(step.do) || !isUnderWay(job))
      return this.host.log.error(`${jobLabel(job)}: ${text}`);
    const trouble = failedStep(job, text);
    this.changeJob(todo, { progress: { is: 'troubled', trouble, then: job.progress } });
    this.faults.delete(todo);
  }

  /** Carries the user's standing answer to each command that they have allowed for this run. */
  private grant(): void {
    const { allowed, jobs } = this.run;
    const shifts = allowed.length > 0 ? jobs.flatMap((job) => job.shifts) : [];
    for (const { seat } of shifts.filter(({ to }) => to === null)) {
      const folder = this.host.seats.find(seat)?.launch.folder;
      const permissions = folder === undefined ? undefined : new Permissions(folder);
      for (const { id, kind, subject } of permissions?.pending() ?? []) {
        if (kind === 'command' && allowed.includes(subject))
          permissions?.answer(id, { allowed: true, text: null });
      }
    }
  }

  private job(todo: string): Job {
    const job = this.run.jobs.find((each) => each.todo === todo);
    if (job) return job;
    throw new Refusal(`${todo} is not in this run.`);
  }

  private changeJob(todo: string, change: Partial<Job>): void {
    this.change({
      jobs: this.run.jobs.map((job) => (job.todo === todo ? { ...job, ...change } : job)),
    });
  }

  private save(run: Run): void {
    // An event that changes nothing can be read again, so its being read is not worth a write.
    const text = JSON.stringify({ ...run, read: run.read.log });
    if (text !== this.written) writeRun(this.host.controller.environment.state, run);
    this.run = run;
    if (text === this.written) return;
    this.written = text;
    this.host.changed();
  }
}
