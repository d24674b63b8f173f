import type { Approval, Verdict } from '../../loop/toolbox';

export interface PendingApproval extends Approval {
  readonly id: number;
}

/** The questions that wait for the user. Sub-loops may put several at once. */
export class Approvals {
  private readonly waiting = new Map<PendingApproval, (verdict: Verdict) => void>();
  private count = 0;

  constructor(private readonly changed: () => void) {}

  get pending(): PendingApproval[] {
    return [...this.waiting.keys()];
  }

  /** Resolves to the user's verdict, or to `deny` once the turn is stopped. */
  ask(request: Approval, signal: AbortSignal): Promise<Verdict> {
    if (signal.aborted) return Promise.resolve('deny');
    return new Promise((resolve) => {
      const approval = { ...request, id: ++this.count };
      const deny = (): void => settle('deny');
      const settle = (verdict: Verdict): void => {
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

  /** `always` also settles the same command where other sub-loops wait for it. */
  answer(id: number, verdict: Verdict): void {
    const answered = this.pending.find((each) => each.id === id);
    const covers = ({ kind, subject }: Approval): boolean =>
      verdict === 'always' && kind === 'shell' && subject === answered?.subject;
    for (const [each, settle] of [...this.waiting])
      if (each === answered || covers(each)) settle(verdict);
  }
}
