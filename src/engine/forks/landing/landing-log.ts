import { Refusal } from '../../system/errors';
import { readText, writeText } from '../../system/files';
import { withLock } from '../../system/lock';
import type { Landed, LandResult } from '../fork';
import { isAncestor } from '../git/history';
import { preserveLanding, withStorage } from '../storage/objects';
import type { WorktreeRegistry } from '../worktrees/registry';
import type { LandingCallbacks } from './destination';

export const NEWER_WORK = { status: 'stale', because: 'work' } as const;

/** Makes one fork land once, and knows afterwards that it did, wherever its process is killed. */
export class LandingLog {
  private readonly receipt: string;

  constructor(
    private readonly registry: WorktreeRegistry,
    private readonly id: string,
  ) {
    this.receipt = registry.pathOf(id, 'receipt');
  }

  landed(): Landed | null {
    return (readText(this.receipt) && this.registry.find(this.id)?.landing?.landed) || null;
  }

  /** Calls `land`, unless the fork has already landed or `workNow` no longer returns `work`. */
  once(
    work: string,
    workNow: () => Promise<string>,
    land: (callbacks: LandingCallbacks) => Promise<LandResult>,
  ): Promise<LandResult> {
    const veto = async (): Promise<LandResult | null> =>
      (await workNow()) === work ? null : NEWER_WORK;
    const begin = (landed: Landed): Promise<void> => this.begin(work, landed);
    const exclusively = async (): Promise<LandResult> => {
      await this.recover();
      const landed = this.landed();
      if (landed) return { status: 'landed', landed };
      const outcome = await land({ veto, begin, receipt: this.receipt });
      // Work that changes nothing takes no step that would leave a receipt.
      if (outcome.status === 'landed' && !this.landed()) writeText(this.receipt, 'landed');
      return outcome;
    };
    return withLock(this.registry.pathOf(this.id, 'landing'), exclusively, Infinity);
  }

  /** Asks the branch, as a power cut can come between its move and the receipt. */
  async recover(): Promise<void> {
    const worktree = this.registry.find(this.id);
    const begun = worktree?.landing?.landed.commit;
    if (!begun || worktree.target?.to !== 'branch' || this.landed()) return;
    const ref = `refs/heads/${worktree.target.branch}`;
    if (await isAncestor(worktree.parent, begun, ref)) writeText(this.receipt, 'landed');
  }

  private async begin(work: string, landed: Landed): Promise<void> {
    const worktree = this.registry.find(this.id);
    if (!worktree) throw new Refusal(`The fork ${this.id} has been removed.`);
    this.registry.save({ ...worktree, landing: { work, landed } });
    if (worktree.keptFor !== null) await preserveLanding(withStorage(worktree.parent), landed);
  }
}
