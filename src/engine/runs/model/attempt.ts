import type { AgentSpec } from '../../agents/agent';
import type { FileChange, Proposal, Span } from '../../forks/fork';
import type { Finding, FindingKind } from '../../inspection/finding';
import type { Inspection, TestJudgement } from '../../inspection/inspect';
import type { CostEstimate } from '../../spending/usage';
import type { Counts } from './limits';

export type AttemptPhase =
  | { readonly is: 'forking' }
  | { readonly is: 'working' }
  /** Its agent has said that it is done. */
  | { readonly is: 'submitted' }
  /** Its work is merged with the target. `at` is the run's `sequence` when that was done. */
  | { readonly is: 'proposed'; readonly proposal: Proposal; readonly at: number }
  /** Its agents are to be stopped, its work kept and its fork removed. */
  | { readonly is: 'closing'; readonly result: AttemptResult }
  | { readonly is: 'closed'; readonly result: AttemptResult };

/** `replaced`: the user had the job tried afresh by several agents. */
export type AttemptResult =
  'landed' | 'skipped' | 'stopped' | 'fork-lost' | 'escalated' | 'replaced' | 'not-picked';

export type ChangeSize = Readonly<Record<'files' | 'added' | 'removed', number>>;

/** An attempt's place among those that are made at one job at the same time. */
export interface Rival {
  /** The same for all that began together. */
  readonly round: number;
  /** From 1. The user names it by this. */
  readonly number: number;
  /** Each has the limits to itself. */
  readonly used: Counts;
  /** Of its latest proposal. */
  readonly size: ChangeSize | null;
  /** `default`: no other passed. */
  readonly pickedBy: 'user' | 'reviewer' | 'rule' | 'default' | null;
}

/** The work that a reviewer picks from, by fork. */
export type ComparedWork = Readonly<Record<string, string>>;

/** Why work went back to its agent. */
export interface Feedback {
  readonly by:
    | 'check'
    | 'conflict'
    | 'hook'
    | 'message'
    | 'process'
    | 'outside-write'
    | 'inspection'
    | 'tests'
    | 'reviewer'
    | 'user';
  /** One line, which may go into the shared record. */
  readonly summary: string;
  /** Output, file names or somebody's words. It stays in private state. */
  readonly detail: string;
}

/** What the user can overrule. */
export type Waivable = 'check' | 'reviewer' | 'inspection' | 'tests';

/** Something that only the user can get an attempt past. */
export interface AttemptQuestion {
  /** `held` is the stored name for work that a finding blocks, such as a secret or a weakened test. */
  readonly kind: 'returns' | 'held' | 'limit' | 'agent-ended' | 'error';
  /** Completes "todo 4 …". */
  readonly text: string;
  readonly detail: string;
  /** The work that the user may land anyway, and what they would overrule. */
  readonly waives: { readonly by: Waivable; readonly work: string } | null;
}

/** Something about a job's work that deserves a look. */
export interface WorkWarning extends Omit<Finding, 'kind'> {
  readonly kind:
    FindingKind | 'outside-write' | 'no-change' | 'flaky' | 'check-waived' | 'check-outdated';
  /** It blocked the work, and the user let that through. */
  readonly accepted?: true;
}

/** One seat's time at an attempt. Times are in epoch milliseconds, and only ever shown. */
export interface AgentSession {
  readonly seat: string;
  readonly agent: string;
  readonly kind: string;
  readonly reviews: boolean;
  readonly from: number;
  readonly to: number | null;
  readonly usage: (CostEstimate & { readonly tokens: number }) | null;
  readonly conversation: string | null;
  readonly transcript: string | null;
  /**
   * Set in a run with a budget, until the run has seen the turn end. The seat's own file can be
   * older or newer than the run's, and a seat that rests past the budget is a question for the user.
   */
  readonly inTurn?: true;
}

/** What came of checking a proposal. */
export interface CheckVerdict extends TestJudgement {
  /** Why it failed, or `null` if it passed. */
  readonly failure: string | null;
  /** It passed only when it was run again. */
  readonly flaky: boolean;
  /** How the base's tests failed, where that is why the work is blocked. */
  readonly baseFailure: string | null;
}

/** The last verdict on an attempt's work. */
export interface CheckRecord extends CheckVerdict {
  readonly work: string;
  readonly merged: string;
  readonly batch?: CheckedBatch;
}

/** Jobs that passed one check together, in the order in which they were merged into `tree`. */
export interface CheckedBatch {
  readonly todos: readonly string[];
  readonly tree: string;
}

export const NOTHING_FOUND: Inspection = { blockers: [], notes: [], testEdits: [] };

export const CLEAN_PASS: CheckVerdict = {
  failure: null,
  flaky: false,
  baseFailure: null,
  warnings: [],
  holds: [],
};

/** One agent's try at a job, in one fork. */
export interface Attempt {
  readonly fork: string;
  readonly agent: AgentSpec;
  readonly phase: AttemptPhase;
  /** Rises whenever a step that is under way becomes pointless. Its result is then dropped. */
  readonly version: number;
  /** The seat that does the work. `null` asks for a new one. */
  readonly seat: string | null;
  readonly reviewer: {
    readonly seat: string;
    readonly work: string;
    readonly compares?: ComparedWork;
  } | null;
  readonly rival?: Rival;
  readonly sessions: readonly AgentSession[];
  /** What its agent has to fix before it submits again. */
  readonly feedback: readonly Feedback[];
  /** How much of `feedback` its seat has been sent. `null` until it has been given its to-do. */
  readonly sent: number | null;
  /** Every time that its work went back. */
  readonly returns: readonly Omit<Feedback, 'detail'>[];
  /** What its agent last said that it did, and the commit message that it gave. */
  readonly submission: { readonly outcome: string | null; readonly message: string | null } | null;
  /** The criteria that its agent ticked. They are opened again if its work does not stand. */
  readonly ticked: readonly string[];
  /** The run's `sequence` when it joined the queue for the check. */
  readonly queuedAt: number;
  /** The work of its latest proposal, and what was found in that. */
  readonly inspected: string | null;
  readonly inspection: Inspection;
  readonly check: CheckRecord | null;
  /** Why the check that is under way takes longer than usual. */
  readonly checkNotice: string | null;
  /** How often, since it was submitted, its fork or its target changed before it could land. */
  readonly outdated: { readonly work: number; readonly target: number };
  /** The work that each has let through. For `check`, `inspection` and `tests`, the user did so in its place. */
  readonly approved: Readonly<Partial<Record<Waivable | 'user', string>>>;
  /** What the reviewer said with its approval, and its remarks for the user. */
  readonly review: { readonly words: string | null; readonly notes: readonly string[] } | null;
  /** The merged result that the user last sent back. */
  readonly sentBack: Span | null;
  /** Those that come from neither the inspection nor the check. `warningsOf` gives them all. */
  readonly warnings: readonly WorkWarning[];
  readonly question: AttemptQuestion | null;
  /** Why its last step failed in a way that is retried without the user. */
  readonly delay: { readonly kind: 'git' | 'error'; readonly text: string } | null;
  /** The git ref, or else the folder, that holds work which did not land. */
  readonly kept: string | null;
}

export function newAttempt(fork: string, agent: AgentSpec): Attempt {
  return {
    fork,
    agent,
    phase: { is: 'forking' },
    version: 0,
    seat: null,
    reviewer: null,
    sessions: [],
    feedback: [],
    sent: null,
    returns: [],
    submission: null,
    ticked: [],
    queuedAt: 0,
    inspected: null,
    inspection: NOTHING_FOUND,
    check: null,
    checkNotice: null,
    outdated: { work: 0, target: 0 },
    approved: {},
    review: null,
    sentBack: null,
    warnings: [],
    question: null,
    delay: null,
    kept: null,
  };
}

export function isOpenAttempt({ phase }: Attempt): boolean {
  return phase.is !== 'closed';
}

/** It has not begun to close. */
export function isLiveAttempt({ phase }: Attempt): boolean {
  return phase.is !== 'closed' && phase.is !== 'closing';
}

/** `null` while it is live. */
export function attemptResultOf({ phase }: Attempt): AttemptResult | null {
  return 'result' in phase ? phase.result : null;
}

/** Its seat has yet to be given its to-do, or the latest feedback. */
export function hasPendingPrompt({ sent, feedback }: Attempt): boolean {
  return sent === null || sent < feedback.length;
}

/** This work has passed the check, though the target may have moved since. */
export function hasPassed({ check }: Attempt, work: string): boolean {
  return check?.work === work && check.failure === null;
}

/** The tree that its last check really ran on. */
export function checkedTreeOf({ check }: Attempt): string | undefined {
  return check?.batch?.tree ?? check?.merged;
}

export function reviewForkOf({ fork }: Attempt): string {
  return `review-${fork}`;
}

export function sizeOf(changes: readonly FileChange[]): ChangeSize {
  const sum = (lines: 'added' | 'removed'): number =>
    changes.reduce((all, each) => all + each[lines], 0);
  return { files: changes.length, added: sum('added'), removed: sum('removed') };
}
