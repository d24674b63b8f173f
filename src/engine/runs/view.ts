// All that other folders may import of runs, besides the `Runs` that the engine's owner drives.

export { addFollowUp, commentsOnLandedWork, runToFollowUp } from './follow-up';
export { addMergeTodo } from './effects/merge-jobs';
export { ensureTodo } from './effects/record';
export type { Undone } from './effects/undo';
export { type Attempt, type Feedback } from './model/attempt';
export { type Branch, branchesOf, branchOf, leadingRunOf, runUnderWayOn } from './model/branch';
export { objectionTo } from './model/decisions';
export type { JobDecision } from './model/events';
export { DEFAULT_AT_ONCE, MAX_AT_ONCE, MAX_ATTEMPTS, OFFERED_ATTEMPTS } from './model/limits';
export type { Stage } from './model/next-step';
export { PICK_RULE } from './model/pick';
export { awaitsPick, jobWithOnly, rivalNumbered, rivalsOf } from './model/rivals';
export type { RunQuestion } from './model/questions';
export {
  currentLandingOf,
  isOver,
  type Job,
  jobLabel,
  type NewJob,
  openAttemptOf,
  sessionsOf,
} from './model/job';
export {
  type AllowedCommand,
  commandFor,
  hasSeat,
  LAND_IN,
  type PullRequestResult,
  type Run,
  type RunOptions,
  type RunScope,
} from './model/run';
export { attemptBehind, type JobStatus, RUN_WIDE } from './model/status';
export { usageOf } from './model/usage';
export { type DefaultCheck, defaultCheck } from './start/detect-check';
export { lastRunOf, type RunRequest } from './start/options';
export {
  activeRunFiles,
  activeRuns,
  activeRunsFolder,
  allRuns,
  checkLogOf,
  damagedRuns,
  findBranch,
  findJob,
  findRun,
} from './store/run-files';
export { comparisonText, type RivalView, withTicksOf } from './views/comparison';
export { proposalOf, spanOf, spansOf, spansOfPlan } from './views/diffs';
export { branchView } from './views/branch-view';
export { pullRequestOf } from './views/pull-request-text';
export { hasCommits, landedWarnings, markdownText, startNotes, summaryOf } from './views/report';
export { jobView, type JobView, runProgress, runView, type RunView } from './views/run-view';
export { markWarningsSeen, unseenWarnings } from './views/seen-warnings';
export { transcriptOf } from './views/transcript';
export { type TrackRecord, trackRecords } from './views/track-record';
export { lifetimeOf } from './views/lifetime';
