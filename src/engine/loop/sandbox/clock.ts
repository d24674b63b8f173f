/** A time limit that stands still while any work is `untimed`. */
export class Clock {
  private timer?: NodeJS.Timeout;
  private since = 0;
  private pauses = 0;
  private stopped = false;

  constructor(
    private leftMs: number,
    private readonly ring: () => void,
  ) {
    this.resume();
  }

  readonly untimed = async <T>(work: () => Promise<T>): Promise<T> => {
    if (this.pauses++ === 0) {
      clearTimeout(this.timer);
      this.leftMs -= performance.now() - this.since;
    }
    try {
      return await work();
    } finally {
      if (--this.pauses === 0) this.resume();
    }
  };

  stop(): void {
    this.stopped = true;
    clearTimeout(this.timer);
  }

  private resume(): void {
    this.since = performance.now();
    if (!this.stopped) this.timer = setTimeout(this.ring, Math.max(this.leftMs, 0));
  }
}

/** Settles as `work` does, or rejects as soon as `signal` is aborted. */
export function untilAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason as Error);
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort);
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}
