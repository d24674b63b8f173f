import type { ShellVariables } from '../../agents/launch/shell-environment';
import type { Config } from '../../config/config';
import type { Fork } from '../../forks/fork';
import type { Forks } from '../../forks/forks';
import type { Controller } from '../../resources/controller';
import type { Seats } from '../../seats/seats';
import { Refusal } from '../../system/errors';
import type { Attempt } from '../model/attempt';
import type { AttemptEvent, RunEvent } from '../model/events';
import type { Job } from '../model/job';
import type { Run } from '../model/run';
import type { SharedLimits } from '../shared-limits';

/** What an effect works with. Effects report what happened, and never save anything of the run. */
export interface EffectContext {
  /** As it was when the effect was decided on. */
  readonly run: Run;
  /** Acts as the system, in the run's environment. */
  readonly controller: Controller;
  readonly seats: Seats;
  readonly forks: Forks;
  /** The same forks, with commands that run outside any sandbox. */
  readonly unconfinedForks: Forks;
  /** The environment of whoever started the run. */
  readonly variables: ShellVariables | undefined;
  readonly limits: SharedLimits;
  readonly config: () => Promise<Config>;
  readonly signal: AbortSignal;
  /** The event is in the run's log when this returns. */
  readonly report: (event: RunEvent) => void;
}

export interface AttemptContext extends Omit<EffectContext, 'report'> {
  readonly job: Job;
  readonly attempt: Attempt;
  readonly report: (event: AttemptEvent) => void;
}

/** What names the job's to-do in a command. */
export function handleOf({ controller, job }: Pick<AttemptContext, 'controller' | 'job'>): string {
  return controller.environment.handle({ type: 'todo', n: job.n, ref: job.todo });
}

export function forkOf({ forks, attempt }: AttemptContext): Fork {
  const fork = forks.find(attempt.fork);
  if (fork) return fork;
  throw new Refusal('Its fork has been deleted.');
}
