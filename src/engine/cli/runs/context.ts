import type { ShellVariables } from '../../agents/launch/shell-environment';
import type { Config } from '../../config/config';
import type { Forks } from '../../forks/forks';
import type { Summary } from '../../record/resource';
import type { CallService } from '../../service/service';
import type { Environment } from '../../resources/environment';
import { findJob, findRun, type Job, type Run } from '../../runs/view';
import { Refusal, SEE_STATUS } from '../../system/errors';
import type { Invocation } from '../invocation';

/** One call of a command for runs or seats. */
export interface RunCommandContext extends Invocation {
  /** What the command's number names. */
  readonly type: 'plan' | 'todo';
  readonly environment: Environment;
  /** For reading diffs. */
  readonly forks: Forks;
  readonly config: () => Promise<Config>;
  readonly ask: CallService;
  /** The caller's own environment, for the agents and checks that they start. */
  readonly variables: ShellVariables;
  /** The text itself, or standard input for `-`. */
  readonly text: (given: string) => Promise<string>;
}

/** Carries out a command. Resolves to the exit code, or to nothing for 0. */
export type RunCommand = (
  context: RunCommandContext,
  args: string[],
  options: Readonly<Record<string, unknown> & { attempt?: number; attempts?: number }>,
) => Promise<number | void> | void;

export function runOf({ environment }: RunCommandContext, id: string): Run {
  const found = findRun(environment.state, (each) => each.id === id);
  if (found) return found;
  throw new Refusal('The state of the run has been deleted or damaged.', SEE_STATUS);
}

/** The latest job of a to-do that passes `test`. */
export function jobOf(
  { environment }: RunCommandContext,
  { ref }: Pick<Summary, 'ref'>,
  test?: (job: Job) => boolean,
): ReturnType<typeof findJob> {
  return findJob(environment.state, environment.name, ref, test);
}
