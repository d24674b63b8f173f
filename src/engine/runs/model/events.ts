import type { AgentSpec } from '../../agents/agent';
import type { Proposal } from '../../forks/fork';
import type { Inspection } from '../../inspection/inspect';
import type {
  AgentSession,
  Attempt,
  AttemptQuestion,
  CheckedBatch,
  CheckVerdict,
  ComparedWork,
  Feedback,
  WorkWarning,
} from './attempt';
import type { LandedChange, NewJob } from './job';
import type { Counted } from './limits';
import type {
  AllowedCommand,
  LogCursor,
  PreflightFailure,
  PullRequestResult,
  RunOptions,
} from './run';

// These are stored in each run's log. A change to one needs a new format version and a migration.

/**
 * What the user can decide about a job. `work` is what they were shown, if they looked. `attempt`
 * picks one of several by its number, and `attempts` has that many agents start afresh.
 */
export type JobDecision =
  | { readonly is: 'accept'; readonly work?: string; readonly attempt?: number }
  | { readonly is: 'send-back'; readonly words: string; readonly attempt?: number }
  | { readonly is: 'retry'; readonly attempts?: number }
  | { readonly is: 'skip' };

/** A run's options with its agents in the modes that they get on this machine. */
export interface Confinement {
  readonly options: RunOptions;
  readonly sandboxChecks: boolean;
  /** What is not confined, and how to change that. */
  readonly notes: readonly string[];
}

/** What the user can decide about a whole run. */
export type RunDecision =
  | { readonly is: 'stop' }
  | { readonly is: 'change'; readonly chosen: Partial<RunOptions>; readonly confined?: Confinement }
  | { readonly is: 'allow'; readonly command: AllowedCommand }
  /** The answers to a failed preflight. */
  | { readonly is: 'retry' | 'fix-first' | 'go-on' | 'leave-sandbox' }
  /** The answers about to-dos that agents have added. */
  | { readonly is: 'run-added' | 'skip-added' }
  /** The answers about work that has gone from the branch. */
  | { readonly is: 'restore' | 'forget' }
  /** Puts the to-dos that were taken out of the run back into it. */
  | { readonly is: 'put-back' };

export type AttemptEvent =
  /** `isMerged` is for a merge that git has made with no conflict. */
  | { readonly type: 'ForkReady'; readonly resumed: boolean; readonly isMerged?: boolean }
  | { readonly type: 'ForkLost' }
  /** Written before the start, prompt or check itself, so that a crash cannot hide it. */
  | { readonly type: 'Counted'; readonly what: Counted }
  | { readonly type: 'AgentReplaced'; readonly agent: AgentSpec }
  /** `work` is what a reviewer is to review. */
  | {
      readonly type: 'AgentStarted';
      readonly session: AgentSession;
      readonly work?: string;
      readonly compares?: ComparedWork;
    }
  | { readonly type: 'SessionChanged'; readonly session: AgentSession }
  | { readonly type: 'Prompted'; readonly seat: string; readonly sent: number }
  | { readonly type: 'Ticked'; readonly criteria: readonly string[] }
  | { readonly type: 'Submitted'; readonly outcome: string | null; readonly message: string | null }
  | {
      readonly type: 'Proposed';
      readonly proposal: Proposal;
      readonly inspection: Inspection;
      readonly warnings: readonly WorkWarning[];
    }
  /** The proposal no longer matches the fork or the target. */
  | { readonly type: 'Outdated'; readonly by: 'agent' | 'work' | 'target' }
  | { readonly type: 'CheckNoticed'; readonly text: string | null }
  /** In a batch, `merged` is its work on top of that of the jobs before it. */
  | ({
      readonly type: 'Checked';
      readonly merged?: string;
      readonly batch?: CheckedBatch;
    } & CheckVerdict)
  | { readonly type: 'Reviewed'; readonly review: NonNullable<Attempt['review']> }
  /** `approves` is the reviewer's approval of the work that it compared. */
  | {
      readonly type: 'Picked';
      readonly by: 'reviewer' | 'rule' | 'default';
      readonly approves?: { readonly work: string; readonly review: Attempt['review'] };
    }
  | { readonly type: 'Rejected'; readonly feedback: Feedback }
  | { readonly type: 'Asked'; readonly question: AttemptQuestion }
  | { readonly type: 'Delayed'; readonly delay: Attempt['delay'] }
  /** `parent` is the commit that the branch moved from, where that is known. */
  | {
      readonly type: 'Landed';
      readonly change: Omit<LandedChange, 'check'>;
      readonly parent: string | null;
    }
  | { readonly type: 'Kept'; readonly kept: string }
  | { readonly type: 'Closed' };

/** Names an attempt as it was when a step was decided on. */
export interface AttemptRef {
  readonly todo: string;
  readonly fork: string;
  readonly version: number;
}

export type JobEvent = { readonly todo: string } & (
  | { readonly type: 'AttemptStarted'; readonly fork: string; readonly agent: AgentSpec }
  | { readonly type: 'RivalsStarted'; readonly rivals: readonly Pick<Attempt, 'fork' | 'agent'>[] }
  /** `replaceSeat` is for an agent that hangs. */
  | { readonly type: 'JobDecided'; readonly decision: JobDecision; readonly replaceSeat: boolean }
  | { readonly type: 'TodoRenamed'; readonly n: number | null; readonly title: string }
  | { readonly type: 'TodoEdited'; readonly by: 'agent' | 'user' }
  /** Its to-do was closed, deleted or moved to another plan. */
  | { readonly type: 'TodoWithdrawn' }
  | { readonly type: 'TodoReopened' }
  /** Its to-do has been closed in the record. */
  | { readonly type: 'Recorded' }
  | { readonly type: 'Undone' }
  | { readonly type: 'Restored'; readonly change: Omit<LandedChange, 'check'> }
);

export type PreflightEvent = { readonly round: number } & (
  | { readonly type: 'PreflightStarted' }
  /** The check has run for a while without failing. */
  | { readonly type: 'PreflightReleased' }
  | {
      readonly type: 'PreflightPassed';
      readonly tree: string | null;
      readonly checkMs: number | null;
    }
  | { readonly type: 'PreflightFailed'; readonly failure: PreflightFailure }
  | { readonly type: 'FixAdded'; readonly job: NewJob }
);

export type RunEvent =
  | (AttemptEvent & AttemptRef)
  | JobEvent
  | PreflightEvent
  | { readonly type: 'RunDecided'; readonly decision: RunDecision }
  | { readonly type: 'JobsAdded'; readonly jobs: readonly NewJob[] }
  | { readonly type: 'MergeAdded'; readonly job: NewJob }
  | { readonly type: 'PlanWithdrawn' }
  | { readonly type: 'BatchFailed'; readonly tree: string; readonly forks: readonly string[] }
  /** The rest of a batch did not land, so the check is run on the branch as it stands. */
  | { readonly type: 'TipUnchecked' }
  | { readonly type: 'AgentReady'; readonly agent: string }
  | { readonly type: 'RunDelayed'; readonly error: string | null }
  | { readonly type: 'SlotsShared'; readonly slots: number | null }
  | { readonly type: 'MadeStandalone' }
  | { readonly type: 'ObstacleChanged'; readonly obstacle: string | null }
  /** Someone else has moved the branch. `missing` are the to-dos whose work is no longer on it. */
  | { readonly type: 'TargetMoved'; readonly tip: string; readonly missing: readonly string[] }
  | { readonly type: 'RecordRead'; readonly read: LogCursor }
  | { readonly type: 'Published'; readonly pullRequest: PullRequestResult }
  | {
      readonly type: 'Ended';
      readonly at: number;
      readonly report: string | null;
      readonly gone: readonly string[];
    };
