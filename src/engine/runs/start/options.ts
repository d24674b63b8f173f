import type { AgentSpec } from '../../agents/agent';
import { programOf } from '../../agents/launch/program';
import type { ShellVariables } from '../../agents/launch/shell-environment';
import { ACP, firstInstalled, VENDORS } from '../../agents/registry';
import type { Config } from '../../config/config';
import { Forks } from '../../forks/forks';
import { labelOf, type Summary, textField } from '../../record/resource';
import { Controller } from '../../resources/controller';
import { Environment } from '../../resources/environment';
import { Refusal } from '../../system/errors';
import { unknownName } from '../../system/nearest';
import type { NewJob } from '../model/job';
import { DEFAULT_AT_ONCE, MAX_AT_ONCE, MAX_ATTEMPTS } from '../model/limits';
import { type Run, type RunOptions, type RunScope, workersOf } from '../model/run';
import { findRun } from '../store/run-files';

/** What the user asks for. An option that is not in `chosen` is inherited, configured or detected. */
export interface RunRequest extends RunScope {
  readonly chosen: Partial<RunOptions>;
  /** It goes on with no window open. */
  readonly standalone: boolean;
  /** It adds to this branch, and these are the jobs for its to-dos. */
  readonly onBranch?: {
    readonly name: string;
    readonly base: string | null;
    readonly purpose?: Run['purpose'];
    readonly jobs: readonly NewJob[];
  };
}

export interface StartContext {
  readonly environment: Environment;
  /** Acts as the system. */
  readonly controller: Controller;
  readonly forks: Forks;
  readonly config: Config;
  /** Every agent that the user can start. */
  readonly agents: readonly AgentSpec[];
  readonly variables: ShellVariables;
}

/** The latest run of the same plan, or of these to-dos with no plan. */
export function lastRunOf(state: string, { env, plan, todos }: RunScope): Run | undefined {
  return findRun(
    state,
    (run) => run.env === env && run.plan === plan && todos.every((ref) => run.todos.includes(ref)),
  );
}

/** Skipping the preflight is for one run only, as the next may have another base. */
export function inheritedFrom(last: Run | undefined): Partial<RunOptions> {
  const { preflight: _, ...inherited } = last?.chosen ?? {};
  return inherited;
}

/** `check` is from the user's config, a trusted `vis.yml` or the project's files. */
export function withDefaults(
  chosen: Partial<RunOptions>,
  check: string | null,
  hasCommit: boolean,
  { agents, variables }: StartContext,
): RunOptions {
  return {
    atOnce: Math.max(DEFAULT_AT_ONCE, chosen.attempts ?? 1),
    attempts: 1,
    check,
    named: [],
    escalate: null,
    reviewer: null,
    review: false,
    land: hasCommit ? 'branch' : 'files',
    budget: null,
    preflight: true,
    ...chosen,
    agents: chosen.agents ?? [firstInstalled(agents, variables)],
  };
}

/** What is wrong with these options, completing "Cannot run plan 2: …". */
export function problemWith(options: RunOptions, isolated: boolean): string | null {
  const { agents, atOnce, attempts, budget, escalate, review, reviewer } = options;
  if (agents.length === 0) return 'no agent was chosen';
  if (!Number.isInteger(atOnce) || atOnce < 1 || atOnce > MAX_AT_ONCE)
    return `from 1 to ${MAX_AT_ONCE} to-dos can run at once`;
  if (!Number.isInteger(attempts) || attempts < 1 || attempts > MAX_ATTEMPTS)
    return `from 1 to ${MAX_ATTEMPTS} agents can try a to-do`;
  if (!isolated && attempts > 1) return 'outside git, agents cannot try the same to-do at once';
  if (budget !== null && !(budget > 0)) return 'a budget is an amount above 0';
  if (!isolated && (review || reviewer)) return 'outside git there is no diff to review';
  if (escalate && agents.every(({ name }) => name === escalate.name))
    return `${escalate.name} cannot take over from itself. Name another agent to escalate to`;
  if (!isolated && escalate) return 'outside git no agent can start afresh';
  return null;
}

/** Refuses an agent whose program is not installed, and says how to get it. */
export function assertInstalled(options: RunOptions, variables: ShellVariables): void {
  for (const agent of workersOf(options).concat(options.reviewer ?? [])) {
    if (agent.kind === ACP || Object.hasOwn(VENDORS, agent.kind)) programOf(agent, variables);
  }
}

/** The agents that these to-dos name, besides those that the run has anyway. Refuses an unknown name. */
export function agentsNamedBy(
  todos: readonly Summary[],
  { agents, escalate }: RunOptions,
  known: readonly AgentSpec[],
): AgentSpec[] {
  const named = new Map<string, AgentSpec>();
  for (const todo of todos) {
    const name = textField(todo, 'agent');
    if (name === null || [...agents, escalate].some((agent) => agent?.name === name)) continue;
    const agent = known.find((each) => each.name === name);
    if (!agent) {
      const names = known.map((each) => each.name);
      throw new Refusal(`${labelOf(todo)} names its agent. ${unknownName('agent', name, names)}`, {
        hint: 'To clear it',
        command: `vis todo update ${todo.n} --set agent=`,
      });
    }
    named.set(name, agent);
  }
  return [...named.values()];
}
