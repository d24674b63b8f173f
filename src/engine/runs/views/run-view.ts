import type { Environment } from '../../resources/environment';
import { criteriaOf } from '../../workflow/criteria';
import { storedFacts } from '../facts';
import {
  type AgentSession,
  type Attempt,
  type AttemptResult,
  attemptResultOf,
  hasPassed,
  type WorkWarning,
} from '../model/attempt';
import { warningsOf } from '../model/evidence';
import { type CheckStatus, currentLandingOf, type Job, jobLabel, sessionsOf } from '../model/job';
import type { Stage } from '../model/next-step';
import { jobWithOnly, rivalsOf } from '../model/rivals';
import { currentNotes, type Run, type RunOptions } from '../model/run';
import {
  type JobStatus,
  progressOf,
  type RivalStatus,
  type RunProgress,
  type RunStatus,
} from '../model/status';
import { type JobsUsage, usageOf } from '../model/usage';
import { type RivalView, rivalView, withTicksOf } from './comparison';
import { lifetimeOf } from './lifetime';

// The fields that views show as they are.
const OF_JOB = ['todo', 'n', 'title', 'landed', 'undone', 'changed'] as const;
const OF_SESSION = ['seat', 'agent', 'reviews', 'from', 'to'] as const;
const OF_RUN = ['id', 'env', 'plan', 'label', 'title', 'from', 'standalone'] as const;
const OF_END = ['started', 'ended', 'report', 'pullRequest'] as const;
const OF_OPTIONS = ['land', 'check', 'review', 'atOnce', 'budget'] as const;

type Picked<T, Keys extends readonly (keyof T)[]> = Pick<T, Keys[number]>;

function pick<T, Key extends keyof T>(from: T, keys: readonly Key[]): Pick<T, Key> {
  return Object.fromEntries(keys.map((key) => [key, from[key]])) as Pick<T, Key>;
}

/** A job as the user is shown it. Plain JSON. */
export interface JobView extends Picked<Job, typeof OF_JOB>, JobsUsage {
  /** As `todo 4`. */
  readonly label: string;
  readonly stage: Stage;
  readonly why: string | null;
  /** `why` is only that it waits for a slot, its turn or the removal of its fork. */
  readonly isRoutineWait: boolean;
  /** The name of the branch that it merges in, if that is its task. */
  readonly merges: string | null;
  readonly agent: string | null;
  /** Its reviewer's while that is at it, and otherwise its worker's. */
  readonly seat: string | null;
  /** What the run asks the user about it. */
  readonly question: string | null;
  readonly outcome: string | null;
  readonly review: Attempt['review'];
  readonly returns: Attempt['returns'];
  readonly kept: string | null;
  /** What came of the check on the work as it now is. `null` before it has run, or with none. */
  readonly check: CheckStatus | null;
  /** The labels of the other jobs in its last check. */
  readonly checkedWith: readonly string[];
  readonly warnings: readonly WorkWarning[];
  readonly unticked: readonly string[];
  /** `result` is `null` for one that is under way. */
  readonly attempts: readonly { readonly agent: string; readonly result: AttemptResult | null }[];
  /** Its latest attempts side by side, if they were made at the same time. */
  readonly rivals: readonly RivalView[];
  readonly sessions: readonly Picked<AgentSession, typeof OF_SESSION>[];
  /** From the start of its first agent to the end of its last. `to` is `null` while one is at it. */
  readonly time: { readonly from: number; readonly to: number | null } | null;
}

export interface RunView
  extends
    Picked<Run, typeof OF_RUN | typeof OF_END>,
    Picked<RunOptions, typeof OF_OPTIONS>,
    JobsUsage {
  readonly notes: readonly string[];
  readonly status: RunStatus;
  /** What becomes of it when the editor is closed. */
  readonly lifetime: string;
  readonly branch: string | null;
  readonly why: string | null;
  /** The check is being tried on the base, and no work is checked until it has passed. */
  readonly inPreflight: boolean;
  /** The address of its branch's pull request. */
  readonly url: string | null;
  /** How long the earlier runs took, in a view of a whole branch. */
  readonly earlierMs: number;
  /** These leave out the merges that a run has added to the user's to-dos. */
  readonly done: number;
  readonly total: number;
  readonly jobs: readonly JobView[];
}

/** How a run stands, as any process can tell from its files. */
export function runProgress(run: Run, environment: Environment): RunProgress {
  return progressOf(run, storedFacts(run, environment));
}

export function runView(run: Run, environment: Environment): RunView {
  const { options, target } = run;
  const progress = runProgress(run, environment);
  const jobs = run.jobs.map((job) => jobView(run, job, environment, progress));
  const todos = run.purpose ? jobs : jobs.filter(({ merges }) => merges === null);
  return {
    ...pick(run, OF_RUN),
    notes: currentNotes(run),
    lifetime: lifetimeOf(run.standalone),
    ...pick(run, OF_END),
    ...pick(options, OF_OPTIONS),
    status: progress.status,
    branch: target.to === 'branch' ? target.branch : null,
    why: progress.why?.text ?? null,
    inPreflight: run.ended === null && !run.stopping && run.preflight.state.is === 'running',
    url: run.pullRequest && 'url' in run.pullRequest ? run.pullRequest.url : null,
    earlierMs: 0,
    done: todos.filter(({ stage }) => stage === 'landed').length,
    total: todos.length,
    ...usageOf(run.jobs),
    jobs,
  };
}

export function jobView(
  run: Run,
  job: Job,
  environment: Environment,
  progress = runProgress(run, environment),
): JobView {
  const status: JobStatus = progress.jobs.get(job.todo) ?? { stage: 'queued', why: null };
  const statusOf = ({ fork }: Attempt): RivalStatus | undefined =>
    status.rivals?.find(({ attempt }) => attempt.fork === fork);
  const [only] = job.attempts.length === 1 ? job.attempts : [];
  if (only) return { ...viewOf(run, job, environment, statusOf(only) ?? status), rivals: [] };
  const rivals = rivalsOf(job).map((attempt) => {
    const own = statusOf(attempt);
    const view = viewOf(run, jobWithOnly(job, attempt), environment, own ?? status);
    return rivalView(attempt, view, own?.isFinalist ?? false);
  });
  const view = { ...viewOf(run, job, environment, status), rivals };
  // No one attempt's evidence is the job's until that is picked.
  return status.rivals
    ? { ...view, outcome: null, review: null, check: null, warnings: [], unticked: [] }
    : view;
}

function viewOf(
  run: Run,
  job: Job,
  environment: Environment,
  { stage, why, rivals }: JobStatus,
): Omit<JobView, 'rivals'> {
  const foremost = job.attempts.find(({ fork }) => fork === rivals?.[0]?.attempt.fork);
  const attempt = foremost ?? job.attempts.at(-1);
  const sessions = sessionsOf(job);
  const isDone = currentLandingOf(job) !== null || attempt?.phase.is === 'proposed';
  const body = (isDone && environment.readIfThere(job.todo)?.body) || '';
  const criteria = criteriaOf(job.landed ? body : withTicksOf(attempt, body));
  const check = run.options.check === null && !job.landed ? null : checkOf(run, job, attempt);
  return {
    ...pick(job, OF_JOB),
    label: jobLabel(job),
    merges: job.merges?.name ?? null,
    stage,
    why: why?.text ?? null,
    isRoutineWait: why !== null && ['slot', 'queue', 'cleanup'].includes(why.kind),
    agent: job.merges && sessions.length === 0 ? null : (attempt?.agent.name ?? null),
    seat: (stage !== 'working' && attempt?.reviewer?.seat) || (attempt?.seat ?? null),
    question: attempt?.question?.text ?? null,
    outcome: attempt?.submission?.outcome ?? null,
    review: attempt?.review ?? null,
    returns: job.attempts.flatMap((each) =>
      !each.rival || each.rival.pickedBy || job.attempts.length === 1 ? each.returns : [],
    ),
    kept: attempt?.kept ?? null,
    check,
    checkedWith: run.jobs
      .filter(
        (other) => other.todo !== job.todo && attempt?.check?.batch?.todos.includes(other.todo),
      )
      .map(jobLabel),
    warnings: warningsOf(attempt, check, run.options.check !== null),
    unticked: criteria.filter(({ ticked }) => !ticked).map(({ text }) => text),
    attempts: job.attempts.map((each) => ({
      agent: each.agent.name,
      result: attemptResultOf(each),
    })),
    sessions: sessions.map((session) => pick(session, OF_SESSION)),
    time: timeOf(sessions),
    ...usageOf([job]),
  };
}

function checkOf(run: Run, { landed }: Job, attempt: Attempt | undefined): CheckStatus | null {
  if (attempt?.phase.is === 'proposed') {
    const { check, approved, phase } = attempt;
    if (approved.check === phase.proposal.work) return 'waived';
    if (hasPassed(attempt, phase.proposal.work)) return 'passed';
    return check?.merged === phase.proposal.merged ? 'failed' : null;
  }
  // While a run is under way, the rest of a batch follows at once, or else the branch is checked.
  if (landed?.check === 'unconfirmed' && run.ended === null && run.preflight.state.is === 'passed')
    return 'passed';
  if (landed) return landed.check;
  return attempt?.returns.at(-1)?.by === 'check' ? 'failed' : null;
}

function timeOf(sessions: readonly AgentSession[]): JobView['time'] {
  if (sessions.length === 0) return null;
  const ends = sessions.map(({ to }) => to ?? Infinity);
  const to = Math.max(...ends);
  return { from: Math.min(...sessions.map(({ from }) => from)), to: to === Infinity ? null : to };
}
