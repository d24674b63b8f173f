/** The gaps and bounds of everything that the engine does by itself. Times are in milliseconds. */
export interface EngineTiming {
  /** Between two wake lines. */
  readonly wakeGap: number;
  /** Before another for a batch that no hook has taken, and how many one batch gets. */
  readonly rewakeGap: number;
  readonly wakesPerBatch: number;
  /** Idle time before each nudge that follows no progress. After the last, the driver pauses. */
  readonly nudgeGaps: readonly number[];
  /** Nudges between two actions of the user. */
  readonly nudgeLimit: number;
  /** Before each retry of a passing error, under auto. */
  readonly retryGaps: readonly number[];
  /** How long a seat of a run may show no sign of life, or be unable to hear what waits for it. */
  readonly silence: number;
  readonly unreachable: number;
  /** How long news is gathered for the user's `notify:` command, and the least gap between two runs of it. */
  readonly noticeGather: number;
  readonly noticeGap: number;
  /** The safety net, for what no watcher saw and for deadlines. */
  readonly slowTick: number;
}

export const DEFAULT_TIMING: EngineTiming = {
  wakeGap: 5000,
  rewakeGap: 5000,
  wakesPerBatch: 3,
  nudgeGaps: [2000, 8000, 20_000],
  nudgeLimit: 100,
  retryGaps: [10_000, 60_000, 300_000],
  silence: 30 * 60_000,
  unreachable: 15_000,
  noticeGather: 2000,
  noticeGap: 30_000,
  slowTick: 10_000,
};
