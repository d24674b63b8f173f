export const MAX_AT_ONCE = 8;
export const DEFAULT_AT_ONCE = 3;
/** For all the runs of a workspace together. */
export const DEFAULT_MAX_AGENTS = 8;
/** How many agents may try one job at the same time, and how many are offered for a parked job. */
export const MAX_ATTEMPTS = 4;
export const OFFERED_ATTEMPTS = 3;

/** What one job may use between two decisions of the user. At any of these, Vis stops and asks. */
export const LIMITS = {
  /** Starts of its agent: the first, and three after crashes. */
  starts: 4,
  /** Starts of its reviewer: one for each submission, and three after crashes. */
  reviews: 7,
  /** Its to-do, feedback, reminders and retries after an error, to all of its agents together. */
  prompts: 30,
  /** Runs of the check, with reruns and those of the base's tests. */
  checks: 36,
  /** Times that its work goes back to its agent. */
  returns: 3,
  /** Forks that were deleted under it. */
  lostForks: 2,
} as const;

/** After this many failed tries, a run with an agent to escalate to hands the job over. */
export const ESCALATE_AFTER = 2;

/** The most runs for one verdict: the work and a weakening twice each, and the base's tests once. */
export const MAX_CHECK_RUNS = 5;

const MINUTE_MS = 60_000;

/** How long one run of the check may take. Agents at work can slow it down severalfold. */
export function checkLimitMs(baseMs: number | null, configuredMinutes?: number): number {
  if (configuredMinutes !== undefined) return configuredMinutes * MINUTE_MS;
  return baseMs === null ? 30 * MINUTE_MS : Math.max(2 * MINUTE_MS, 5 * baseMs);
}

/** How often a submission is checked again because its fork, or the user's files, changed. */
export const MAX_RECHECKS = 2;

/** How often a preflight is begun again after an engine died in the middle of it. */
export const MAX_PREFLIGHT_STARTS = 5;

export type Counted = keyof typeof LIMITS;
export type Counts = Readonly<Record<Counted, number>>;

export const NO_COUNTS: Counts = {
  starts: 0,
  reviews: 0,
  prompts: 0,
  checks: 0,
  returns: 0,
  lostForks: 0,
};

/** Jobs that wait for the user keep their agents and forks, so there is a limit on those too. */
export function maxUnderWay(atOnce: number, isolated: boolean): number {
  return isolated ? 2 * atOnce + 2 : 1;
}
