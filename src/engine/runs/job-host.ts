import type { Variables } from '../agents/shell-environment';
import type { Fork } from '../forks/fork';
import type { Forks } from '../forks/forks';
import type { Controller } from '../resources/controller';
import type { Seats } from '../seats/seats';
import { Refusal } from '../system/errors';
import type { Job, Run } from './run';

/** What a step works with. */
export interface JobHost {
  readonly run: Run;
  /** Acts as the system, in the run's environment. */
  readonly controller: Controller;
  readonly seats: Seats;
  readonly forks: Forks;
  readonly variables: Variables | undefined;
  readonly signal: AbortSignal;
  /** The job as it is now. */
  job(): Job;
  /** Changes the job, and writes the run down before it returns. */
  save(change: Partial<Job>): void;
  /** The agent that is to take the next job. */
  nextAgent(): string;
}

/** What names the job's to-do in a command. */
export function handleOf({ environment }: Controller, { n, todo }: Job): string {
  return environment.handle({ type: 'todo', n, ref: todo });
}

export function named(host: JobHost): [job: Job, n: string] {
  return [host.job(), handleOf(host.controller, host.job())];
}

export function forkOf(host: JobHost): Fork {
  const { fork: id } = host.job();
  const fork = id === null ? undefined : host.forks.find(id);
  if (fork) return fork;
  throw new Refusal('Its fork has been deleted.');
}
