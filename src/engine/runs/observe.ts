import { isDeepStrictEqual } from 'node:util';
import type { SeatUsage } from '../agents/agent';
import { isOpen, type RecordEvent, type Summary } from '../record/resource';
import type { Environment } from '../resources/environment';
import type { Seats } from '../seats/seats';
import { isRecordAway } from '../workflow/away';
import { planOf, todosOf } from '../workflow/phases';
import { type AgentSession, type Attempt, isOpenAttempt } from './model/attempt';
import type { AttemptEvent, RunEvent } from './model/events';
import { rivalNumbered } from './model/rivals';
import type { Job } from './model/job';
import type { LogCursor, Run } from './model/run';
import { withoutLocalPaths } from './views/local-paths';

// Each of these turns what has happened outside a run into events for it. None changes anything.

/** The record's events after `cursor`, and the cursor after those. */
export function readRecord(
  environment: Environment,
  cursor: LogCursor,
): { events: RecordEvent[]; cursor: LogCursor } {
  const { log } = environment.record;
  const identity = log.identity();
  // A log that git has taken away may come back, and must not be read twice.
  if (identity === null) return { events: [], cursor };
  const from = identity === cursor.log ? cursor.id : 0;
  const events = log.since(from);
  return {
    events: events.filter(({ env }) => env === environment.name),
    cursor: { log: identity, id: events.at(-1)?.id ?? from },
  };
}

/** What one event of the record means to a run. */
export function eventsFor(run: Run, event: RecordEvent, environment: Environment): RunEvent[] {
  if (event.ref === run.plan) return event.action === 'removed' ? [{ type: 'PlanWithdrawn' }] : [];
  const job = jobConcernedBy(run, event);
  if (!job) return [];
  const attempt = attemptWith(job, event.type === 'nudge' ? event.to : event.seat);
  const own = attempt && attemptEventFor(attempt, event, environment);
  if (!attempt || !own) return [jobEventFor(job, event) ?? []].flat();
  const compares = attempt.reviewer?.compares;
  if (!compares || (own.type !== 'Reviewed' && own.type !== 'Rejected'))
    return [{ ...own, todo: job.todo, fork: attempt.fork, version: attempt.version }];

  // The verdict of a reviewer that compares rivals is on the one that it names, and picks that.
  const picked = rivalNumbered(job, Number(event.data.attempt));
  const work = picked && compares[picked.fork];
  if (!picked || work === undefined) return [];
  const ref = { todo: job.todo, fork: picked.fork, version: picked.version };
  const pick = { ...ref, type: 'Picked', by: 'reviewer' } as const;
  return own.type === 'Reviewed'
    ? [{ ...pick, approves: { work, review: own.review } }]
    : [pick, { ...own, ...ref }];
}

function attemptWith({ attempts }: Job, seat: string | null): Attempt | undefined {
  return attempts.find(
    (attempt) => isOpenAttempt(attempt) && attempt.sessions.some((each) => each.seat === seat),
  );
}

function jobEventFor(job: Job, event: RecordEvent): RunEvent | null {
  const { action, actor, ref: todo } = event;
  if (event.type !== 'todo') return null;
  if (action === 'removed') return { type: 'TodoWithdrawn', todo };
  if (actor === 'agent')
    return action === 'updated' && !event.data.quiet
      ? { type: 'TodoEdited', todo, by: actor }
      : null;
  if (actor !== 'user') return null;
  if (action === 'reopened' || action === 'restored') return { type: 'TodoReopened', todo };
  const isEdit = action === 'created' || action === 'updated';
  return isEdit && job.changed === 'added' ? { type: 'TodoEdited', todo, by: actor } : null;
}

function jobConcernedBy({ jobs }: Run, { type, ref, to }: RecordEvent): Job | undefined {
  if (type === 'todo') return jobs.find(({ todo }) => todo === ref);
  if (type !== 'nudge' || to === null) return undefined;
  return jobs.find((job) => attemptWith(job, to));
}

function attemptEventFor(
  { seat: worker, reviewer }: Attempt,
  { type, action, actor, seat, data }: RecordEvent,
  environment: Environment,
): AttemptEvent | null {
  // A seat's driver sends reminders and retries by itself, and they are paid turns like any other.
  if (type === 'nudge')
    return action === 'created' && data.automatic ? { type: 'Counted', what: 'prompts' } : null;
  if (actor !== 'agent' || seat === null) return null;
  const text = (value: unknown): string | null =>
    typeof value === 'string' ? withoutLocalPaths(value, environment) : null;
  const words = text(data.words);
  if (seat === worker && action === 'finished')
    return { type: 'Submitted', outcome: words, message: text(data.message) };
  if (seat === worker && Array.isArray(data.ticked))
    return { type: 'Ticked', criteria: data.ticked.map(String) };
  if (seat !== reviewer?.seat) return null;
  const notes = [data.notes].flat().flatMap((note) => text(note) ?? []);
  if (action === 'accepted') return { type: 'Reviewed', review: { words, notes } };
  if (action !== 'sent-back') return null;
  return {
    type: 'Rejected',
    feedback: { by: 'reviewer', summary: words ?? '', detail: words ?? '' },
  };
}

/** How the run's jobs differ from the to-dos as they are now. A pull changes those with no event. */
export function todoEvents(run: Run, environment: Environment): RunEvent[] {
  if (run.stopping || isRecordAway(environment)) return [];
  const events: RunEvent[] = [];
  const known = new Set<string>();
  let isWorkLeft = false;
  for (const job of run.jobs) {
    const todo = environment.resolve(job.todo);
    known.add(todo?.ref ?? job.todo);
    if (!todo) continue;
    // A merge may have given a to-do another number.
    if (todo.title !== job.title || todo.n !== job.n)
      events.push({ type: 'TodoRenamed', todo: job.todo, n: todo.n, title: todo.title });
    if (job.end !== null) continue;
    if (!belongs(todo, run, environment)) events.push({ type: 'TodoWithdrawn', todo: job.todo });
    else if (!job.merges) isWorkLeft = true;
  }
  const plan = environment.resolve(run.plan);
  if (!plan) return events;
  // A plan that its last to-do has closed leaves nothing to stop.
  if (!isOpen(plan)) return isWorkLeft ? [...events, { type: 'PlanWithdrawn' }] : events;
  const jobs = todosOf(environment, plan)
    .filter((todo) => isOpen(todo) && !known.has(todo.ref))
    .map(({ ref, n, title }) => ({ todo: ref, n, title }));
  return jobs.length > 0 ? [...events, { type: 'JobsAdded', jobs }] : events;
}

function belongs(todo: Summary, { plan, fixes }: Run, environment: Environment): boolean {
  if (!isOpen(todo) || plan === null || fixes.includes(todo.ref)) return isOpen(todo);
  // A plan that cannot be found is away, as in a stash, and only holds it.
  const own = planOf(environment, todo);
  return own ? own.ref === plan : !!todo.data.plan;
}

/** What the run's seats have used, and when they ended. */
export function sessionEvents(run: Run, seats: Pick<Seats, 'find'>, now: number): RunEvent[] {
  const events: RunEvent[] = [];
  for (const { todo, attempts } of run.jobs) {
    for (const { fork, version, sessions } of attempts.filter(isOpenAttempt)) {
      for (const known of sessions.filter(({ to }) => to === null)) {
        const seat = seats.find(known.seat);
        const { inTurn: _, ...rest } = known;
        const inTurn = seat?.state === 'working' || seat?.state === 'waiting';
        const session: AgentSession = {
          ...rest,
          ...(inTurn && run.options.budget !== null && { inTurn }),
          to: seat?.vacated === false ? null : now,
          usage: seat?.usage ? sessionUsageOf(seat.usage) : known.usage,
          conversation: seat?.conversation ?? known.conversation,
          transcript: seat?.transcript ?? known.transcript,
        };
        if (!isDeepStrictEqual(session, known))
          events.push({ type: 'SessionChanged', todo, fork, version, session });
      }
    }
  }
  return events;
}

function sessionUsageOf(usage: SeatUsage): AgentSession['usage'] {
  const { tokens, cost, knownCost = 0, unpricedModels = [] } = usage;
  return cost === null ? { tokens, cost, knownCost, unpricedModels } : { tokens, cost };
}
