import { createHash } from 'node:crypto';
import { counted, oneLine } from '../../system/text';
import { type Attempt, isOpenAttempt } from './attempt';
import type { Decided, RunEffect, WholeRunEffect } from './effect';
import type { AttemptRef, RunEvent } from './events';
import type { RunFacts, WaitReason } from './facts';
import { isOver, isQueued, type Job, jobLabel } from './job';
import { MAX_PREFLIGHT_STARTS, maxUnderWay } from './limits';
import { needsTipCheck, shareMergeLock } from './merge-queue';
import { nextStep, type ScheduledAttempt } from './next-step';
import { pickAmongRivals } from './pick';
import { commandFor, jobOf, type Run, workerNamed } from './run';
import {
  attemptsFor,
  availableAgents,
  hasBranchMovedExternally,
  hasUncheckedTip,
  isLimited,
  pauseOf,
  preflightHold,
  requiredAgent,
  surplusJobs,
} from './scheduling';
import type { SlotDemand } from './shares';
import { budgetProblem } from './usage';

export const NEEDS_SLOT: readonly string[] = ['fork', 'start-agent', 'prompt'];
const OWN_SLOT: WaitReason = { kind: 'slot', text: 'waits for a slot' };
const SHARED_SLOT: WaitReason = {
  kind: 'slot',
  text: 'waits for a slot under runs.max_agents',
  ends: true,
};

/**
 * What the run is to do now. Apply the events first: the effects that come with them were decided
 * without them, so decide again until there are none.
 */
export function decide(run: Run, facts: RunFacts): Decided[] {
  if (run.ended !== null) return [];
  const scheduled = schedule(run, facts);
  const own = scheduled.flatMap(({ job, attempt, step }): Decided | [] => {
    if (step.do === 'wait' || facts.busy.has(attempt.fork)) return [];
    const ref = { todo: job.todo, fork: attempt.fork, version: attempt.version };
    return step.do === 'record' ? record({ ...step.event, ...ref }) : { ...step, ...ref };
  });
  const checksTip = needsTipCheck(run, scheduled) && !pauseOf(run, facts);
  return [
    ...own,
    ...readyAgents(run, scheduled, facts).map(record),
    ...startNextJob(run, scheduled, facts).map(record),
    ...(checksTip ? [record({ type: 'TipUnchecked' })] : []),
    ...(facts.busy.has('preflight') ? [] : preflightStep(run, facts)),
    ...(facts.busy.has('run') ? [] : wholeRunStep(run, facts)),
  ];
}

/** Whether an effect that is under way should be cut short. */
export function isSuperseded(effect: RunEffect, run: Run, facts: RunFacts): boolean {
  if ('round' in effect) return run.stopping || effect.round !== run.preflight.round;
  if (!('fork' in effect))
    return effect.do === 'publish' && (run.stopping || !run.jobs.every(isOver));
  const current = ({ todo, fork, version }: AttemptRef): Attempt | undefined =>
    jobOf(run, todo)?.attempts.find((each) => each.fork === fork && each.version === version);
  const attempt = current(effect);
  if (!attempt || (effect.do === 'check' && !effect.others.every(current))) return true;
  // A commit hook may take minutes, in which the user can pause the plan.
  return effect.do === 'land' && !facts.recordPause && !!facts.hold(effect.todo, attempt.seat);
}

/** Each open attempt's next step, with the slots and the merge lock shared out. */
export function schedule(run: Run, facts: RunFacts): ScheduledAttempt[] {
  const overBudget = budgetProblem(run);
  const all: ScheduledAttempt[] = [];
  for (const job of run.jobs) {
    for (const attempt of job.attempts) {
      if (!isOpenAttempt(attempt)) continue;
      const busy = facts.busy.get(attempt.fork);
      const step =
        busy && 'fork' in busy ? busy : nextStep({ run, job, attempt, facts, overBudget });
      all.push({ job, attempt, step });
    }
  }
  pickAmongRivals(run, all, facts);
  const wantSlot = all.filter(
    ({ attempt, step }) => NEEDS_SLOT.includes(step.do) && !facts.busy.has(attempt.fork),
  );
  const free = slotsOf(run) - (all.filter(holdsSlot).length - wantSlot.length);
  for (const each of wantSlot.slice(Math.max(free, 0)))
    each.step = { do: 'wait', stage: 'queued', why: run.slots === null ? OWN_SLOT : SHARED_SLOT };
  startEachAgentOnceFirst(run, all, facts);
  shareMergeLock(run, all, facts);
  return all;
}

/** What keeps the run from starting a to-do that the record does not hold. */
export function startHold(
  run: Run,
  open: readonly Attempt[],
  facts: RunFacts,
): (job: Job) => WaitReason | null {
  const [pause, overBudget, surplus] = [pauseOf(run, facts), budgetProblem(run), surplusJobs(run)];
  const merging = run.jobs.find(({ merges, end }) => merges && end === null);
  const hasAgent = availableAgents(run, open, facts).length > 0;
  return (job) => {
    const { todo } = job;
    const held = pause ?? preflightHold(run, todo, 'work');
    if (held) return held;
    if (merging && merging !== job)
      return { kind: 'after', text: `waits for ${jobLabel(merging)}` };
    if (overBudget && !job.merges) return { kind: 'budget', text: overBudget };
    if (surplus.has(todo))
      return {
        kind: 'additions',
        text: `agents added more than ${counted(run.maxAdded, 'to-do')}`,
      };
    const required = requiredAgent(run, job, facts);
    if (required !== null) {
      if (isLimited(required, open, facts))
        return { kind: 'agents', text: `waits for ${required}, which is at a limit` };
      const text = `names the agent "${oneLine(required, 40)}", which this run does not have. To add it: ${commandFor(run, 'run')}`;
      return workerNamed(run.options, required) ? null : { kind: 'error', text };
    }
    return hasAgent ? null : { kind: 'agents', text: 'every agent is at a limit' };
  };
}

/** What the run would use of the slots that all runs share, if it were the only one. */
export function slotDemandOf(run: Run, facts: RunFacts): SlotDemand {
  const alone = { ...run, slots: null };
  const all = schedule(alone, facts);
  const holding = all.filter(holdsSlot);
  const atWork = holding.filter(({ attempt, step }) =>
    step.do === 'wait' ? step.stage === 'working' : facts.busy.has(attempt.fork),
  );
  return { inUse: atWork.length, wanted: holding.length + startNextJob(alone, all, facts).length };
}

function slotsOf({ slots, options }: Run): number {
  return Math.min(slots ?? Infinity, options.atOnce);
}

function holdsSlot({ step }: ScheduledAttempt): boolean {
  if (step.do !== 'wait') return NEEDS_SLOT.includes(step.do);
  return step.stage === 'working' || step.why?.kind === 'agents';
}

/** An agent that needs a login, or trust in the folder, should ask once and not in every seat. */
function startEachAgentOnceFirst(run: Run, all: ScheduledAttempt[], facts: RunFacts): void {
  for (const name of new Set(all.map(({ attempt }) => attempt.agent.name))) {
    if (run.readyAgents.includes(name)) continue;
    const own = all.filter(({ attempt }) => attempt.agent.name === name);
    const first =
      own.find(({ attempt }) => attempt.sessions.some(({ reviews }) => !reviews)) ??
      own.find(({ step, attempt }) => step.do === 'start-agent' && facts.busy.has(attempt.fork)) ??
      own.find(({ step }) => step.do === 'start-agent');
    const why: WaitReason = { kind: 'agents', text: `waits for ${name} to start once` };
    for (const each of own) {
      if (each !== first && each.step.do === 'start-agent')
        each.step = { do: 'wait', stage: 'queued', why };
    }
  }
}

function readyAgents(run: Run, all: readonly ScheduledAttempt[], facts: RunFacts): RunEvent[] {
  const started = all.filter(({ attempt: { agent, seat, submission } }) => {
    if (seat === null || run.readyAgents.includes(agent.name)) return false;
    const status = facts.seat(seat);
    return (
      submission !== null || status.is === 'working' || (status.is === 'resting' && !status.halt)
    );
  });
  const names = new Set(started.map(({ attempt }) => attempt.agent.name));
  return [...names].map((agent) => ({ type: 'AgentReady', agent }));
}

function startNextJob(run: Run, all: readonly ScheduledAttempt[], facts: RunFacts): RunEvent[] {
  const { options, isolated, preflight } = run;
  const waitsForSlot = all.some(({ step }) => step.do === 'wait' && step.why?.kind === 'slot');
  if (waitsForSlot || all.filter(holdsSlot).length >= slotsOf(run)) return [];
  // The to-do that fixes the check must get past the jobs that wait for it.
  const isFixing = preflight.state.is === 'fixing' && isolated;
  if (isFull(run, all) && !isFixing) return [];
  if (run.stopping || hasBranchMovedExternally(run, facts)) return [];
  const open = all.map(({ attempt }) => attempt);
  const holdOf = startHold(run, open, facts);
  const queued = new Map(run.jobs.filter(isQueued).map((job) => [job.todo, job]));
  if (queued.size === 0) return [];
  const job = facts
    .ready()
    .flatMap((todo) => queued.get(todo) ?? [])
    .find((each) => !holdOf(each));
  if (!job) return [];
  const required = requiredAgent(run, job, facts);
  const agents = required ? [workerNamed(options, required)] : availableAgents(run, open, facts);
  const rivals = Array.from({ length: attemptsFor(run, job) }).flatMap((_, at) => {
    const agent = agents[at % agents.length];
    return agent ? { agent, fork: forkIdOf(run, job, job.attempts.length + at) } : [];
  });
  const { todo } = job;
  if (rivals.length > 1) return [{ type: 'RivalsStarted', todo, rivals }];
  return rivals.map((only) => ({ type: 'AttemptStarted', todo, ...only }));
}

/** The run's own jobs leave room for another. Other runs may still have all the slots. */
export function hasRoom(run: Run, all: readonly ScheduledAttempt[]): boolean {
  return !isFull(run, all) && all.filter(holdsSlot).length < Math.max(slotsOf(run), 1);
}

/** So many jobs are under way that no other may start. */
function isFull({ options, isolated }: Run, all: readonly ScheduledAttempt[]): boolean {
  return new Set(all.map(({ job }) => job)).size >= maxUnderWay(options.atOnce, isolated);
}

function forkIdOf(run: Run, { todo, n }: Job, index: number): string {
  const hash = createHash('sha256').update(`${run.id} ${todo} ${index}`).digest('hex');
  return `todo-${n ?? 'x'}-${hash.slice(0, 8)}`;
}

function preflightStep(run: Run, facts: RunFacts): Decided[] {
  const { state, round, starts } = run.preflight;
  if (run.stopping || pauseOf(run, facts)) return [];
  if (state.is === 'fixing' && state.todo === null) return [{ do: 'add-fix', round }];
  const isNeeded = run.jobs.some(({ end }) => end === null) || hasUncheckedTip(run);
  if (state.is !== 'running' || !isNeeded) return [];
  if (starts < MAX_PREFLIGHT_STARTS) return [{ do: 'preflight', round }];
  const output = `The engine ended ${starts} times in the middle of the preflight.`;
  const failure = { step: 'check', output, hint: null } as const;
  return [record({ type: 'PreflightFailed', round, failure })];
}

function wholeRunStep(run: Run, facts: RunFacts): WholeRunEffect[] {
  const isLanding = [...facts.busy.values()].some((effect) => effect.do === 'land');
  if (isLanding) return [];
  if (run.missing?.restoring && run.obstacle === null && !run.stopping) return [{ do: 'restore' }];
  if (hasBranchMovedExternally(run, facts)) return [{ do: 'audit-branch' }];
  if (facts.busy.size > 0 || !run.jobs.every(isOver)) return [];
  if (run.stopping) return [{ do: 'end' }];
  if (endHold(run, facts)) return [];
  return [{ do: run.options.land === 'pr' && run.pullRequest === null ? 'publish' : 'end' }];
}

/** What keeps a run whose jobs are over from ending. */
export function endHold(run: Run, facts: RunFacts): WaitReason | null {
  // The report is true of a branch even while the user has that branch checked out.
  const pause = pauseOf(run.target.to === 'files' ? run : { ...run, obstacle: null }, facts);
  if (pause || !hasUncheckedTip(run)) return pause;
  return run.preflight.state.is === 'passed'
    ? { kind: 'preflight', text: 'waits for a check of the branch', ends: true }
    : (pauseOf(run, facts) ?? preflightHold(run, '', 'check'));
}

function record(event: RunEvent): Decided {
  return { do: 'record', event };
}
