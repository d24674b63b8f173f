import { hasCode, messageOf, Refusal } from './errors';
import type { Log } from './log';

const RETRY_MS = 500;
/** A failed write wakes the folder's watchers, which would ask for the next run at once. */
const FULL_DISK_PAUSE_MS = 2000;

/** Runs one task when asked, never twice at once. Requests that come meanwhile make one more run. */
export class Scheduler {
  private timer: NodeJS.Timeout | undefined;
  private due = Infinity;
  private running: Promise<void> | undefined;
  private pausedUntil = 0;
  private again = false;
  private refused = false;
  private stopped = false;

  constructor(
    private readonly task: () => Promise<void> | void,
    private readonly log: Log,
  ) {}

  /** Asks for a run within `ms`. The earliest request stands. */
  soon(ms = 0): void {
    const now = performance.now();
    const due = Math.max(now + ms, this.pausedUntil);
    if (this.stopped || due >= this.due) return;
    clearTimeout(this.timer);
    this.due = due;
    this.timer = setTimeout(() => {
      this.due = Infinity;
      this.again = true;
      this.running ??= this.run().finally(() => (this.running = undefined));
    }, due - now);
  }

  /** Resolves once no run is under way, and none will be. */
  async stop(): Promise<void> {
    this.stopped = true;
    clearTimeout(this.timer);
    await this.running;
  }

  private pause(): void {
    clearTimeout(this.timer);
    this.due = Infinity;
    this.pausedUntil = performance.now() + FULL_DISK_PAUSE_MS;
    this.soon();
  }

  private async run(): Promise<void> {
    while (this.again && !this.stopped) {
      this.again = false;
      try {
        await this.task();
        this.refused = false;
      } catch (error) {
        // Another program may have taken a file away in that instant, so one refusal means nothing yet.
        if (error instanceof Refusal && !this.refused) this.soon(RETRY_MS);
        else this.log.error(messageOf(error));
        this.refused = true;
        if (hasCode(error, 'ENOSPC', 'EDQUOT')) return this.pause();
      }
    }
  }
}
