import { Refusal } from '../../system/errors';
import { readText, writeText } from '../../system/files';
import { tryGit } from '../../system/git';
import { withLock } from '../../system/lock';
import type { LandingHooks } from './destination';
import type { Landed, LandResult } from '../fork';
import type { WorktreeRegistry } from '../worktrees/registry';
import { preserveLanding, withStorage } from '../storage/objects';

export const NEWER_WORK = { status: 'stale', because: 'work' } as const;

/** Makes one fork land once, and knows afterwards that it did, wherever its process is killed. */
export class LandingLog {
  private readonly receipt: string;

  constructor(
    private readonly register: WorktreeRegistry,
    private readonly id: string,
  ) {
    this.receipt = register.pathOf(id, 'receipt');
  }

  landed(): Landed | null {
    return (readText(this.receipt) && this.register.find(this.id)?.landing?.landed) || null;
  }

  /** Calls `land`, unless the fork has already landed or `workNow` no longer returns `work`. */
  once(
    work: string,
    workNow: () => Promise<string>,
    land: (landingHooks: LandingHooks) => Promise<LandResult>,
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
    return withLock(this.register.pathOf(this.id, 'landing'), exclusively, Infinity);
  }

  /** Asks the branch, as a power cut can come between its move and the receipt. */
  async recover(): Promise<void> {
    const worktree = this.register.find(this.id);
    const begun = worktree?.landing?.landed.commit;
    if (!begun || worktree.target?.to !== 'branch' || this.landed()) return;
    const args = ['merge-base', '--is-ancestor', begun, `refs/heads/${worktree.target.branch}`];
    if ((await tryGit(worktree.parent, args)).code === 0) writeText(this.receipt, 'landed');
  }

  private async begin(work: string, landed: Landed): Promise<void> {
    const worktree = this.register.find(this.id);
    if (!worktree) throw new Refusal(`The fork ${this.id} has been removed.`);
    this.register.save({ ...worktree, landing: { work, landed } });
    if (worktree.keptFor !== null) await preserveLanding(withStorage(worktree.parent), landed);
  }
}
