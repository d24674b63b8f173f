import type { AgentSpec } from '../../agents/agent';
import type { Target } from '../../forks/fork';
import { type Job, sessionsOf } from './job';

export const LAND_IN = ['branch', 'files', 'pr'] as const;

export interface RunOptions {
  readonly agents: readonly AgentSpec[];
  /** The other agents that its to-dos name. They get no other job. */
  readonly named: readonly AgentSpec[];
  /** Takes over a job whose work has gone back twice. */
  readonly escalate: AgentSpec | null;
  readonly atOnce: number;
  /** How many agents try each to-do at the same time. */
  readonly attempts: number;
  /** A shell command that must pass on the merged result. */
  readonly check: string | null;
  readonly reviewer: AgentSpec | null;
  /** The user sees each diff before it lands. */
  readonly review: boolean;
  readonly land: (typeof LAND_IN)[number];
  /** In US dollars. */
  readonly budget: number | null;
  /** The set-up, the hooks and the check are tried on the base before any agent starts. */
  readonly preflight: boolean;
}

/** The to-dos that a run is for. */
export interface RunScope {
  readonly env: string;
  /** The plan whose to-dos it does, or else `null` and the to-dos themselves. */
  readonly plan: string | null;
  readonly todos: readonly string[];
}

/** `unpushed` is commits of the user's that a push would publish. `sandbox` is a check that passes only outside the sandbox. */
export type PreflightStep = 'push' | 'unpushed' | 'setup' | 'commit' | 'check' | 'sandbox';

export interface PreflightFailure {
  readonly step: PreflightStep;
  readonly output: string;
  /** The likely fix, where the output suggests one. */
  readonly hint: string | null;
  /** It failed in the sandbox, and was not tried outside it. */
  readonly mayBeSandbox?: boolean;
}

export type PreflightState =
  /** Agents may start once it is `released`, but no work is checked until it has passed. */
  | { readonly is: 'running'; readonly released: boolean }
  | { readonly is: 'passed' }
  | { readonly is: 'failed'; readonly failure: PreflightFailure }
  /** One to-do makes the check pass before the others go on. It is `null` until it is written. */
  | { readonly is: 'fixing'; readonly failure: PreflightFailure; readonly todo: string | null }
  /** The check fails on the target, and the user has said that the plan is meant to fix it. */
  | { readonly is: 'red' };

export interface Preflight {
  readonly state: PreflightState;
  /** Counts its restarts, so that the result of an earlier round is dropped. */
  readonly round: number;
  /** How often this round has been begun. Each restart of the engine begins it again. */
  readonly starts: number;
  /** The steps whose failure the user has chosen to ignore. */
  readonly ignored: readonly PreflightStep[];
  /** The last tree that is known to pass the check. */
  readonly greenTree: string | null;
  /** How long the check took on the base. */
  readonly checkMs: number | null;
}

/** A command that the user has allowed for a whole run: exactly this one, or any that starts so. */
export interface AllowedCommand {
  readonly text: string;
  readonly isPrefix: boolean;
}

export type PullRequestResult =
  | { readonly url: string }
  /**
   * With `unpushed`, the user has yet to agree to publish commits of their own. `byHand` is no
   * failure: without `gh`, or on another host, the user opens the pull request.
   */
  | {
      readonly pushed: boolean;
      readonly why: string;
      readonly unpushed?: true;
      readonly byHand?: true;
    };

/** A position in the record's event log. */
export interface LogCursor {
  readonly log: string | null;
  readonly id: number;
}

/** One go at some to-dos. It changes only through `reduce`. */
export interface Run extends RunScope {
  /** Ids sort by age. */
  readonly id: string;
  /** As `plan 2` or `todo 4`. */
  readonly label: string;
  readonly title: string;
  readonly options: RunOptions;
  /** The options that the user gave, which the next run of the same plan inherits. */
  readonly chosen: Partial<RunOptions>;
  /** It goes on with no window open. */
  readonly standalone: boolean;
  /** The check, the set-up and the hooks run in a sandbox. */
  readonly sandboxChecks: boolean;
  /** How many to-dos agents may add before the user is asked. */
  readonly maxAdded: number;
  /** How many agents may work at once in all the workspace's runs together. */
  readonly maxAgents: number;
  /** Its share of those, while that is less than `options.atOnce`. */
  readonly slots: number | null;
  /** Jobs that are ready together share one check. */
  readonly batches: boolean;
  /** The last batch that failed. `suspects` are its forks, less those that have passed since. */
  readonly failedBatch: { readonly tree: string; readonly suspects: readonly string[] } | null;
  /** Why a step of the whole run, such as writing its report, last failed. */
  readonly error: string | null;
  readonly allowed: readonly AllowedCommand[];
  readonly target: Target;
  /** Forks are apart from the workspace, which outside git they are not. */
  readonly isolated: boolean;
  /** The branch that was checked out when it began. */
  readonly from: string | null;
  /** Its branch holds the work of an earlier run. */
  readonly continues: boolean;
  /** Vis made it to keep its branch mergeable: to sync that, or to answer its pull request. */
  readonly purpose?: 'sync' | 'review';
  /** What the user should know at its start. */
  readonly notes: readonly string[];
  /** Where Vis found the check that it suggested, such as `package.json`. */
  readonly checkFrom?: string;
  readonly preflight: Preflight;
  /** The to-dos that it has added itself, for a merge or to make the check pass. They belong to no plan. */
  readonly fixes: readonly string[];
  /** The agents that have started once without asking for a login or for trust. */
  readonly readyAgents: readonly string[];
  readonly jobs: readonly Job[];
  /** Counts submissions and landings. Jobs are checked in the order of their submissions. */
  readonly sequence: number;
  /** The value of `sequence` at its last landing. */
  readonly lastLanding: number;
  /** The last commit of its branch that is known to hold all that has landed. */
  readonly tip: string | null;
  /** Landed to-dos whose commits someone has taken off the branch. */
  readonly missing: { readonly todos: readonly string[]; readonly restoring: boolean } | null;
  /** What git has in the way of the target, such as a rebase. */
  readonly obstacle: string | null;
  readonly read: LogCursor;
  readonly stopping: boolean;
  readonly started: number;
  readonly ended: number | null;
  readonly report: string | null;
  /** Landed work that was no longer in the user's files at its end, in words for the user. */
  readonly gone: readonly string[];
  readonly pullRequest: PullRequestResult | null;
}

type RunStart = Omit<Run, keyof typeof UNSTARTED | 'preflight' | 'fixes'> &
  Partial<Pick<Run, 'fixes'>>;

const UNSTARTED = {
  allowed: [],
  slots: null,
  failedBatch: null,
  error: null,
  readyAgents: [],
  sequence: 0,
  lastLanding: 0,
  missing: null,
  obstacle: null,
  stopping: false,
  ended: null,
  report: null,
  gone: [],
  pullRequest: null,
} as const;

export function initialRun(start: RunStart): Run {
  const state: PreflightState = start.options.preflight
    ? { is: 'running', released: false }
    : { is: 'passed' };
  return {
    fixes: [],
    ...start,
    ...UNSTARTED,
    preflight: { state, round: 0, starts: 0, ignored: [], greenTree: null, checkMs: null },
  };
}

/** Every agent that may work on one of its jobs. */
export function workersOf({ agents, named, escalate }: RunOptions): AgentSpec[] {
  return agents.concat(named, escalate ?? []);
}

export function workerNamed(options: RunOptions, name: string): AgentSpec | undefined {
  return workersOf(options).find((agent) => agent.name === name);
}

/** As `vis plan stop 2`. */
export function commandFor(
  { plan, label }: Pick<Run, 'plan' | 'label'>,
  word: 'run' | 'stop' | 'answer',
): string {
  const numbers = label.match(/\d+/g) ?? [];
  return `vis ${plan === null ? 'todo' : 'plan'} ${word} ${word === 'run' ? numbers.join() : numbers[0]}`;
}

/** Where a job's work starts from and lands. */
export function targetOf({ target }: Run, { merges }: Job): Target {
  return merges && target.to === 'branch' ? { ...target, merge: merges.commit } : target;
}

/** Where the check comes from is said only until the user has chosen one. */
export function currentNotes({ notes, checkFrom, chosen }: Run): readonly string[] {
  const isSuggested = checkFrom !== undefined && chosen.check === undefined;
  return isSuggested ? [`The check comes from ${checkFrom}.`, ...notes] : notes;
}

export function hasSeat({ jobs }: Run, seat: string): boolean {
  return jobs.flatMap(sessionsOf).some((session) => session.seat === seat);
}

export function jobOf({ jobs }: Run, todo: string): Job | undefined {
  return jobs.find((job) => job.todo === todo);
}
