/** A timeout that is paused while any `untimed` work runs. */
export class PausableTimeout {
  private timer?: NodeJS.Timeout;
  private since = 0;
  private pauses = 0;
  private stopped = false;

  constructor(
    private leftMs: number,
    private readonly onTimeout: () => void,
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
    if (!this.stopped) this.timer = setTimeout(this.onTimeout, Math.max(this.leftMs, 0));
  }
}
