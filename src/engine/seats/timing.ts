/** The delays and limits of the engine's automatic actions. Times are in milliseconds. */
export interface EngineTiming {
  /** The least time between two wake lines. */
  readonly wakeGap: number;
  /** The delay before repeating a wake line that had no effect, and the most that one batch gets. */
  readonly rewakeGap: number;
  readonly wakesPerBatch: number;
  /** Idle time before each nudge that follows no progress. After the last, the driver pauses. */
  readonly nudgeGaps: readonly number[];
  /** The most nudges between two actions of the user. */
  readonly nudgeLimit: number;
  /** The delay before each retry of a temporary error. */
  readonly retryGaps: readonly number[];
  /** The delays of the further retries, while a provider is unavailable or at a limit. */
  readonly outageGaps: readonly number[];
  /** How long a run's seat may be inactive, or be unable to receive its batch. */
  readonly silence: number;
  readonly unreachable: number;
  /** How long notices are collected for the `notify:` command, and the least gap between its runs. */
  readonly noticeGather: number;
  readonly noticeGap: number;
  /** The polling interval, for deadlines and for changes that no watcher saw. */
  readonly slowTick: number;
}

export const DEFAULT_TIMING: EngineTiming = {
  wakeGap: 5000,
  rewakeGap: 5000,
  wakesPerBatch: 3,
  nudgeGaps: [2000, 8000, 20_000],
  nudgeLimit: 100,
  retryGaps: [10_000, 60_000, 300_000],
  outageGaps: [10, 15, 30, 30, 60, 60, 60, 60, 60].map((minutes) => minutes * 60_000),
  silence: 30 * 60_000,
  unreachable: 15_000,
  noticeGather: 2000,
  noticeGap: 30_000,
  slowTick: 10_000,
};
