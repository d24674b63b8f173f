import { type Attempt, hasPassed } from './attempt';
import type { BatchMember } from './effect';
import type { RunFacts, WaitReason } from './facts';
import type { AttemptStep, ScheduledAttempt } from './next-step';
import { awaitsPick } from './rivals';
import { jobOf, type Run } from './run';
import { hasBranchMovedExternally, hasUncheckedTip } from './scheduling';

// One attempt at a time checks or lands. On a branch, the jobs that are ready are checked as one
// batch, and then land one after another. A batch that fails is halved until one job fails alone.

/** The attempt that gets the merge lock, and what it does with it. */
interface LockGrant {
  readonly of: ScheduledAttempt;
  readonly step: AttemptStep;
}

const QUEUED: WaitReason = { kind: 'queue', text: 'waits for its turn to be checked' };
const PASSED: WaitReason = { kind: 'queue', text: 'has passed, and waits for its turn to land' };
const OUTDATED: AttemptStep = { do: 'record', event: { type: 'Outdated', by: 'target' } };

/** Short steps after which an attempt joins the queue. The next check waits for them. */
const STEPS_BEFORE_QUEUE: readonly string[] = ['propose', 'start-reviewer'];

/** Lets one of the attempts that want to check or land go on, and has the others wait. */
export function shareMergeLock(run: Run, all: readonly ScheduledAttempt[], facts: RunFacts): void {
  const isBranch = run.target.to === 'branch';
  const steps = isBranch ? ['check', 'land'] : ['propose', 'check', 'land'];
  const locking = all.filter(({ step }) => steps.includes(step.do));
  const holder = locking.find(({ attempt }) => facts.busy.has(attempt.fork));
  const waiting = locking
    .filter((each) => each !== holder)
    .sort((a, b) => a.attempt.queuedAt - b.attempt.queuedAt);
  const isFree = !holder && !hasBranchMovedExternally(run, facts);
  const grant = isFree ? (isBranch ? nextOnBranch(run, all, waiting) : nextInFiles(waiting)) : null;
  const current = holder?.step ?? grant?.step;
  const inBatch = current?.do === 'check' ? current.others.map(({ fork }) => fork) : [];
  for (const each of waiting) {
    const { attempt } = each;
    const { phase } = attempt;
    const isPassed = phase.is === 'proposed' && hasPassed(attempt, phase.proposal.work);
    const why = inBatch.includes(attempt.fork) ? null : isPassed ? PASSED : QUEUED;
    each.step = each === grant?.of ? grant.step : { do: 'wait', stage: 'checking', why };
  }
}

/** Whether a batch has landed only in part, and no pending job will check the branch's new tip. */
export function needsTipCheck(run: Run, all: readonly ScheduledAttempt[]): boolean {
  if (run.preflight.state.is !== 'passed' || run.stopping || !hasUncheckedTip(run)) return false;
  return !all.some(isOnItsWay);
}

/** The newest proposal goes on, as another landing would waste its check. The rest take turns. */
function nextInFiles(waiting: readonly ScheduledAttempt[]): LockGrant | null {
  const proposedAt = ({ attempt: { phase } }: ScheduledAttempt): number =>
    phase.is === 'proposed' ? phase.at : -1;
  const [first] = waiting.toSorted((a, b) => proposedAt(b) - proposedAt(a));
  return first ? { of: first, step: first.step } : null;
}

function nextOnBranch(
  run: Run,
  all: readonly ScheduledAttempt[],
  waiting: readonly ScheduledAttempt[],
): LockGrant | null {
  const batch = passedBatch(run, all);
  const [next] = batch;
  // The first may only land once all can follow, or the branch would stay at an unchecked tree.
  if (next && batch.every((each) => waiting.includes(each))) return landing(run, next);
  // A batch that waits for a reviewer gives way to other work.
  const yieldsLock =
    batch.some(({ attempt }) => attempt.reviewer) && waiting.some((each) => !batch.includes(each));
  if (next && !yieldsLock) return null;
  const ready = waiting.find(({ step }) => step.do === 'land');
  if (ready) return { of: ready, step: isStale(run, ready.attempt) ? OUTDATED : ready.step };
  if (all.some(({ step }) => STEPS_BEFORE_QUEUE.includes(step.do))) return null;

  const [first, ...others] = nextBatch(run, all, waiting);
  if (first?.step.do !== 'check') return null;
  if (isStale(run, first.attempt)) return { of: first, step: OUTDATED };
  return { of: first, step: { ...first.step, others: others.flatMap(asMember) } };
}

/** Who is checked next: half of a batch that failed, or else all who can be checked together. */
function nextBatch(
  run: Run,
  all: readonly ScheduledAttempt[],
  waiting: readonly ScheduledAttempt[],
): ScheduledAttempt[] {
  const batchable = canBatch(run, all) ? waiting.filter(({ attempt }) => isBatchable(attempt)) : [];
  const suspects = batchable.filter(({ attempt }) =>
    run.failedBatch?.suspects.includes(attempt.fork),
  );
  if (suspects.length > 0) return suspects.slice(0, Math.max(1, Math.floor(suspects.length / 2)));
  return batchable[0] === waiting[0] ? batchable : waiting.slice(0, 1);
}

/** While several jobs are failing, a batch is likely to fail too, and halving it costs more than it saves. */
function canBatch(run: Run, all: readonly ScheduledAttempt[]): boolean {
  const failing = all.filter(({ attempt }) => attempt.question === null && attempt.check?.failure);
  return run.batches && run.preflight.state.is === 'passed' && failing.length < 2;
}

/**
 * Work that has failed is likely to fail again, work that changes tests is also run against the
 * base's, and a rival may never land.
 */
function isBatchable(attempt: Attempt): boolean {
  const { check, inspection } = attempt;
  return !check?.failure && inspection.testEdits.length === 0 && !awaitsPick(attempt);
}

/** What is left to land of a batch that has passed, in order. Empty if any remaining job can no longer land. */
function passedBatch(run: Run, all: readonly ScheduledAttempt[]): ScheduledAttempt[] {
  for (const { attempt, job } of all) {
    const batch = job.end === null && attempt.check?.batch;
    if (!batch) continue;
    const left = batch.todos.filter((todo) => jobOf(run, todo)?.end !== 'landed');
    const members = left.flatMap(
      (todo) => all.find((each) => each.job.todo === todo && isStillIn(batch.tree, each)) ?? [],
    );
    const [first] = members;
    if (first && members.length === left.length && mayMatch(run, first.attempt)) return members;
  }
  return [];
}

function isStillIn(tree: string, each: ScheduledAttempt): boolean {
  const { check, phase } = each.attempt;
  const isSameWork =
    phase.is === 'submitted' || (phase.is === 'proposed' && phase.proposal.work === check?.work);
  return check?.batch?.tree === tree && isSameWork && isOnItsWay(each);
}

/** It will get to a check or a landing with no word from the user or from its own agent. */
function isOnItsWay({ attempt: { phase }, step }: ScheduledAttempt): boolean {
  if (phase.is !== 'submitted' && phase.is !== 'proposed') return false;
  return step.do !== 'wait' || step.stage === 'checking';
}

/** Merged with the branch as it is now, it gives the tree that it had in its batch, or may yet. */
function mayMatch(run: Run, attempt: Attempt): boolean {
  const { phase, check } = attempt;
  return (
    phase.is !== 'proposed' || isStale(run, attempt) || phase.proposal.merged === check?.merged
  );
}

function landing(run: Run, next: ScheduledAttempt): LockGrant {
  const { phase } = next.attempt;
  if (phase.is !== 'proposed' || isStale(run, next.attempt)) return { of: next, step: OUTDATED };
  return { of: next, step: { do: 'land', proposal: phase.proposal, exact: true } };
}

function isStale({ tip }: Run, { phase }: Attempt): boolean {
  return phase.is === 'proposed' && tip !== null && phase.proposal.history !== tip;
}

function asMember({ job, attempt: { fork, version }, step }: ScheduledAttempt): BatchMember[] {
  return step.do === 'check' ? [{ todo: job.todo, fork, version, proposal: step.proposal }] : [];
}
