import { randomInt } from 'node:crypto';
import type { Permission, Permissions } from '../permissions/permissions';
import type { ApprovalRequest, ApprovalVerdict, Denial, PendingApproval } from './chat-view';

interface Waiting {
  settle(verdict: ApprovalVerdict | Denial): void;
  /** Whether it was still open. */
  withdraw(): boolean;
}

/**
 * The questions that wait for the user. Sub-loops may put several at once. Each also stands in the
 * seat's `permissions`, and the first answer, there or here, counts.
 */
export class ChatApprovals {
  private readonly waiting = new Map<PendingApproval, Waiting>();

  constructor(
    private readonly permissions: Permissions,
    private readonly changed: () => void,
  ) {}

  get pending(): PendingApproval[] {
    return [...this.waiting.keys()];
  }

  /** Resolves to the user's verdict, or to `deny` once the turn is stopped. */
  ask(request: ApprovalRequest, signal: AbortSignal): Promise<ApprovalVerdict | Denial> {
    if (signal.aborted) return Promise.resolve('deny');
    return new Promise((resolve, reject) => {
      const approval = { ...request, id: randomInt(2 ** 47) };
      const deny = (): void => settle('deny');
      const settle = (verdict: ApprovalVerdict | Denial): void => {
        signal.removeEventListener('abort', deny);
        this.waiting.delete(approval);
        asked.withdraw();
        resolve(verdict);
        this.changed();
      };
      const asked = this.permissions.open(permissionOf(request));
      signal.addEventListener('abort', deny);
      this.waiting.set(approval, { settle, withdraw: asked.withdraw });
      asked.verdict.then((given) => {
        if (given) settle(given.allowed ? 'once' : given.text ? { reason: given.text } : 'deny');
      }, reject);
      this.changed();
    });
  }

  /**
   * Returns whether that approval still waited. `always` also settles the same command where other
   * sub-loops wait for it, and the model is told the `reason` of a denial.
   */
  answer(id: number, verdict: ApprovalVerdict, reason = ''): boolean {
    const given = verdict === 'deny' && reason.trim() ? { reason: reason.trim() } : verdict;
    const answered = this.pending.find((each) => each.id === id);
    if (!answered || !this.waiting.get(answered)?.withdraw()) return false;
    const covers = ({ kind, subject }: ApprovalRequest): boolean =>
      verdict === 'always' && kind === 'shell' && subject === answered.subject;
    for (const [each, waiting] of [...this.waiting])
      if (each === answered || (covers(each) && waiting.withdraw())) waiting.settle(given);
    return true;
  }
}

function permissionOf({ kind, subject, detail }: ApprovalRequest): Permission {
  if (kind === 'shell') return { kind: 'command', tool: kind, subject };
  if (kind === 'tool') return { kind, tool: subject, subject: detail };
  const whole = `${subject}\n${detail}`;
  return { kind: kind === 'trust' ? 'tool' : 'edit', tool: kind, subject: whole };
}
