import { messageOf } from './errors';
import type { Log } from './log';

/** Runs one task when asked, never twice at once. Requests that come meanwhile make one more run. */
export class Scheduler {
  private timer: NodeJS.Timeout | undefined;
  private due = Infinity;
  private running: Promise<void> | undefined;
  private again = false;
  private stopped = false;

  constructor(
    private readonly task: () => Promise<void> | void,
    private readonly log: Log,
  ) {}

  /** Asks for a run within `ms`. The earliest request stands. */
  soon(ms = 0): void {
    const due = performance.now() + ms;
    if (this.stopped || due >= this.due) return;
    clearTimeout(this.timer);
    this.due = due;
    this.timer = setTimeout(() => {
      this.due = Infinity;
      this.again = true;
      this.running ??= this.run().finally(() => (this.running = undefined));
    }, ms);
  }

  /** Resolves once no run is under way, and none will be. */
  async stop(): Promise<void> {
    this.stopped = true;
    clearTimeout(this.timer);
    await this.running;
  }

  private async run(): Promise<void> {
    while (this.again && !this.stopped) {
      this.again = false;
      try {
        await this.task();
      } catch (error) {
        this.log.error(messageOf(error));
      }
    }
  }
}
