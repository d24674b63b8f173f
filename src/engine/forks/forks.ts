import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { Refusal } from '../system/errors';
import { stateFolder } from '../system/home';
import { type Checkout, findCheckout } from './checkout';
import type { Fork, Forkable, ForkRequest, ForksOptions } from './fork';
import { gitBytes } from './git';
import { GitFork } from './git-fork';
import { SharedFork } from './shared-fork';
import { forkState, Worktrees } from './worktrees';

/** The forks of one workspace. Any number of these, in any processes, may serve the same one. */
export class Forks implements Forkable {
  private readonly worktrees: Worktrees;
  private checkout: Checkout | null = null;

  constructor(private readonly options: ForksOptions) {
    this.worktrees = new Worktrees(options);
  }

  /** Whether forks are worktrees. If not, children share the folder and run one at a time. */
  async isolates(): Promise<boolean> {
    return (await this.findCheckout()) !== null;
  }

  /** Throws the `Refusal` that `create` would, for a workspace that cannot be forked just now. */
  async assertForkable(): Promise<void> {
    const checkout = await this.findCheckout();
    const files = checkout && this.worktrees.files(checkout);
    await files?.locked(() => files.snapshot());
  }

  async create(request: ForkRequest): Promise<Fork> {
    const checkout = await this.findCheckout();
    if (checkout) return GitFork.of(checkout, this.worktrees, request);
    const { root, home } = this.options;
    const queue = basename(stateFolder(home, root));
    return SharedFork.lend(this.options, join(forkState(home), 'queues'), queue, request.signal);
  }

  /** One side of a `FileChange`. */
  async read(content: string): Promise<Buffer> {
    const checkout = await this.findCheckout();
    if (!checkout) throw new Refusal(`${this.options.root} is no longer in git.`);
    return gitBytes(checkout, ['cat-file', 'blob', '--end-of-options', content]);
  }

  /** A durable fork, unless its files have been deleted. */
  find(id: string): Fork | undefined {
    const worktree = this.worktrees.all().find((each) => each.id === id);
    const exists = worktree && existsSync(worktree.checkout.top);
    return exists ? new GitFork(this.worktrees, worktree) : undefined;
  }

  /**
   * Undoes the landings that a crash cut short, and removes the forks of dead processes. Durable
   * ones stay, but for those of this workspace that are no longer `wanted`.
   */
  async sweep(wanted: (id: string) => boolean = () => true): Promise<void> {
    for (const worktree of this.worktrees.all()) {
      const { id, parent, keptFor } = worktree;
      if (existsSync(parent.top)) await this.worktrees.files(parent).mend();
      if (!this.worktrees.own(id)) continue;
      const stays = keptFor !== null && (keptFor !== this.options.root || wanted(id));
      if (stays) this.worktrees.disown(id);
      else await this.worktrees.remove(worktree);
    }
  }

  private async findCheckout(): Promise<Checkout | null> {
    return (this.checkout ??= await findCheckout(this.options.root));
  }
}
