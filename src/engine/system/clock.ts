/**
 * Milliseconds on a clock that never jumps, for gaps and deadlines. It starts at the wall clock's
 * time, so another process can take up a stored reading, once `notAhead` has been over it.
 */
export function steadyNow(): number {
  return Math.round(performance.timeOrigin + performance.now());
}

/** A stored reading. One from the future, after the clock was set back, counts as now. */
export function clampToNow(time: number): number {
  return Math.min(time, steadyNow());
}

/** The result of `work`, or of `otherwise` if it takes longer than `ms`. The work itself goes on. */
export function withinTime<T>(work: Promise<T>, ms: number, otherwise: () => T): Promise<T> {
  let timer: NodeJS.Timeout;
  const late = new Promise((resolve) => (timer = setTimeout(resolve, ms))).then(otherwise);
  return Promise.race([work, late]).finally(() => clearTimeout(timer));
}
