import { untilAborted } from '../system/abort';
import type { Run } from './model/run';
import { shareSlots, type SlotDemand } from './model/shares';

export interface SlotUser {
  readonly run: Run;
  slotDemand(): SlotDemand;
}

/** What the runs of one workspace share: a number of agents at work, and one check at a time. */
export class SharedLimits {
  /** The one that has waited longest for a slot comes first. */
  private readonly users = new Set<SlotUser>();
  private checks = 0;
  private lastCheck: Promise<unknown> = Promise.resolve();

  join(user: SlotUser): void {
    this.users.add(user);
  }

  leave(user: SlotUser): void {
    this.users.delete(user);
  }

  noteSlotTaken(user: SlotUser): void {
    if (this.users.delete(user)) this.users.add(user);
  }

  /** How many agents a run may have at work just now. `null` if only its own option limits that. */
  slotsFor(user: SlotUser): number | null {
    const users = [...this.users];
    const runs = users.map(({ run }) => run);
    // The newest run has read the setting last.
    const limit = runs.reduce((a, b) => (a.started > b.started ? a : b), user.run).maxAgents;
    if (runs.reduce((sum, { options }) => sum + options.atOnce, 0) <= limit) return null;
    const demands = users.map((each) => each.slotDemand());
    const slots = shareSlots(limit, demands)[users.indexOf(user)] ?? 0;
    return slots < user.run.options.atOnce ? slots : null;
  }

  /** Runs `check` once those that were asked for before it have ended. Most suites use every core. */
  async queueCheck<T>(
    check: () => Promise<T>,
    signal: AbortSignal,
    onWaiting: (isWaiting: boolean) => void = () => undefined,
  ): Promise<T> {
    signal.throwIfAborted();
    const before = this.lastCheck;
    let release = (): void => undefined;
    const own = new Promise<void>((resolve) => (release = resolve));
    this.lastCheck = before.then(() => own);
    try {
      if (this.checks++ > 0) {
        onWaiting(true);
        await untilAborted(before, signal);
        onWaiting(false);
      }
      return await check();
    } finally {
      this.checks--;
      release();
    }
  }
}
