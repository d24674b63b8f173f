import { isOpen, type Summary } from '../record/resource';
import type { Environment } from '../resources/environment';
import type { Seats } from '../seats/seats';
import { todosOf } from '../workflow/phases';
import { answerTo } from './job-record';
import { afterAnswer } from './bounds';
import { type Job, newJob, type Run, type Shift } from './run';
import { afterEvent } from './verdicts';

export function jobFor({ ref, n, title }: Summary): Job {
  return newJob({ todo: ref, n, title });
}

/** The run with what has happened in the record since it last looked. */
export function withRecord(run: Run, environment: Environment): Run {
  const { log } = environment.record;
  const identity = log.identity();
  // A log that git has taken away may come back, and must not be read twice.
  const read = identity === null || identity === run.read.log ? run.read : { log: identity, id: 0 };
  const events = identity === null ? [] : log.since(read.id);
  environment.record.catchUp();
  const plan = environment.resolve(run.plan);
  const jobs = new Map(run.jobs.map((job) => [job.todo, job]));
  // A merge may have given a to-do another number, and so another name.
  for (const job of run.jobs) {
    const todo = environment.resolve(job.todo);
    if (todo && (todo.title !== job.title || todo.n !== job.n))
      jobs.set(job.todo, { ...job, n: todo.n, title: todo.title });
  }
  const known = new Set(run.jobs.map(({ todo }) => environment.resolve(todo)?.ref ?? todo));
  for (const todo of plan && !run.stopping ? todosOf(environment, plan) : []) {
    if (isOpen(todo) && !known.has(todo.ref))
      jobs.set(todo.ref, { ...jobFor(todo), changed: 'added' });
  }
  let { stopping } = run;
  for (const event of events.filter(({ env }) => env === run.env)) {
    const job = event.type === 'todo' ? jobs.get(event.ref) : undefined;
    if (job) jobs.set(job.todo, { ...job, ...afterEvent(job, event, environment) });
    if (event.action !== 'removed') continue;
    stopping ||= event.ref === run.plan;
    const asker = run.jobs.find(({ question }) => question === event.ref);
    if (asker) jobs.set(asker.todo, { ...asker, question: null });
  }
  // A plan that its last to-do has closed leaves nothing to stop.
  const left = [...jobs.values()].some(
    ({ progress }) => progress.is !== 'over' && progress.is !== 'closing',
  );
  stopping ||= plan !== undefined && !isOpen(plan) && left;
  const next = {
    ...run,
    jobs: [...jobs.values()],
    stopping,
    read: { ...read, id: events.at(-1)?.id ?? read.id },
  };
  const answer = answerTo(environment, run.asking?.question ?? null);
  return answer === undefined ? next : afterAnswer(next, answer);
}

/** The run with what its seats have used, and when they ended. */
export function withSeats(run: Run, seats: Pick<Seats, 'find'>): Run {
  const current = (shift: Shift): Shift => {
    if (shift.to !== null) return shift;
    const seat = seats.find(shift.seat);
    return {
      ...shift,
      to: seat?.vacated === false ? null : Date.now(),
      usage: seat?.usage ?? shift.usage,
      conversation: seat?.conversation ?? shift.conversation,
      transcript: seat?.transcript ?? shift.transcript,
    };
  };
  const jobs = run.jobs.map((job) =>
    job.shifts.some(({ to }) => to === null) ? { ...job, shifts: job.shifts.map(current) } : job,
  );
  return { ...run, jobs };
}
