// A world for `reduce` and `decide` with no processes: every choice comes from a list of numbers.
import {
  type AgentSession,
  CLEAN_PASS,
  NOTHING_FOUND,
} from '../../../src/engine/runs/model/attempt';
import { claimsOf } from '../../../src/engine/runs/model/claims';
import { decide, isSuperseded } from '../../../src/engine/runs/model/decide';
import { objectionTo } from '../../../src/engine/runs/model/decisions';
import {
  type BatchMember,
  eventsBefore,
  laneOf,
  type RunEffect,
} from '../../../src/engine/runs/model/effect';
import type { AttemptEvent, JobDecision, RunEvent } from '../../../src/engine/runs/model/events';
import type { RunFacts, SeatFacts } from '../../../src/engine/runs/model/facts';
import { MAX_CHECK_RUNS } from '../../../src/engine/runs/model/limits';
import { reduce } from '../../../src/engine/runs/model/reduce';
import { newJob } from '../../../src/engine/runs/model/job';
import { initialRun } from '../../../src/engine/runs/model/run';
import type { Run, RunOptions } from '../../../src/engine/runs/model/run';
import { progressOf } from '../../../src/engine/runs/model/status';
import { budgetProblem } from '../../../src/engine/runs/model/usage';

export const AGENT = { name: 'fake', kind: 'fake', command: '', args: [] };
export const STRONG = { ...AGENT, name: 'strong' };
const SKIPS = { kind: 'tests-removed', text: 'Skips', paths: [] } as const;
const RESTING: SeatFacts = { is: 'resting', halt: null };

export interface Setting {
  /** For each to-do, the earlier one that it comes after. */
  after: (number | null)[];
  options: Partial<RunOptions>;
  checkEach?: boolean;
  /** For each to-do, the agent that it names. */
  names?: (string | null)[];
  /** Whether a tree fails the check, where that is not left to luck. */
  fails?: (tree: string) => boolean;
}

export class Simulation {
  run: Run;
  readonly first: Run;
  readonly log: RunEvent[] = [];
  readonly busy = new Map<string, RunEffect>();
  readonly seats = new Map<string, SeatFacts>();
  /** Each fork's work: 0 for none. */
  readonly forks = new Map<string, { work: number; landed: boolean; kept: number }>();
  /** The to-dos in the order in which they landed, with the tree that did. */
  readonly landings: { todo: string; tree: string }[] = [];
  readonly passedTrees = new Set<string>();
  /** The work that has a secret, or passes only by a weakened test. */
  readonly unsound = new Set<string>();
  readonly closed = new Set<string>();
  /** By to-do, or for a rival by to-do and fork: the effects that were begun since the user last decided on it. */
  readonly begun = new Map<string, string[]>();
  readonly violations: string[] = [];
  /** The trees that the check was run on, without its reruns. */
  readonly checked: string[] = [];
  /** The branch's tree, which also stands for its commit. */
  target = 'base';
  private counter = 0;

  constructor(private readonly setting: Setting) {
    const options = {
      agents: [AGENT],
      named: [],
      escalate: null,
      atOnce: 2,
      attempts: 1,
      check: 'test',
      reviewer: null,
      review: false,
    };
    this.first = this.run = initialRun({
      id: 'run',
      env: 'main',
      plan: 'plan/1',
      todos: [],
      label: 'plan 1',
      title: 'Plan',
      options: { ...options, land: 'branch', budget: null, preflight: true, ...setting.options },
      chosen: {},
      standalone: true,
      sandboxChecks: false,
      maxAdded: 5,
      maxAgents: 8,
      batches: !setting.checkEach,
      target: { to: 'branch', branch: 'vis/plan' },
      isolated: true,
      from: 'main',
      continues: false,
      notes: [],
      jobs: setting.after.map((_, n) => newJob({ todo: `todo/${n}`, n, title: '' })),
      tip: this.target,
      read: { log: null, id: 0 },
      started: 0,
    });
  }

  get facts(): RunFacts {
    const hold = (todo: string) => {
      const earlier = this.setting.after[Number(todo.slice(5))] ?? null;
      const isHeld = earlier !== null && !this.closed.has(`todo/${earlier}`);
      return isHeld ? ({ kind: 'after', text: 'comes after' } as const) : null;
    };
    return {
      recordPause: null,
      tip: this.target,
      busy: new Map(this.busy),
      hold,
      agentOf: (todo) => this.setting.names?.[Number(todo.slice(5))] ?? null,
      ready: () => this.run.jobs.map(({ todo }) => todo).filter((todo) => !hold(todo)),
      seat: (id) => this.seats.get(id)!,
      fork: (id) =>
        !this.forks.has(id) ? 'missing' : this.forks.get(id)!.landed ? 'landed' : 'whole',
    };
  }

  get attempts() {
    return this.run.jobs.flatMap(({ attempts }) => attempts);
  }

  get progress() {
    return progressOf(this.run, { ...this.facts, busy: new Map() });
  }

  apply(...events: RunEvent[]) {
    this.log.push(...events);
    this.run = events.reduce(reduce, this.run);
  }

  /** What the driver does in one tick. */
  tick() {
    for (const { attempts, todo } of this.run.jobs)
      for (const { fork, version, sessions } of attempts)
        for (const session of sessions)
          if (session.to === null && !('halt' in this.seats.get(session.seat)!))
            this.apply({
              type: 'SessionChanged',
              todo,
              fork,
              version,
              session: { ...session, to: 1 },
            });
    for (let round = 0; ; round++) {
      if (round > 100) throw new Error('decide() never comes to rest.');
      const decided = decide(this.run, this.facts);
      const before = this.run;
      this.apply(...decided.flatMap((each) => (each.do === 'record' ? each.event : [])));
      if (this.run !== before) continue;
      for (const effect of decided) if (effect.do !== 'record') this.begin(effect);
      return;
    }
  }

  private begin(effect: RunEffect) {
    if (this.busy.has(laneOf(effect))) this.violations.push(`two effects in ${laneOf(effect)}`);
    const isPaid = ['start-agent', 'start-reviewer', 'prompt'].includes(effect.do);
    if (isPaid && budgetProblem(this.run)) this.violations.push(`${effect.do} past the budget`);
    if ('todo' in effect) this.count(effect, effect.do);
    if (effect.do === 'check') for (const other of effect.others) this.count(other, 'check');
    this.apply(...eventsBefore(effect));
    this.busy.set(laneOf(effect), effect);
  }

  private count({ todo, fork }: { todo: string; fork: string }, what: string) {
    const key = this.attempts.find((each) => each.fork === fork)!.rival ? `${todo} ${fork}` : todo;
    this.begun.set(key, [...(this.begun.get(key) ?? []), what]);
  }

  /** Ends an effect. `luck` 0 is the happy outcome. With `crash`, its result is never reported. */
  finish(effect: RunEffect, luck: number, crash = false) {
    this.busy.delete(laneOf(effect));
    // An effect that was cut short may have got to its end all the same.
    if (isSuperseded(effect, this.run, this.facts) && luck % 2 === 1) return;
    const events =
      'fork' in effect ? this.outcomeOf(effect, luck) : this.wholeOutcomeOf(effect, luck);
    this.apply(
      ...events.filter(({ type }) => !crash || type === 'AgentStarted' || type === 'Kept'),
    );
  }

  private wholeOutcomeOf(effect: Exclude<RunEffect, { fork: string }>, luck: number): RunEvent[] {
    if (effect.do === 'end') return [{ type: 'Ended', at: 1, report: null, gone: [] }];
    if (effect.do === 'audit-branch')
      return [{ type: 'TargetMoved', tip: this.target, missing: [] }];
    if (!('round' in effect)) throw new Error(`Not simulated: ${effect.do}`);
    const { round } = effect;
    if (effect.do === 'add-fix')
      return [
        { type: 'FixAdded', round, job: { todo: `todo/${100 + round}`, n: null, title: '' } },
      ];
    if (luck < 7 && !this.setting.fails?.(this.target)) {
      this.passedTrees.add(this.target);
      return [{ type: 'PreflightPassed', round, tree: this.target, checkMs: 1 }];
    }
    return [
      { type: 'PreflightFailed', round, failure: { step: 'check', output: 'red', hint: null } },
    ];
  }

  private outcomeOf(effect: Extract<RunEffect, { fork: string }>, luck: number): RunEvent[] {
    const { todo, fork: id, version } = effect;
    const on = (...events: AttemptEvent[]) =>
      events.map((each) => ({ ...each, todo, fork: id, version }));
    const attempt = this.attempts.find(({ fork }) => fork === id)!;
    const fork = this.forks.get(id);
    const landed = (tree: string, parent: string | null = null) =>
      on({
        type: 'Landed',
        parent,
        change: {
          before: 'x',
          after: tree,
          commit: tree,
          files: [],
          count: 1,
          added: 1,
          removed: 0,
          at: 1,
        },
      });
    if (!fork && ['start-agent', 'prompt', 'propose', 'check', 'land'].includes(effect.do))
      return on({
        type: 'Asked',
        question: { kind: 'error', text: 'no fork', detail: '', waives: null },
      });
    switch (effect.do) {
      case 'fork':
        if (!fork) this.forks.set(id, { work: 0, landed: false, kept: 0 });
        return on({ type: 'ForkReady', resumed: false });
      case 'start-agent':
      case 'start-reviewer': {
        const reviews = effect.do === 'start-reviewer';
        const seat = `fake-${++this.counter}`;
        this.seats.set(seat, RESTING);
        const unknown = { usage: null, conversation: null, transcript: null };
        const session: AgentSession = {
          seat,
          agent: 'fake',
          kind: 'fake',
          reviews,
          from: 0,
          to: null,
          ...unknown,
        };
        return on({
          type: 'AgentStarted',
          session,
          ...(reviews && { work: effect.proposal.work, compares: effect.compares }),
        });
      }
      case 'prompt':
        return attempt.seat
          ? on({ type: 'Prompted', seat: attempt.seat, sent: attempt.feedback.length })
          : [];
      case 'propose': {
        if (luck === 9)
          return on({ type: 'Rejected', feedback: { by: 'conflict', summary: '', detail: '' } });
        const work = `${id}@${fork!.work}`;
        const { target: onto } = this;
        const proposal = { work, onto, history: onto, merged: `${onto}+${work}`, changes: [] };
        // The same work is always found to be the same.
        if (luck === 8 && attempt.inspected !== work) this.unsound.add(`secret ${work}`);
        const secret = { kind: 'secret', text: 'A secret', paths: [], keys: [] } as const;
        if (luck === 7 && attempt.inspected !== work) this.unsound.add(`weakened ${work}`);
        const testEdits = this.unsound.has(`weakened ${work}`) ? [SKIPS] : [];
        const blockers = this.unsound.has(`secret ${work}`) ? [secret] : [];
        return on({
          type: 'Proposed',
          proposal,
          inspection: { ...NOTHING_FOUND, blockers, testEdits: testEdits },
          warnings: [],
        });
      }
      case 'check': {
        const { work, merged } = effect.proposal;
        if (effect.others.length > 0) return this.outcomeOfBatch([effect, ...effect.others], luck);
        const passes = this.runCheck(merged, luck);
        const isWeakened = passes && this.unsound.has(`weakened ${work}`);
        const holds = isWeakened ? [SKIPS] : [];
        const extraRuns = isWeakened ? MAX_CHECK_RUNS - 1 : luck >= 4 ? 1 : 0;
        for (let extra = 0; extra < extraRuns; extra++) {
          this.count(effect, 'check');
          this.apply(
            ...on({ type: 'Counted', what: 'checks' }, { type: 'CheckNoticed', text: 'again' }),
          );
        }
        const failure = passes ? null : 'failed';
        return on({ type: 'Checked', ...CLEAN_PASS, failure, flaky: luck === 4, holds });
      }
      case 'land': {
        const { work, onto, merged } = effect.proposal;
        if (work !== `${id}@${fork!.work}`) return on({ type: 'Outdated', by: 'work' });
        if (onto !== this.target) return on({ type: 'Outdated', by: 'target' });
        if (attempt.rival?.pickedBy === null) this.violations.push(`${id} landed unpicked`);
        if (!fork!.landed) this.landings.push({ todo, tree: (this.target = merged) });
        fork!.landed = true;
        return landed(merged, onto);
      }
      case 'confirm-landing':
        return landed(this.landings.find((each) => each.todo === todo)!.tree);
      case 'close-todo':
        this.closed.add(todo);
        return [{ type: 'Recorded', todo }];
      case 'stop-seat':
        this.seats.set(effect.seat, { is: 'ended', why: null });
        return [];
      case 'close': {
        const job = this.run.jobs.find((each) => each.todo === todo)!;
        if (fork?.landed && job.end !== 'landed') this.violations.push(`${todo} landed unnoticed`);
        const isKept = fork && !fork.landed && fork.work > 0;
        this.forks.delete(id);
        return on(...(isKept ? [{ type: 'Kept', kept: `refs/vis/${id}` } as const] : []), {
          type: 'Closed',
        });
      }
    }
  }

  private outcomeOfBatch(members: BatchMember[], luck: number): RunEvent[] {
    let tree = members[0].proposal.onto;
    const trees = members.map(({ proposal }) => (tree += `+${proposal.work}`));
    if (!this.runCheck(tree, luck))
      return [{ type: 'BatchFailed', tree, forks: members.map(({ fork }) => fork) }];
    const batch = { todos: members.map(({ todo }) => todo), tree };
    return members.map(({ todo, fork, version }, at) => ({
      type: 'Checked',
      todo,
      fork,
      version,
      ...CLEAN_PASS,
      merged: trees[at],
      batch,
    }));
  }

  private runCheck(tree: string, luck: number) {
    const passes = luck < 6 && !this.setting.fails?.(tree);
    this.checked.push(tree);
    if (passes) this.passedTrees.add(tree);
    return passes;
  }

  /** The seats that may take a turn: those that the run lets their drivers prompt. */
  get promptable() {
    const claims = Object.entries(claimsOf(this.run).todos);
    return claims.flatMap(([todo, claim]) =>
      (claim?.rivals ?? [claim]).flatMap((each) =>
        each?.promptable && this.seats.get(each.promptable)?.is === 'resting'
          ? { todo, seat: each.promptable }
          : [],
      ),
    );
  }

  /** One turn of an agent. `luck` 0 does the job. */
  turn({ todo, seat }: { todo: string; seat: string }, luck: number) {
    const attempt = this.attempts.find(({ sessions }) =>
      sessions.some((each) => each.seat === seat),
    )!;
    const on = (event: AttemptEvent) =>
      this.apply({ ...event, todo, fork: attempt.fork, version: attempt.version });
    const session = attempt.sessions.find((each) => each.seat === seat)!;
    const usage = { tokens: 1, cost: (session.usage?.cost ?? 0) + 1 };
    on({ type: 'SessionChanged', session: { ...session, usage } });
    if (luck === 9) return void this.seats.set(seat, { is: 'lost', why: 'It crashed.' });
    // It did nothing, and its driver reminds it.
    if (luck >= 7)
      return (
        this.count({ todo, fork: attempt.fork }, 'prompt'),
        on({ type: 'Counted', what: 'prompts' })
      );
    const compared = Object.entries(attempt.reviewer?.compares ?? {});
    if (seat !== attempt.seat && compared.length > 0) {
      const [fork, work] = compared.at(-1 - (luck % compared.length))!;
      const ref = {
        todo,
        fork,
        version: this.attempts.find((each) => each.fork === fork)!.version,
      };
      const review = { words: 'The best', notes: [] };
      const feedback = { by: 'reviewer', summary: '', detail: '' } as const;
      if (luck < 5)
        return this.apply({ ...ref, type: 'Picked', by: 'reviewer', approves: { work, review } });
      return this.apply(
        { ...ref, type: 'Picked', by: 'reviewer' },
        { ...ref, type: 'Rejected', feedback },
      );
    }
    if (seat !== attempt.seat) {
      if (luck < 5) return on({ type: 'Reviewed', review: { words: null, notes: [] } });
      return on({ type: 'Rejected', feedback: { by: 'reviewer', summary: '', detail: '' } });
    }
    if (luck === 6) this.forks.delete(attempt.fork);
    const fork = this.forks.get(attempt.fork);
    if (fork) fork.work++;
    on({ type: 'Submitted', outcome: 'done', message: null });
  }

  /** Someone else changes the target, or a process changes a fork. */
  disturb(pick: number) {
    const forks = [...this.forks.values()].filter(({ landed }) => !landed);
    if (pick % 2 === 0 || forks.length === 0) this.target += `+user${++this.counter}`;
    else forks[pick % forks.length].work++;
  }

  decideJob(
    pick: number,
    is: JobDecision['is'],
    more: { attempt?: number; attempts?: number } = {},
  ) {
    const job = this.run.jobs[pick % this.run.jobs.length];
    const decision = { is, words: 'No', ...more };
    if (objectionTo(decision, job, this.progress.jobs.get(job.todo)!)) return false;
    for (const key of this.begun.keys()) if (key.split(' ')[0] === job.todo) this.begun.delete(key);
    this.apply({ type: 'JobDecided', todo: job.todo, decision, replaceSeat: false });
    return true;
  }

  answerRun(pick: number) {
    const answers = this.progress.question?.answers ?? [];
    const decision = answers[pick % answers.length]?.decision('1000');
    if (decision?.is === 'change' && decision.chosen.check) this.begun.clear();
    if (decision?.is === 'put-back') this.begun.clear();
    if (decision) this.apply({ type: 'RunDecided', decision });
    return !!decision;
  }
}

export type Move = [kind: string, pick: number, luck: number];

export function play(world: Simulation, [kind, pick, luck]: Move) {
  const [effects, seats] = [[...world.busy.values()], world.promptable];
  if (kind === 'finish' && effects.length > 0) world.finish(effects[pick % effects.length], luck);
  if (kind === 'turn' && seats.length > 0) world.turn(seats[pick % seats.length], luck);
  if (kind === 'crash') for (const effect of effects) world.finish(effect, luck, true);
  if (kind === 'disturb') world.disturb(pick);
  if (kind === 'answer') world.answerRun(pick);
  if (kind === 'accept' || kind === 'retry' || kind === 'send-back' || kind === 'skip')
    world.decideJob(pick, kind);
  if (kind === 'pick')
    world.decideJob(pick, luck < 7 ? 'accept' : 'send-back', { attempt: 1 + (luck % 3) });
  if (kind === 'try-several') world.decideJob(pick, 'retry', { attempts: 2 });
  world.tick();
}

/** Lets everything go as `luck` has it, with no user, until nothing moves. */
export function settle(
  world: Simulation,
  luck: { effect: number; propose?: number; turn: number },
  check = () => {},
) {
  for (let step = 0; world.busy.size > 0 || world.promptable.length > 0; step++) {
    if (step > 5000) throw new Error('The run never comes to rest.');
    const effect = [...world.busy.values()][step % world.busy.size];
    const outcome = (effect?.do === 'propose' && luck.propose) || luck.effect;
    play(world, effect ? ['finish', step, outcome] : ['turn', step, luck.turn]);
    check();
  }
}

export function started(setting: Setting) {
  const world = new Simulation(setting);
  world.tick();
  return world;
}
