import { dollars } from '../system/text';
import type { Question } from './job-record';
import { type Job, type Run, usageOf, type Why } from './run';

const MORE = 'Spend as much again';
const NO_BUDGET = 'Go on with no budget';
const STOP = 'Stop the run';
const RUN_THEM = 'Run them';
const LEAVE_THEM = 'Leave them out';
const NAMED = 20;

type Bound = NonNullable<Run['asking']>['about'];

/** What keeps the run from starting each of its jobs. */
export function gateFor(run: Run): (job: Job) => Why | null {
  const on = (about: Bound): string | undefined =>
    run.asking?.about === about ? run.asking.question : undefined;
  const [spent, surplus] = [budgetText(run), surplusOf(run)];
  const limited = run.agents.every(({ name }) => isLimited(run, name));
  return (job) => {
    if (spent) return { kind: 'question', text: spent, on: on('budget') };
    if (surplus.includes(job))
      return { kind: 'question', text: 'It was added past the bound', on: on('additions') };
    return limited
      ? { kind: 'limit', text: 'Every agent of the run has reached a usage limit' }
      : null;
  };
}

/** The bound that keeps a job from starting, as a question for the user. */
export function boundReached(run: Run): (Question & { about: Bound }) | null {
  if (
    !run.jobs.some(
      ({ progress, stage, why }) =>
        progress.is === 'new' && stage === 'parked' && why?.kind === 'question',
    )
  )
    return null;
  const spent = budgetText(run);
  if (spent) {
    const known = usageOf(run.jobs).cost !== null;
    return {
      about: 'budget',
      title: `Run of ${run.label}: ${spent}. What now?`,
      brief:
        'It starts nothing new until you answer. An amount, such as 20, is its new budget in US dollars.',
      options: [known ? MORE : NO_BUDGET, STOP],
    };
  }
  const surplus = surplusOf(run);
  if (surplus.length === 0) return null;
  return {
    about: 'additions',
    title: `Run of ${run.label}: agents have added more than ${run.maxAdded} to-dos. What now?`,
    brief: [
      'These wait for your answer:',
      '',
      ...surplus.slice(0, NAMED).map(({ n, title }) => `- todo ${n}: ${title}`),
    ].join('\n'),
    options: [RUN_THEM, LEAVE_THEM],
  };
}

/** The run once the user has answered about a bound. Words that say nothing of it get the question again. */
export function afterAnswer(run: Run, answer: string | null): Run {
  const is = (option: string): boolean => answer?.trim().toLowerCase() === option.toLowerCase();
  const answered = { ...run, asking: null };
  if (run.asking?.about === 'additions') {
    const surplus = surplusOf(run);
    if (is(RUN_THEM))
      return {
        ...answered,
        maxAdded: run.jobs.filter(({ changed }) => changed === 'added').length,
      };
    if (answer !== null && !is(LEAVE_THEM)) return answered;
    return {
      ...answered,
      jobs: run.jobs.map((job) =>
        surplus.includes(job) ? { ...job, progress: { is: 'closing' } } : job,
      ),
    };
  }
  if (answer === null || is(STOP)) return { ...answered, stopping: true };
  if (is(NO_BUDGET)) return { ...answered, budget: null };
  const spent = usageOf(run.jobs).cost ?? 0;
  const amount = is(MORE) ? 2 * spent : Number(answer.replace('$', ''));
  return amount > 0 ? { ...answered, budget: amount } : answered;
}

/** The least busy agent that has not reached a limit, and among equals the one that has had the fewest. */
export function nextAgent(run: Run): string {
  const rank = (name: string): number[] => {
    const own = run.jobs.filter(({ agent }) => agent === name);
    return [
      Number(isLimited(run, name)),
      own.filter(({ stage }) => stage === 'working').length,
      own.length,
    ];
  };
  const ranked = run.agents.map(({ name }) => ({ name, rank: rank(name) }));
  const compare = (a: number[], b: number[]): number =>
    a.map((each, at) => each - (b[at] ?? 0)).find(Boolean) ?? 0;
  return ranked.sort((a, b) => compare(a.rank, b.rank))[0]?.name ?? '';
}

/** Once its work is proposed, a job's limit is its reviewer's. */
function isLimited({ jobs }: Run, name: string): boolean {
  return jobs.some(
    ({ agent, progress, stage, why }) =>
      agent === name && progress.is === 'work' && stage === 'parked' && why?.kind === 'limit',
  );
}

function budgetText({ budget, jobs }: Run): string | null {
  if (budget === null) return null;
  const { cost, unpriced } = usageOf(jobs);
  if (unpriced) return 'the cost of an agent is not known, so the budget cannot be kept';
  return (cost ?? 0) >= budget ? `the budget of ${dollars(budget)} is spent` : null;
}

/** The added jobs past the bound that have not begun. */
function surplusOf({ jobs, maxAdded }: Run): Job[] {
  return jobs
    .filter(({ changed }) => changed === 'added')
    .slice(maxAdded)
    .filter(({ progress }) => progress.is === 'new');
}
