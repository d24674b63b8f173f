import { randomInt } from 'node:crypto';
import type { OpenPermission, Permission, Permissions } from '../permissions/permissions';
import type { ApprovalRequest, ApprovalVerdict, Denial, PendingApproval } from './chat-view';

interface Waiting extends Pick<OpenPermission, 'withdraw'> {
  settle(verdict: ApprovalVerdict | Denial): void;
}

/**
 * A chat's open approval requests. Sub-loops may open several at once. Each is also in the seat's
 * `permissions`, and the first answer in either place wins.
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
   * Returns whether the request was still open. `always` also answers other sub-loops that wait for
   * the same command. The model is told the `reason` for a denial.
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
