import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { stateFolder } from '../system/home';
import { type Checkout, findCheckout } from './checkout';
import type { Fork, Forkable, ForkRequest, ForkSettings } from './fork';
import { GitFork } from './git-fork';
import { SharedFork } from './shared-fork';
import { Worktrees } from './worktrees';

export interface ForksOptions {
  /** The user's workspace. */
  readonly root: string;
  /** `~/.vis`. */
  readonly home: string;
  /** Asked anew for each fork. */
  readonly settings: () => ForkSettings;
}

/** The forks of one workspace. Any number of these, in any processes, may serve the same one. */
export class Forks implements Forkable {
  private readonly root: string;
  private readonly state: string;
  private readonly worktrees: Worktrees;
  private checkout: Checkout | null = null;

  constructor({ root, home, settings }: ForksOptions) {
    this.root = root;
    this.state = stateFolder(home, root);
    this.worktrees = new Worktrees(home, this.state, settings);
  }

  /** Whether forks are worktrees. If not, children share the folder and run one at a time. */
  async isolates(): Promise<boolean> {
    return (await this.findCheckout()) !== null;
  }

  async create(request: ForkRequest): Promise<Fork> {
    const checkout = await this.findCheckout();
    return checkout
      ? GitFork.of(checkout, this.worktrees, request)
      : SharedFork.lend(this.root, join(this.state, 'shared'), 'root', request.signal);
  }

  /** The forks that were made to outlive their process. */
  durable(): Fork[] {
    const durable = this.worktrees.all().filter((worktree) => worktree.durable);
    return durable.map((worktree) => new GitFork(this.worktrees, worktree));
  }

  /** Undoes a landing that a crash cut short, and removes the forks of dead processes. */
  async sweep(): Promise<void> {
    for (const worktree of this.worktrees.all()) {
      const { id, parent, durable } = worktree;
      if (existsSync(parent.top)) await this.worktrees.files(parent).locked(async () => {});
      if (!durable && this.worktrees.own(id)) await this.worktrees.remove(worktree);
    }
  }

  private async findCheckout(): Promise<Checkout | null> {
    return (this.checkout ??= await findCheckout(this.root));
  }
}
