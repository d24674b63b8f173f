import { AwakeTimer, steadyNow } from '../../system/clock';

/** A timeout that is paused while any `untimed` work runs. */
export class PausableTimeout {
  private timer?: AwakeTimer;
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
      this.timer?.cancel();
      this.leftMs -= steadyNow() - this.since;
    }
    try {
      return await work();
    } finally {
      if (--this.pauses === 0) this.resume();
    }
  };

  stop(): void {
    this.stopped = true;
    this.timer?.cancel();
  }

  private resume(): void {
    this.since = steadyNow();
    if (!this.stopped) this.timer = new AwakeTimer(Math.max(this.leftMs, 0), this.onTimeout);
  }
}
