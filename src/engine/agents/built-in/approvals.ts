import { randomInt } from 'node:crypto';
import type { Approval, Denial, Verdict } from '../../loop/toolbox';

export interface PendingApproval extends Approval {
  /** Never used again, in this process or the next, so that a late answer lands on nothing else. */
  readonly id: number;
}

/** The questions that wait for the user. Sub-loops may put several at once. */
export class Approvals {
  private readonly waiting = new Map<PendingApproval, (verdict: Verdict | Denial) => void>();

  constructor(private readonly changed: () => void) {}

  get pending(): PendingApproval[] {
    return [...this.waiting.keys()];
  }

  /** Resolves to the user's verdict, or to `deny` once the turn is stopped. */
  ask(request: Approval, signal: AbortSignal): Promise<Verdict | Denial> {
    if (signal.aborted) return Promise.resolve('deny');
    return new Promise((resolve) => {
      const approval = { ...request, id: randomInt(2 ** 47) };
      const deny = (): void => settle('deny');
      const settle = (verdict: Verdict | Denial): void => {
        signal.removeEventListener('abort', deny);
        this.waiting.delete(approval);
        resolve(verdict);
        this.changed();
      };
      signal.addEventListener('abort', deny);
      this.waiting.set(approval, settle);
      this.changed();
    });
  }

  /**
   * Returns whether that approval still waited. `always` also settles the same command where other
   * sub-loops wait for it, and the model is told the `reason` of a denial.
   */
  answer(id: number, verdict: Verdict, reason = ''): boolean {
    const given = verdict === 'deny' && reason.trim() ? { reason: reason.trim() } : verdict;
    const answered = this.pending.find((each) => each.id === id);
    const covers = ({ kind, subject }: Approval): boolean =>
      verdict === 'always' && kind === 'shell' && subject === answered?.subject;
    for (const [each, settle] of [...this.waiting])
      if (each === answered || covers(each)) settle(given);
    return answered !== undefined;
  }
}
