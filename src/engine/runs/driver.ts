import { setTimeout as sleep } from 'node:timers/promises';
import { Blocked } from '../forks/git/obstacle';
import { messageOf } from '../system/errors';
import type { Log } from '../system/log';
import { Scheduler } from '../system/scheduler';
import { isRecordAway } from '../workflow/away';
import type { EffectContext } from './effects/context';
import { perform } from './effects/perform';
import { answerAllowedCommands } from './effects/permissions';
import { RecordChanged } from './effects/record';
import { recordFacts, seatFactsOf } from './facts';
import { LostClosings } from './lost-closings';
import { isOpenAttempt } from './model/attempt';
import { decide, isSuperseded, NEEDS_SLOT, slotDemandOf } from './model/decide';
import { eventsBefore, laneOf, type RunEffect } from './model/effect';
import type { AttemptEvent, RunEvent } from './model/events';
import type { RunFacts } from './model/facts';
import { stepFailed } from './model/problems';
import { reduce } from './model/reduce';
import type { LogCursor, Run } from './model/run';
import type { SlotDemand } from './model/shares';
import { eventsFor, readRecord, sessionEvents, todoEvents } from './observe';
import { saveEvents, writeClaims } from './store/run-files';

/** Git tells nobody when it changes, so a run compares its files this often. That starts no process. */
const POLL_MS = 1000;
/** The longest wait before an effect that keeps failing is tried again. */
const MAX_BACKOFF_MS = 15_000;
/** A failure of these cannot be put to the user as a question about the work. */
const CLEAN_UP: readonly string[] = ['close', 'close-todo', 'stop-seat', 'confirm-landing'];

export interface RunDriverHost extends Pick<
  EffectContext,
  'controller' | 'seats' | 'unconfinedForks' | 'config' | 'limits'
> {
  readonly log: Log;
  forks(run: Run): EffectContext['forks'];
  variables(): EffectContext['variables'];
  changed(run: Run): void;
  /** Clears away the forks that no run names. */
  sweep(): Promise<void>;
}

interface Task {
  readonly effect: RunEffect;
  readonly stop: AbortController;
  readonly done: Promise<void>;
}

/** The one writer of a run: it observes, has `decide` choose, and has the effects carried out. */
export class RunDriver {
  private readonly scheduler: Scheduler;
  /** By lane: the effect under way, and how often in a row its effects have failed. */
  private readonly tasks = new Map<string, Task>();
  private readonly failures = new Map<string, number>();
  /** It runs ahead of the run's own, as an event that means nothing to the run is not worth a write. */
  private cursor: LogCursor;
  private git: { stamp: string; tip: string | null } = { stamp: '', tip: null };
  private record: { key: string; facts: ReturnType<typeof recordFacts> } | undefined;
  private seenTodos: unknown[] = [];
  private readonly lostClosings = new LostClosings();

  constructor(
    public run: Run,
    readonly host: RunDriverHost,
  ) {
    this.cursor = run.read;
    this.scheduler = new Scheduler(() => this.tick(), host.log);
    host.limits.join(this);
    this.poke();
  }

  slotDemand(): SlotDemand {
    return slotDemandOf(this.run, this.facts());
  }

  poke(): void {
    this.scheduler.soon();
  }

  /** Applies events as one change. If this throws, the run is as it was. */
  apply(...events: RunEvent[]): void {
    const { state } = this.host.controller.environment;
    if (events.reduce(reduce, this.run) === this.run) return;
    this.run = saveEvents(state, this.run, events);
    if (this.run.ended === null) writeClaims(state, this.run);
    else void this.stopTicking();
    this.host.changed(this.run);
    this.poke();
  }

  /** Brings the run up to date with the record and its seats, and gives the facts as they are now. */
  observe(): RunFacts {
    const { environment } = this.host.controller;
    const { events, cursor } = readRecord(environment, this.cursor);
    environment.record.catchUp();
    const observed: RunEvent[] = [];
    let { run } = this;
    const add = (found: readonly RunEvent[]): void => {
      run = found.reduce(reduce, run);
      observed.push(...found);
    };
    // A to-do that an event has added must be a job before a later event can be about it.
    const todos = [environment.all('todo'), environment.all('plan'), isRecordAway(environment)];
    if (todos.some((each, at) => each !== this.seenTodos[at])) add(todoEvents(run, environment));
    for (const event of events) add(eventsFor(run, event, environment));
    add(sessionEvents(run, this.host.seats, Date.now()));
    if (run !== this.run) this.apply(...observed, { type: 'RecordRead', read: cursor });
    [this.cursor, this.seenTodos] = [cursor, todos];
    return this.facts();
  }

  /** Ends the effects under way, and leaves seats and forks for the next engine. */
  async dispose(): Promise<void> {
    await this.stopTicking();
    const tasks = [...this.tasks.values()];
    for (const { stop } of tasks) stop.abort();
    await Promise.all(tasks.map(({ done }) => done));
  }

  private stopTicking(): Promise<void> {
    this.host.limits.leave(this);
    return this.scheduler.stop();
  }

  private async tick(): Promise<void> {
    const { seats, controller } = this.host;
    this.scheduler.soon(POLL_MS);
    const own = this.run.jobs
      .flatMap(({ attempts }) => attempts.filter(isOpenAttempt))
      .flatMap(({ sessions }) => sessions.flatMap(({ seat, to }) => (to === null ? seat : [])));
    await seats.adopt(({ id }) => own.includes(id));
    await this.lookAtGit();
    await this.lostClosings.repair(this.run, controller, this.host.forks(this.run));
    if (this.run.ended !== null) return;
    writeClaims(controller.environment.state, this.run);
    this.act(this.observe());
    answerAllowedCommands(this.run, own, seats);
  }

  private act(first: RunFacts): void {
    this.apply({ type: 'SlotsShared', slots: this.host.limits.slotsFor(this) });
    let [facts, decided] = [first, decide(this.run, first)];
    for (;;) {
      const events = decided.flatMap((each) => (each.do === 'record' ? each.event : []));
      const before = this.run;
      this.apply(...events);
      if (this.run === before) break;
      facts = this.facts();
      decided = decide(this.run, facts);
    }
    for (const { effect, stop } of this.tasks.values())
      if (isSuperseded(effect, this.run, facts)) stop.abort();
    for (const effect of decided) if (effect.do !== 'record') this.begin(effect);
  }

  private async lookAtGit(): Promise<void> {
    const { target } = this.run;
    const forks = this.host.forks(this.run);
    const stamp = await forks.gitStamp(target);
    if (stamp === this.git.stamp) return;
    const [obstacle, tip] = await Promise.all([
      forks.obstacle(target),
      target.to === 'branch' ? forks.tip(target.branch) : null,
    ]);
    if (obstacle !== this.run.obstacle) this.apply({ type: 'ObstacleChanged', obstacle });
    this.git = { stamp, tip };
  }

  private facts(): RunFacts {
    const { run, host } = this;
    const { environment } = host.controller;
    const forks = host.forks(run);
    const state = [
      environment.record.revision,
      isRecordAway(environment),
      environment.isOn('todos'),
    ];
    const key = [...state, this.cursor.id, run.jobs.length].join();
    if (this.record?.key !== key) this.record = { key, facts: recordFacts(run, environment) };
    return {
      ...this.record.facts,
      tip: this.git.tip,
      busy: new Map([...this.tasks].map(([lane, { effect }]) => [lane, effect])),
      seat: (id) => seatFactsOf(host.seats.find(id)),
      fork(id) {
        const fork = forks.find(id);
        return !fork ? 'missing' : fork.landed() ? 'landed' : 'whole';
      },
    };
  }

  private begin(effect: RunEffect): void {
    this.apply(...eventsBefore(effect));
    if (NEEDS_SLOT.includes(effect.do)) this.host.limits.noteSlotTaken(this);
    const lane = laneOf(effect);
    const stop = new AbortController();
    const done = this.carryOut(effect, stop.signal)
      .catch((error: unknown) => this.host.log.error(messageOf(error)))
      .then(() => {
        this.tasks.delete(lane);
        this.poke();
      });
    this.tasks.set(lane, { effect, stop, done });
  }

  private async carryOut(effect: RunEffect, signal: AbortSignal): Promise<void> {
    const { host, run } = this;
    const lane = laneOf(effect);
    const report = (event: RunEvent): void => this.apply(event);
    try {
      if (effect.do === 'end') await host.sweep();
      const [forks, variables] = [host.forks(run), host.variables()];
      await perform(effect, { ...host, run, forks, variables, signal, report });
      this.failures.delete(lane);
      this.reportOn(effect, { type: 'Delayed', delay: null });
      if (lane === 'run' && this.run.ended === null)
        this.apply({ type: 'RunDelayed', error: null });
    } catch (error) {
      if (signal.aborted && !CLEAN_UP.includes(effect.do)) return;
      const failures = (this.failures.get(lane) ?? 0) + 1;
      this.failures.set(lane, failures);
      const backoff = Math.min(250 * 2 ** failures, MAX_BACKOFF_MS);
      const pause = (): Promise<unknown> => sleep(backoff, null, { signal }).catch(() => null);
      try {
        if (!this.reportFailure(effect, error)) await pause();
      } catch (unwritable) {
        await pause();
        throw unwritable;
      }
    }
  }

  /** Whether the failure has become a question. Otherwise the effect is tried again. */
  private reportFailure(effect: RunEffect, error: unknown): boolean {
    const text = messageOf(error);
    const isTransient =
      error instanceof Blocked ||
      error instanceof RecordChanged ||
      isRecordAway(this.host.controller.environment);
    if (isTransient || CLEAN_UP.includes(effect.do)) {
      if (!isTransient) this.host.log.error(text);
      const kind = isTransient ? 'git' : 'error';
      this.reportOn(effect, { type: 'Delayed', delay: { kind, text } });
      return false;
    }
    if ('fork' in effect) {
      this.reportOn(effect, { type: 'Asked', question: stepFailed('cannot go on', text) });
    } else if ('round' in effect) {
      const failure = { step: 'setup', output: text, hint: null } as const;
      this.apply({ type: 'PreflightFailed', round: effect.round, failure });
    } else this.apply({ type: 'RunDelayed', error: text });
    return 'fork' in effect || 'round' in effect;
  }

  private reportOn(effect: RunEffect, event: AttemptEvent): void {
    if (!('fork' in effect)) return;
    const { todo, fork, version } = effect;
    this.apply({ ...event, todo, fork, version });
  }
}
