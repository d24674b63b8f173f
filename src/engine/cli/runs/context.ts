import type { ShellVariables } from '../../agents/launch/shell-environment';
import { Forks } from '../../forks/forks';
import type { CallService } from '../../service/service';
import type { Environment } from '../../resources/environment';
import { findRun, type Run } from '../../runs/view';
import { Refusal, SEE_STATUS } from '../../system/errors';
import type { Invocation } from '../invocation';

/** One run of a word for runs or seats. */
export interface RunCommandContext extends Invocation {
  readonly environment: Environment;
  readonly ask: CallService;
  /** The caller's own environment, for the agents and checks that they start. */
  readonly variables: ShellVariables;
  /** The text itself, or standard input for `-`. */
  readonly text: (given: string) => Promise<string>;
}

/** Carries out a word. Resolves to the exit code, or to nothing for 0. */
export type RunCommand = (
  context: RunCommandContext,
  args: string[],
  options: Record<string, unknown>,
) => Promise<number | void> | void;

/** For reading diffs. */
export function forksOf({ environment, home }: RunCommandContext): Forks {
  return new Forks({ root: environment.root, home, settings: () => ({ bring: [] }) });
}

export function runOf({ environment }: RunCommandContext, id: string): Run {
  const found = findRun(environment.state, (each) => each.id === id);
  if (found) return found;
  throw new Refusal('The state of the run has been deleted or damaged.', SEE_STATUS);
}
