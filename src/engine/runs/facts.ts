import type { Forks } from '../forks/forks';
import { isOpen, labelOf, listField, type Summary } from '../record/resource';
import type { Environment } from '../resources/environment';
import type { Seat } from '../seats/seat-file';
import type { Seats } from '../seats/seats';
import { isAway } from '../workflow/away';
import { planOf } from '../workflow/phases';
import { type Hold, rankOf, Readiness } from '../workflow/readiness';
import { gateFor } from './bounds';
import { answerTo } from './job-record';
import type { SeatFacts } from './next-step';
import { isUnderWay, type Job, jobLabel, type Run, type Why } from './run';
import { chainLengths, type Entry } from './schedule';

export interface World {
  readonly environment: Environment;
  readonly seats: Pick<Seats, 'find'>;
  readonly forks: Pick<Forks, 'find'>;
}

const WHY_KINDS: Readonly<Record<Hold['kind'], Why['kind']>> = {
  ...{ question: 'question', blocked: 'blocked', claimed: 'claimed', run: 'claimed' },
  ...{ after: 'after', phase: 'after', approval: 'plan', plan: 'plan', closed: 'blocked' },
};

/** The record, or the run's plan in it, is not there just now. */
export function recordPause({ plan, label }: Run, environment: Environment): Why | null {
  if (isAway(environment)) {
    const text =
      'The record is not in the workspace, as after a stash or on another branch. The run goes on when it is back.';
    return { kind: 'record', text };
  }
  if (plan === null || environment.resolve(plan)) return null;
  return {
    kind: 'record',
    text: `The file of ${label} is missing or broken. The run goes on when it is back.`,
  };
}

/** Each job with its facts, the most urgent first, and of those the one with the longest chain behind it. */
export function factsOf(run: Run, world: World, pause: Why | null): Omit<Entry, 'busy'>[] {
  const { environment, seats, forks } = world;
  const readiness = new Readiness(environment);
  const gate = gateFor(run);
  const todos = new Map(run.jobs.map(({ todo }) => [todo, environment.resolve(todo)]));
  const after = (ref: string): string[] => {
    const todo = todos.get(ref);
    return todo
      ? listField(todo, 'after').flatMap((each) => environment.resolve(each, 'todo')?.ref ?? [])
      : [];
  };
  const chains = chainLengths(
    run.jobs.filter(({ progress }) => progress.is !== 'over').map(({ todo }) => todo),
    after,
  );
  const urgency = ({ todo }: Job): [number, number] => {
    const found = todos.get(todo);
    return [found ? rankOf(found) : 0, chains.get(todo) ?? 0];
  };
  const seatFacts = (id: string | null | undefined): SeatFacts | null =>
    id ? seatFactsOf(seats.find(id)) : null;

  return run.jobs
    .map((job) => ({ job, rank: urgency(job) }))
    .sort((a, b) => b.rank[0] - a.rank[0] || b.rank[1] - a.rank[1])
    .map(({ job }) => {
      const todo = todos.get(job.todo);
      const active = isUnderWay(job);
      const fork = active && job.fork !== null ? forks.find(job.fork) : undefined;
      const missing: Why = {
        kind: 'record',
        text: `The file of ${jobLabel(job)} is missing or broken.`,
      };
      const hold = todo && job.progress.is !== 'over' ? readiness.holdInRun(todo, job.seat) : null;
      const facts = {
        terms: run,
        unwanted:
          run.stopping || (!pause && todo !== undefined && !belongs(todo, run, environment)),
        pause: pause ?? (todo ? null : missing),
        hold: todo && hold ? whyOf(todo, hold) : null,
        gate: gate(job),
        seat: active ? seatFacts(job.seat) : null,
        reviewer: seatFacts(job.reviewer?.seat),
        fork: !fork ? 'none' : job.progress.is === 'proposed' && fork.landed() ? 'landed' : 'whole',
        answer: answerTo(environment, job.question),
      } as const;
      return { job, facts };
    });
}

function belongs(todo: Summary, { plan }: Run, environment: Environment): boolean {
  if (!isOpen(todo) || plan === null) return isOpen(todo);
  // A plan that cannot be found is away, as in a stash, and only holds it.
  const own = planOf(environment, todo);
  return own ? own.ref === plan : !!todo.data.plan;
}

function whyOf(todo: Summary, hold: Hold): Why {
  const needsUser = hold.kind === 'question' || hold.kind === 'approval';
  return {
    kind: WHY_KINDS[hold.kind],
    text: `${labelOf(todo)} ${hold.why}`,
    ...(needsUser && { on: hold.on }),
  };
}

function seatFactsOf(seat: Seat | undefined): SeatFacts {
  if (!seat) return { is: 'lost', why: null };
  const { state, halt, vacated, resumable, why, lastPrinted } = seat;
  if (vacated)
    return {
      is: resumable ? 'lost' : 'ended',
      why: [why, lastPrinted].filter(Boolean).join('\n') || null,
    };
  // A halt is as of the seat's last tick, and its state as of now.
  if (state === 'waiting') return { is: 'busy', halt: halt?.kind === 'dialog' ? halt : null };
  if (state === 'working') return { is: 'busy', halt: halt?.kind === 'silent' ? halt : null };
  return { is: 'resting', halt: halt?.kind === 'dialog' ? null : halt };
}
