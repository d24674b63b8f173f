import type { Span } from '../../forks/fork';
import { type AgentSession, type Attempt, attemptResultOf, isOpenAttempt } from './attempt';
import { type Counts, NO_COUNTS } from './limits';

/**
 * `outdated`: it passed, but the user's files changed again before the work landed.
 * `unconfirmed`: it passed in a batch, and the rest of that has not landed.
 */
export type CheckStatus = 'passed' | 'failed' | 'waived' | 'outdated' | 'unconfirmed';

/** The change that a job has landed. */
export interface LandedChange extends Span {
  readonly commit: string | null;
  /** The first of its `count` files. */
  readonly files: readonly string[];
  readonly count: number;
  readonly added: number;
  readonly removed: number;
  /** `null` if the run had no check. */
  readonly check: CheckStatus | null;
  readonly at: number;
}

/** What a stopped run left of a job, for the next run to go on from. */
export interface ResumedWork {
  readonly ref: string;
  /** What its agent said, if it had finished. */
  readonly submission: Attempt['submission'];
  readonly ticked: readonly string[];
}

/** One to-do in a run. */
export interface Job {
  readonly todo: string;
  /** As last seen, for while git has the record away. */
  readonly n: number | null;
  readonly title: string;
  /** It merges this commit into the branch, and needs an agent only for a conflict or a failed check. */
  readonly merges?: { readonly commit: string; readonly name: string; readonly isBase: boolean };
  /** What its agent is told besides its to-do, and what must stay out of the record. */
  readonly context?: string;
  /** How it ended. Its last attempt may still be closing. */
  readonly end: 'landed' | 'skipped' | 'stopped' | null;
  readonly attempts: readonly Attempt[];
  /** How many agents the user has asked to try it next, in place of the run's number. */
  readonly nextAttempts: number | null;
  /** What it has used of `LIMITS` since the user last decided on it. */
  readonly used: Counts;
  readonly resumes: ResumedWork | null;
  readonly landed: LandedChange | null;
  readonly undone: boolean;
  /** What it had landed before the user reopened it. */
  readonly earlier: readonly LandedChange[];
  /** It has landed, and its to-do has yet to be closed in the record. */
  readonly unrecorded: boolean;
  /** What agents did to the to-do after the run began. */
  readonly changed: 'added' | 'rewritten' | null;
}

export type NewJob = Pick<Job, 'todo' | 'n' | 'title' | 'merges' | 'context'>;

export function newJob({ todo, n, title, merges, context }: NewJob): Job {
  return {
    todo,
    n,
    title,
    ...(merges && { merges }),
    ...(context !== undefined && { context }),
    end: null,
    attempts: [],
    nextAttempts: null,
    used: NO_COUNTS,
    resumes: null,
    landed: null,
    undone: false,
    earlier: [],
    unrecorded: false,
    changed: null,
  };
}

/** As `todo 4`. */
export function jobLabel({ n, todo }: Pick<Job, 'n' | 'todo'>): string {
  return n === null ? todo : `todo ${n}`;
}

export function sessionsOf({ attempts }: Job): AgentSession[] {
  return attempts.flatMap(({ sessions }) => sessions);
}

export function openAttemptOf({ attempts }: Job): Attempt | undefined {
  return attempts.findLast(isOpenAttempt);
}

/** The attempt that failed so often that another agent took the job over. */
export function escalatedAttemptOf({ attempts }: Job): Attempt | undefined {
  return attempts.findLast((attempt) => attemptResultOf(attempt) === 'escalated');
}

/** The last attempt that was given up for a fresh start. */
export function abandonedAttemptOf({ attempts }: Pick<Job, 'attempts'>): Attempt | undefined {
  return attempts.findLast(
    ({ phase }) => 'result' in phase && ['escalated', 'replaced'].includes(phase.result),
  );
}

/** What a new fork of the job starts with. An agent that takes over starts afresh. */
export function resumedWorkOf(job: Job): ResumedWork | null {
  return abandonedAttemptOf(job) ? null : job.resumes;
}

/** It waits for an attempt to start. */
export function isQueued(job: Job): boolean {
  return job.end === null && openAttemptOf(job) === undefined;
}

export function isOver(job: Job): boolean {
  return job.end !== null && openAttemptOf(job) === undefined;
}

/** What it has landed, unless that has been undone. */
export function currentLandingOf({ landed, undone }: Job): LandedChange | null {
  return undone ? null : landed;
}

/** The changes of a job that stand, oldest first. */
export function landingsOf(job: Job): LandedChange[] {
  return job.earlier
    .concat(currentLandingOf(job) ?? [])
    .filter(({ before, count }) => before && count > 0);
}

/** Those of all these jobs, oldest first. */
export function allLandings(jobs: readonly Job[]): LandedChange[] {
  return jobs.flatMap(landingsOf).sort((a, b) => a.at - b.at);
}
