import type { Environment } from '../resources/environment';
import { criteriaOf } from '../workflow/criteria';
import { type Job, jobLabel, type Run, usageOf } from './run';

/** A job as the user is shown it. Plain JSON. */
export interface JobView extends Pick<
  Job,
  | 'todo'
  | 'n'
  | 'title'
  | 'stage'
  | 'agent'
  | 'seat'
  | 'question'
  | 'outcome'
  | 'reviewersWords'
  | 'returns'
  | 'landed'
  | 'undone'
  | 'kept'
  | 'changed'
> {
  /** As `todo 4`. */
  readonly label: string;
  readonly why: string | null;
  /** What came of the check on the work as it now is. `null` before it has run, or with none. */
  readonly check: 'passed' | 'failed' | 'waived' | null;
  readonly unticked: readonly string[];
  readonly shifts: readonly Pick<
    Job['shifts'][number],
    'seat' | 'agent' | 'reviews' | 'from' | 'to'
  >[];
  readonly tokens: number | null;
  readonly cost: number | null;
}

export interface RunView extends Pick<
  Run,
  | 'id'
  | 'env'
  | 'plan'
  | 'label'
  | 'title'
  | 'status'
  | 'land'
  | 'from'
  | 'check'
  | 'review'
  | 'atOnce'
  | 'budget'
  | 'standalone'
  | 'notes'
  | 'started'
  | 'ended'
  | 'report'
  | 'pullRequest'
> {
  readonly branch: string | null;
  readonly why: string | null;
  readonly done: number;
  readonly total: number;
  readonly tokens: number | null;
  readonly cost: number | null;
  readonly jobs: readonly JobView[];
}

export function runView(run: Run, environment: Environment): RunView {
  const { id, env, plan, label, title, status, land, from, check, review, atOnce, budget } = run;
  const { standalone, notes, started, ended, report, pullRequest, target, jobs } = run;
  const { tokens, cost } = usageOf(jobs);
  return {
    ...{ id, env, plan, label, title, status, land, from, check, review, atOnce, budget },
    ...{ standalone, notes, started, ended, report, pullRequest },
    ...{ tokens, cost },
    branch: target.to === 'branch' ? target.branch : null,
    why: run.why?.text ?? null,
    done: jobs.filter(({ stage }) => stage === 'landed').length,
    total: jobs.length,
    jobs: jobs.map((job) => jobView(run, job, environment)),
  };
}

export function jobView(run: Run, job: Job, environment: Environment): JobView {
  const { todo, n, title, stage, agent, question, outcome, reviewersWords, returns } = job;
  const { landed, undone, kept, changed } = job;
  const { tokens, cost } = usageOf([job]);
  const isDone = (landed !== null && !undone) || job.progress.is === 'proposed';
  const criteria = criteriaOf((isDone && environment.readIfThere(todo)?.body) || '');
  const reviewing = stage !== 'working' && job.reviewer?.seat;
  return {
    ...{ todo, n, title, stage, agent, question, outcome, reviewersWords, returns },
    ...{ landed, undone, kept, changed },
    ...{ tokens, cost },
    label: jobLabel(job),
    seat: reviewing || job.seat,
    why: job.why?.text ?? null,
    check: run.check === null ? null : checkOf(job),
    unticked: criteria.filter(({ ticked }) => !ticked).map(({ text }) => text),
    shifts: job.shifts.map(({ seat, agent, reviews, from, to }) => ({
      seat,
      agent,
      reviews,
      from,
      to,
    })),
  };
}

function checkOf({ progress, passed, accepted, landed, returns }: Job): JobView['check'] {
  if (progress.is === 'proposed') {
    if (passed === progress.proposal.merged) return 'passed';
    return accepted.check === progress.proposal.work ? 'waived' : null;
  }
  if (landed) return landed.checked ? 'passed' : 'waived';
  return returns.at(-1)?.by === 'check' ? 'failed' : null;
}
