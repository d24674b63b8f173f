const HEARTBEAT_MS = 5000;
/** If the clock has moved this far between two heartbeats, this process was not running. */
const SLEEP_GAP_MS = 20_000;

let lastReading: number | undefined;
let asleepMs = 0;

/**
 * Milliseconds on a clock that never jumps and stands still while the machine sleeps, for gaps and
 * deadlines. It starts at the wall clock's time, so another process can use a stored reading after
 * passing it through `clampToNow`.
 */
export function steadyNow(): number {
  const reading = performance.now();
  // On macOS and Windows the monotonic clock runs on during sleep, which only shows as a gap.
  if (lastReading === undefined) setInterval(steadyNow, HEARTBEAT_MS).unref();
  else if (reading - lastReading > SLEEP_GAP_MS) asleepMs += reading - lastReading;
  lastReading = reading;
  return Math.round(performance.timeOrigin + reading - asleepMs);
}

/** A timeout that does not count the time in which the machine sleeps. */
export class AwakeTimer {
  private timer: NodeJS.Timeout;

  constructor(ms: number, onTimeout: () => void) {
    const deadline = steadyNow() + ms;
    const asleepBefore = asleepMs;
    const check = (): void => {
      const left = deadline - steadyNow();
      if (left > 0 && asleepMs > asleepBefore) this.timer = setTimeout(check, left);
      else onTimeout();
    };
    this.timer = setTimeout(check, ms);
  }

  cancel(): void {
    clearTimeout(this.timer);
  }
}

/** A stored reading. One from the future, after the clock was set back, counts as now. */
export function clampToNow(time: number): number {
  return Math.min(time, steadyNow());
}

/** The result of `work`, or of `otherwise` if it takes longer than `ms`. The work itself goes on. */
export function withinTime<T>(work: Promise<T>, ms: number, otherwise: () => T): Promise<T> {
  let timer: AwakeTimer;
  const late = new Promise<void>((resolve) => (timer = new AwakeTimer(ms, resolve))).then(
    otherwise,
  );
  return Promise.race([work, late]).finally(() => timer.cancel());
}
