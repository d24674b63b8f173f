import { type Attempt, isLiveAttempt, type Rival } from './attempt';
import type { Job } from './job';
import { type Counts, NO_COUNTS } from './limits';
import { closing } from './transitions';
import { updateAttempts } from './update';

// Attempts that are made at one job at the same time are rivals. Each gets as far as a passed check,
// and then one is picked. From there on the job is like any other.

export type RivalAttempt = Attempt & { readonly rival: Rival };

/** The job's latest attempts, if they are rivals, by their numbers. */
export function rivalsOf({ attempts }: Job): RivalAttempt[] {
  const round = attempts.at(-1)?.rival?.round;
  return attempts
    .filter((each): each is RivalAttempt => round !== undefined && each.rival?.round === round)
    .sort((a, b) => a.rival.number - b.rival.number);
}

export function rivalNumbered(job: Job, number: number | undefined): RivalAttempt | undefined {
  return rivalsOf(job).find(({ rival }) => rival.number === number);
}

/** It cannot land unless it is picked. */
export function awaitsPick(attempt: Attempt): boolean {
  return attempt.rival?.pickedBy === null && isLiveAttempt(attempt);
}

/** What counts against an attempt's limits. */
export function usedBy(job: Job, { rival }: Attempt): Counts {
  return rival?.used ?? job.used;
}

export function withLimitsReset(job: Job): Job {
  return updateAttempts({ ...job, used: NO_COUNTS }, (attempt) =>
    attempt.rival ? { ...attempt, rival: { ...attempt.rival, used: NO_COUNTS } } : attempt,
  );
}

/** Closes the other attempts. The one that is picked becomes the job's last, as any that lands is. */
export function withPick(job: Job, fork: string, pickedBy: NonNullable<Rival['pickedBy']>): Job {
  const picked = job.attempts.find((each) => each.fork === fork);
  if (!picked?.rival || !awaitsPick(picked)) return job;
  const others = job.attempts.filter((each) => each !== picked);
  const reviewer = picked.reviewer?.compares ? null : picked.reviewer;
  return {
    ...job,
    attempts: [
      ...others.map((each) => closing(each, 'not-picked')),
      { ...picked, reviewer, rival: { ...picked.rival, pickedBy } },
    ],
  };
}

/** The job as if these attempts were its only ones. */
export function jobWithOnly(job: Job, ...attempts: Attempt[]): Job {
  const landed = attempts.at(-1) === job.attempts.at(-1) ? job.landed : null;
  return { ...job, attempts, landed, earlier: [] };
}
