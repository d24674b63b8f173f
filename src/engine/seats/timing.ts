/** The delays and limits of the engine's automatic actions. Times are in milliseconds. */
export const DEFAULT_TIMING = {
  /** The least time between two wake lines. */
  wakeGap: 5000,
  /** The delay before repeating a wake line that had no effect, and the most that one batch gets. */
  rewakeGap: 5000,
  wakesPerBatch: 3,
  /** Idle time before each nudge that follows no progress. After the last, the driver pauses. */
  nudgeGaps: [2000, 8000, 20_000],
  /** The most nudges between two actions of the user. */
  nudgeLimit: 100,
  /** The delay before each retry of a temporary error. */
  retryGaps: [10_000, 60_000, 300_000],
  /** The delays of the further retries, while a provider is unavailable or at a limit. */
  outageGaps: [10, 15, 30, 30, 60, 60, 60, 60, 60].map((minutes) => minutes * 60_000),
  /** How long a run's seat may be inactive, or be unable to receive its batch. */
  silence: 30 * 60_000,
  unreachable: 15_000,
  /** How long notices are collected for the `notify:` command, and the least gap between its runs. */
  noticeGather: 2000,
  noticeGap: 30_000,
  /** The polling interval, for deadlines and for changes that no watcher saw. */
  slowTick: 10_000,
};

export type EngineTiming = Readonly<typeof DEFAULT_TIMING>;
