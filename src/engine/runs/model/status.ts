import type { Attempt } from './attempt';
import { endHold, hasRoom, schedule, startHold } from './decide';
import type { RunFacts, WaitReason } from './facts';
import type { ScheduledAttempt, Stage } from './next-step';
import { runQuestionOf, type RunQuestion } from './questions';
import { awaitsPick } from './rivals';
import { isOver, type Job, openAttemptOf } from './job';
import type { Run } from './run';
import { pauseOf } from './scheduling';

export type RunStatus = 'running' | 'waiting' | 'done' | 'stopped';

export interface JobStatus {
  readonly stage: Stage;
  readonly why: WaitReason | null;
  /** Until one of its attempts is picked: how each stands. The first speaks for the job. */
  readonly rivals?: readonly RivalStatus[];
}

export interface RivalStatus extends Pick<JobStatus, 'stage' | 'why'> {
  readonly attempt: Attempt;
  /** It has passed, and can be picked. */
  readonly isFinalist: boolean;
}

/** The open attempt that a job's status is about. */
export function attemptBehind(job: Job, status: JobStatus | undefined): Attempt | undefined {
  return status?.rivals?.[0]?.attempt ?? openAttemptOf(job);
}

/** How a run stands. It is derived from the same steps that the engine takes, and never stored. */
export interface RunProgress {
  /** `waiting`: nothing can move without the user. */
  readonly status: RunStatus;
  /** What holds up the whole run. */
  readonly why: WaitReason | null;
  readonly question: RunQuestion | null;
  readonly jobs: ReadonlyMap<string, JobStatus>;
}

/** These hold up the whole run, so they are said once, of the run. */
export const RUN_WIDE: readonly WaitReason['kind'][] = [
  'git',
  'preflight',
  'missing-work',
  'budget',
  'additions',
];

export function progressOf(run: Run, facts: RunFacts): RunProgress {
  if (run.ended !== null) {
    const jobs = new Map(run.jobs.map((job) => [job.todo, endStatusOf(job)]));
    return { status: run.stopping ? 'stopped' : 'done', why: null, question: null, jobs };
  }
  const scheduled = schedule(run, facts);
  const open = new Map<Job, ScheduledAttempt[]>();
  for (const each of scheduled) open.set(each.job, [...(open.get(each.job) ?? []), each]);
  const attempts = scheduled.map(({ attempt }) => attempt);
  const holdOf = startHold(run, attempts, facts);
  const statusOf = (job: Job): JobStatus => {
    const own = open.get(job) ?? [];
    const rivals = own.filter(({ attempt }) => awaitsPick(attempt)).map(rivalStatusOf);
    rivals.sort((a, b) => urgencyOf(a) - urgencyOf(b));
    const [first, last] = [rivals[0], own.at(-1)];
    if (first?.why?.kind === 'rivals') return { stage: 'checking', why: null, rivals };
    if (first) return { stage: first.stage, why: first.why, rivals };
    if (last) return attemptStatusOf(last);
    if (job.end !== null) return endStatusOf(job);
    return queuedStatusOf(pauseOf(run, facts) ?? facts.hold(job.todo, null) ?? holdOf(job));
  };
  const jobs = new Map(run.jobs.map((job) => [job.todo, statusOf(job)]));
  const left = run.jobs.filter((job) => !isOver(job)).flatMap(({ todo }) => jobs.get(todo) ?? []);
  const question = run.stopping ? null : runQuestionOf(run, left);
  if (run.error !== null && !question) {
    const text = `It cannot go on, and keeps trying: ${run.error}`;
    return { status: 'waiting', why: { kind: 'error', text }, question, jobs };
  }
  const why = left.length > 0 ? pauseOf(run, facts) : endHold(run, facts);
  if (isMoving(run, left, why, scheduled)) return { status: 'running', why, question, jobs };

  // Jobs that need the user speak for themselves. Otherwise something outside the run holds it.
  const plan = left.find((each) => each.why?.kind === 'plan')?.why;
  const ownNeed = question ?? left.find(({ stage }) => stage === 'parked' || stage === 'review');
  const cause = why ?? plan ?? (ownNeed ? null : (left[0]?.why ?? null));
  return { status: 'waiting', why: cause, question, jobs };
}

function isMoving(
  run: Run,
  left: readonly JobStatus[],
  pause: WaitReason | null,
  scheduled: readonly ScheduledAttempt[],
): boolean {
  const { state } = run.preflight;
  if (left.length === 0)
    return run.stopping || !pause || pause.ends === true || state.is === 'fixing';
  const isPreparing = state.is === 'running' || (state.is === 'fixing' && state.todo === null);
  if (isPreparing && !pause && !run.stopping) return true;
  // A job that is ready starts at once, unless jobs that wait for the user fill the run.
  const canStart = hasRoom(run, scheduled);
  return left.some(
    ({ stage, why }) =>
      stage === 'working' ||
      stage === 'checking' ||
      why?.ends === true ||
      (stage === 'queued' && why === null && (canStart || state.is === 'fixing')),
  );
}

function rivalStatusOf(scheduled: ScheduledAttempt): RivalStatus {
  const { attempt, step } = scheduled;
  const { stage, why } = attemptStatusOf(scheduled);
  const isCompared = !!attempt.reviewer?.compares || ('compares' in step && !!step.compares);
  const isFinalist = stage === 'review' || why?.kind === 'rivals' || isCompared;
  return { stage: why?.kind === 'rivals' ? 'checking' : stage, why, attempt, isFinalist };
}

/** While any rival moves, so does the job. Otherwise it shows what the user can do something about. */
function urgencyOf({ stage, why }: RivalStatus): number {
  if (why?.kind === 'rivals') return Infinity;
  const order: readonly Stage[] = ['working', 'checking', 'review', 'queued', 'parked'];
  // The others may be parked for good, but they wait for this one.
  const isAwaited = why?.kind === 'dialog' || why?.ends === true;
  return order.indexOf(stage) - (isAwaited ? 0.5 : 0);
}

function attemptStatusOf({ job, attempt, step }: ScheduledAttempt): JobStatus {
  if (step.do === 'wait') return { stage: step.stage, why: step.why };
  if (attempt.delay) return { stage: 'parked', why: attempt.delay };
  if (step.do === 'check' && attempt.checkNotice !== null)
    return { stage: 'checking', why: { kind: 'check', text: attempt.checkNotice } };
  // Removing a fork with many packages can take a minute.
  if (attempt.phase.is === 'closing' && job.end === 'landed')
    return {
      stage: 'checking',
      why: { kind: 'cleanup', text: 'passed; its fork is being removed' },
    };
  return { stage: isAtWork(attempt) ? 'working' : 'checking', why: null };
}

function isAtWork({ phase }: Attempt): boolean {
  return phase.is === 'closing' || phase.is === 'forking' || phase.is === 'working';
}

function queuedStatusOf(why: WaitReason | null): JobStatus {
  const isOwn = why !== null && ['question', 'blocked', 'claimed', 'error'].includes(why.kind);
  const isAsked = why?.kind === 'budget' || why?.kind === 'additions';
  return { stage: isOwn || isAsked ? 'parked' : 'queued', why };
}

function endStatusOf({ end, undone }: Job): JobStatus {
  return { stage: end === 'landed' && !undone ? 'landed' : 'skipped', why: null };
}
