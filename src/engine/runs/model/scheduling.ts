import type { AgentSpec } from '../../agents/agent';
import type { Attempt } from './attempt';
import type { RunFacts, WaitReason } from './facts';
import { escalatedAttemptOf, isQueued, type Job, resumedWorkOf } from './job';
import type { Run } from './run';

/** The queued to-dos that agents added beyond the run's limit. */
export function surplusJobs({ jobs, maxAdded }: Run): Set<string> {
  const added = jobs.filter(({ changed }) => changed === 'added');
  return new Set(added.slice(maxAdded).flatMap((job) => (isQueued(job) ? job.todo : [])));
}

/** What keeps the whole run from changing its target. */
export function pauseOf(run: Run, facts: RunFacts): WaitReason | null {
  if (run.obstacle !== null) return { kind: 'git', text: run.obstacle };
  if (facts.recordPause) return facts.recordPause;
  if (!run.missing) return null;
  const text = 'Work that had landed is no longer on the branch.';
  return { kind: 'missing-work', text, ends: run.missing.restoring };
}

/** The branch is not where the run left it, and nobody has looked at what it still holds. */
export function hasBranchMovedExternally(run: Run, { tip }: RunFacts): boolean {
  return tip !== null && tip !== run.tip;
}

/** The branch stands in the middle of a batch, at a tree that was not checked by itself. */
export function hasUncheckedTip({ jobs }: Run): boolean {
  return jobs.some(({ landed }) => landed?.check === 'unconfirmed');
}

/** What keeps a to-do from being started (`work`) or checked (`check`) until the base is sound. */
export function preflightHold(run: Run, todo: string, step: 'work' | 'check'): WaitReason | null {
  const { state } = run.preflight;
  switch (state.is) {
    case 'running':
      if (state.released && step === 'work') return null;
      return { kind: 'preflight', text: 'waits for the preflight', ends: true };
    case 'failed':
      return { kind: 'preflight', text: 'waits for your answer about the preflight' };
    case 'fixing':
      if (state.todo === todo) return null;
      return { kind: 'after', text: 'waits for the check to be fixed' };
    default:
      return null;
  }
}

/** The agent that a queued job must go to, if it is not free to go to any of the run's. */
export function requiredAgent({ options }: Run, job: Job, facts: RunFacts): string | null {
  return (escalatedAttemptOf(job) && options.escalate?.name) || facts.agentOf(job.todo);
}

/** How many agents are to try a queued job. Work that is resumed or taken over gets one. */
export function attemptsFor({ options, fixes }: Run, job: Job): number {
  const isSingle =
    resumedWorkOf(job) || escalatedAttemptOf(job) || job.merges || fixes.includes(job.todo);
  return job.nextAttempts ?? (isSingle ? 1 : options.attempts);
}

/** Whether one of this agent's seats, as a worker or a reviewer, is held up by its provider. */
export function isLimited(name: string, open: readonly Attempt[], facts: RunFacts): boolean {
  return open.some(({ sessions }) =>
    sessions.some(({ agent, seat, to }) => {
      const status = agent === name && to === null ? facts.seat(seat) : null;
      return status !== null && 'halt' in status && status.halt?.kind === 'limit';
    }),
  );
}

/**
 * The agents that can take a job: the least busy first, and among equals the one that has had the
 * fewest. One that has reached a usage limit gets none. `open` are the attempts that are under way.
 */
export function availableAgents(run: Run, open: readonly Attempt[], facts: RunFacts): AgentSpec[] {
  const atWork = (name: string): Attempt[] =>
    open.filter(({ agent, phase }) => agent.name === name && /^(forking|working)$/.test(phase.is));
  const available = run.options.agents.filter(({ name }) => !isLimited(name, open, facts));
  const total = (name: string): number =>
    run.jobs.filter(({ attempts }) => attempts.at(-1)?.agent.name === name).length;
  return available.sort(
    (a, b) => atWork(a.name).length - atWork(b.name).length || total(a.name) - total(b.name),
  );
}

/**
 * How many to-dos lie in the longest chain that starts with each. `after` gives the to-dos that one
 * waits for. A cycle adds nothing.
 */
export function chainLengths(
  todos: readonly string[],
  after: (todo: string) => readonly string[],
): Map<string, number> {
  const lengths = new Map(todos.map((todo) => [todo, 1]));
  const followers = new Map(todos.map((todo) => [todo, 0]));
  const before = new Map(todos.map((todo) => [todo, after(todo).filter((it) => lengths.has(it))]));
  for (const earlier of [...before.values()].flat())
    followers.set(earlier, (followers.get(earlier) ?? 0) + 1);
  const ends = todos.filter((todo) => followers.get(todo) === 0);
  for (const todo of ends) {
    for (const earlier of before.get(todo) ?? []) {
      lengths.set(earlier, Math.max(lengths.get(earlier) ?? 1, (lengths.get(todo) ?? 1) + 1));
      followers.set(earlier, (followers.get(earlier) ?? 0) - 1);
      if (followers.get(earlier) === 0) ends.push(earlier);
    }
  }
  return lengths;
}
