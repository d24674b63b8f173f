import type { Usage } from '../agents/agent';
import type { AgentSpec } from '../agents/agent';
import type { Owed } from '../agents/seat-view';
import type { Proposal, Span, Target } from '../forks/fork';
import type { Halt } from '../seats/halt';
import type { ClaimingRun } from '../workflow/run-claims';

export const MAX_AT_ONCE = 8;
export const DEFAULT_AT_ONCE = 3;
export const LAND_IN = ['branch', 'files', 'pr'] as const;

/** What the user chose. */
export interface RunTerms {
  readonly env: string;
  /** The plan whose to-dos it does, or else `null` and the to-dos themselves. */
  readonly plan: string | null;
  readonly todos: readonly string[];
  readonly agents: readonly AgentSpec[];
  readonly atOnce: number;
  /** A shell command that must pass on the merged result. */
  readonly check: string | null;
  readonly reviewer: AgentSpec | null;
  /** The user sees each diff before it lands. */
  readonly review: boolean;
  /** By default a branch, wherever git has a commit. */
  readonly land: (typeof LAND_IN)[number] | null;
  /** In US dollars. */
  readonly budget: number | null;
  /** It goes on with no window open. */
  readonly standalone: boolean;
}

export type Stage = 'queued' | 'working' | 'checking' | 'review' | 'parked' | 'landed' | 'skipped';

export type RunStatus = 'running' | 'waiting' | 'done' | 'stopped';

/** What a job or a run waits for. `text` is for the user. */
export interface Why {
  readonly kind:
    | Halt['kind']
    | 'place'
    | 'turn'
    | 'after'
    | 'question'
    | 'blocked'
    | 'claimed'
    | 'plan'
    | 'record'
    | 'git'
    | 'error';
  readonly text: string;
  /** The question or the plan that the user has to act on, if there is one. */
  readonly on?: string;
  /** It ends by itself, and needs nobody. */
  readonly ends?: boolean;
}

/** Something that only the user can get a job past. */
export interface Trouble {
  readonly title: string;
  readonly detail: string;
  /** The work that the user may land in spite of it, and what they would thereby overrule. `null` is whatever is next proposed. */
  readonly waivable: { readonly work: string | null; readonly by: 'check' | 'reviewer' } | null;
}

/** How far a job has come. Its `Stage` follows from this and the facts. */
export type Progress =
  | { readonly is: 'new' }
  /** `tell` is what its seat has yet to hear. */
  | { readonly is: 'work'; readonly tell: Owed | null }
  /** Its seat has said that it is done. */
  | { readonly is: 'finished' }
  | { readonly is: 'proposed'; readonly proposal: Proposal }
  /** `then` is where it goes on if the user says to try again. */
  | { readonly is: 'troubled'; readonly trouble: Trouble; readonly then: Progress }
  /** Its seats and forks are to go. */
  | { readonly is: 'closing' }
  | { readonly is: 'over' };

/** Why work went back to its seat. */
export interface Return {
  readonly by: 'check' | 'conflict' | 'hook' | 'process' | 'reviewer' | 'user';
  readonly text: string;
}

/** One seat's time at a job. Times are in epoch milliseconds, and only ever shown. */
export interface Shift {
  readonly seat: string;
  readonly agent: string;
  readonly reviews: boolean;
  readonly from: number;
  readonly to: number | null;
  readonly usage: Usage | null;
  readonly conversation: string | null;
  readonly transcript: string | null;
}

/** What a job has landed. */
export interface Result extends Span {
  readonly commit: string | null;
  /** The first of its `count` files. */
  readonly files: readonly string[];
  readonly count: number;
  readonly added: number;
  readonly removed: number;
  /** It passed the check, which the user may also have waived. */
  readonly checked: boolean;
  readonly at: number;
}

/** One to-do in a run. */
export interface Job {
  readonly todo: string;
  /** As last seen, for while the record is away. */
  readonly n: number | null;
  readonly title: string;
  readonly progress: Progress;
  /** What its last step made of it. */
  readonly stage: Stage;
  readonly why: Why | null;
  readonly agent: string | null;
  readonly fork: string | null;
  /** `null` asks for a new one. */
  readonly seat: string | null;
  /** The seat that reviews `work`, and the fork that it looks at. */
  readonly reviewer: {
    readonly work: string;
    readonly fork: string;
    readonly seat: string | null;
  } | null;
  /** The open question that the run has asked about it. */
  readonly question: string | null;
  /** The criteria that its seat ticked. They are open again if its work does not stand. */
  readonly ticked: readonly string[];
  /** What its seat said that it did. */
  readonly outcome: string | null;
  /** The merged tree that passed the check. */
  readonly passed: string | null;
  /** The work that each has let through. For `check`, the user did so in its place. */
  readonly accepted: Readonly<Partial<Record<'check' | 'reviewer' | 'user', string | null>>>;
  readonly reviewersWords: string | null;
  /** The merged result that the user last sent back. */
  readonly sentBack: Span | null;
  readonly returns: readonly Return[];
  /** Why it went back, until its seat is done again. A seat that takes over is told this. */
  readonly unmended: string | null;
  /** How often its fork has changed during a check since it last went back. */
  readonly drifts: number;
  /** Returns, and seats that were lost, since the user last had a say. */
  readonly strikes: number;
  readonly restarts: number;
  readonly shifts: readonly Shift[];
  readonly landed: Result | null;
  readonly undone: boolean;
  /** What it had landed before the user reopened it. */
  readonly earlier: readonly Result[];
  /** It landed while git had the record away, so its to-do has yet to be closed. */
  readonly unrecorded: boolean;
  /** The git ref, or else the folder, that holds work which did not land. */
  readonly kept: string | null;
  /** What agents did to the to-do after the run began. */
  readonly changed: 'added' | 'rewritten' | null;
}

/** It lives in the user's private state, where nothing that git does can change it. */
export interface Run extends RunTerms, ClaimingRun {
  /** Ids sort by age. */
  readonly id: string;
  /** As `plan 2` or `todo 4`. */
  readonly label: string;
  readonly title: string;
  readonly land: (typeof LAND_IN)[number];
  readonly target: Target;
  /** Forks are apart from the workspace, which outside git they are not. */
  readonly isolated: boolean;
  /** The branch that was checked out when it began. */
  readonly from: string | null;
  /** What the user should know at its start. */
  readonly notes: readonly string[];
  readonly jobs: readonly Job[];
  readonly status: RunStatus;
  /** What holds up the whole of it. */
  readonly why: Why | null;
  readonly stopping: boolean;
  /** The question that it has asked before it starts anything more. */
  readonly asking: { readonly about: 'budget' | 'additions'; readonly question: string } | null;
  /** How many to-dos agents may add before the user is asked. */
  readonly maxAdded: number;
  /** The commands that the user has allowed for the whole run. */
  readonly allowed: readonly string[];
  /** How far it has read the event log. */
  readonly read: { readonly log: string | null; readonly id: number };
  readonly started: number;
  readonly ended: number | null;
  readonly report: string | null;
  /** What it had landed in the files, and did not find there at its end, in words for the user. */
  readonly gone: readonly string[];
  readonly pullRequest:
    { readonly url: string } | { readonly pushed: boolean; readonly why: string } | null;
}

export function newJob(todo: Pick<Job, 'todo' | 'n' | 'title'>): Job {
  return {
    ...todo,
    ...{ progress: { is: 'new' }, stage: 'queued', why: null },
    ...{ agent: null, fork: null, seat: null, reviewer: null, question: null, ticked: [] },
    ...{ outcome: null, passed: null, accepted: {}, reviewersWords: null, sentBack: null },
    ...{ returns: [], unmended: null, drifts: 0, strikes: 0, restarts: 0, shifts: [] },
    ...{ landed: null, undone: false, earlier: [], unrecorded: false, kept: null, changed: null },
  };
}

/** As `todo 4`. */
export function jobLabel({ n, todo }: Pick<Job, 'n' | 'todo'>): string {
  return n === null ? todo : `todo ${n}`;
}

/** As `vis plan stop 2`. */
export function commandFor(
  { plan, label }: Pick<Run, 'plan' | 'label'>,
  word: 'run' | 'stop',
): string {
  const numbers = label.match(/\d+/g) ?? [];
  return `vis ${plan === null ? 'todo' : 'plan'} ${word} ${word === 'run' ? numbers.join() : numbers[0]}`;
}

export function isUnderWay({ progress }: Job): boolean {
  return progress.is !== 'new' && progress.is !== 'over';
}

/** The changes of a job that stand, oldest first. */
export function landingsOf({ earlier, landed, undone }: Job): Result[] {
  return [...earlier, ...(landed && !undone ? [landed] : [])].filter(
    ({ before, count }) => before && count > 0,
  );
}

/** Those of all these jobs, oldest first. */
export function allLandings(jobs: readonly Job[]): Result[] {
  return jobs.flatMap(landingsOf).sort((a, b) => a.at - b.at);
}

export interface JobsUsage {
  readonly tokens: number | null;
  /** `null` unless that of every part is known. */
  readonly cost: number | null;
  /** Something was used that has no price, or that its agent did not report. */
  readonly unpriced: boolean;
}

export function usageOf(jobs: readonly Job[]): JobsUsage {
  const known = jobs.flatMap(({ shifts }) => shifts.flatMap(({ usage }) => usage ?? []));
  const unreported = jobs.some(
    ({ landed, shifts }) => landed && !shifts.some(({ usage, reviews }) => usage && !reviews),
  );
  const unpriced = unreported || known.some(({ cost }) => cost === null);
  if (known.length === 0) return { tokens: null, cost: null, unpriced };
  return {
    tokens: known.reduce((sum, { tokens }) => sum + tokens, 0),
    cost: unpriced ? null : known.reduce((sum, { cost }) => sum + (cost ?? 0), 0),
    unpriced,
  };
}
