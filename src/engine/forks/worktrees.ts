import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, realpath } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { Refusal } from '../system/errors';
import { git, tryGit } from '../system/git';
import { bringAlong, stampOfBrought } from './bring';
import { type Checkout, workspaceOf } from './checkout';
import { type Command, runCommand } from './command';
import { removeAll } from './disk';
import { fileSystemTime, fill } from './fill';
import { shareFilterState } from './filter-state';
import { type CheckOptions, type CheckResult, type ForkRequest, type ForksOptions } from './fork';
import { newForkId } from './fork';
import { pinsOf } from './pins';
import { forkState, Register, type Worktree } from './register';
import { copyIndex, type Reuse, Spares } from './spares';
import { checkOutSubmodules } from './submodules';
import type { Base } from './trees';
import { WorkingTree } from './working-tree';

export interface WorktreeRequest extends ForkRequest, Pick<Checkout, 'ofBranch'> {
  /** It is one of a run's checks, which use one folder and bring things along once. */
  readonly recurring?: boolean;
}

/** Adds and removes the git worktrees of one workspace. */
export class Worktrees {
  readonly register: Register;
  private readonly spares: Spares;

  constructor(private readonly options: ForksOptions) {
    this.register = new Register(options.home);
    this.spares = new Spares(join(forkState(options.home), 'spares', hashOf(options.root)));
  }

  files(checkout: Checkout): WorkingTree {
    return new WorkingTree(checkout, forkState(this.options.home));
  }

  /** Checks out `base`, with the paths that the user wants brought along. */
  async add(parent: Checkout, base: Base, request: WorktreeRequest): Promise<Worktree> {
    const { target, ofBranch = target?.to === 'branch', signal } = request;
    const { bring } = await this.options.settings();
    const forks = join(this.options.home, 'forks');
    await mkdir(forks, { recursive: true, mode: 0o700 });
    const brought = request.recurring ? await stampOfBrought(bring, parent) : null;
    const folder = await realpath(forks);
    const id = await this.claim(request);
    const top = join(folder, id);
    const checkout = { ...parent, top, ofBranch, gitDir: join(parent.commonDir, 'worktrees', id) };
    const keptFor = request.durable ? this.options.root : null;
    const keeps = bring.map((path) => posix.join(parent.prefix, path.replaceAll('\\', '/')));
    const forChecks: Reuse = { key: hashOf(`${top} ${brought}`), keeps };
    const reuse = brought !== null ? forChecks : keptFor ? { key: 'plain', keeps: [] } : undefined;
    const fresh = { setUp: [], marked: [], unfinished: true };
    const worktree = { id, checkout, parent, keptFor, base, target, ...fresh };
    try {
      this.register.save(worktree);
      await this.files(parent).locked(() =>
        git(parent, ['worktree', 'add', '--quiet', '--detach', '--no-checkout', top, base.commit]),
      );
      await shareFilterState(parent, checkout);
      const reused = await fill(checkout, base.commit, this.spares, reuse);
      if (reuse) await copyIndex(join(checkout.gitDir, 'index'), this.register.pathOf(id, 'index'));
      if (ofBranch) await checkOutSubmodules(parent.top, checkout);
      const filledAt = await fileSystemTime(top);
      await mkdir(workspaceOf(checkout), { recursive: true });
      const isThere = (path: string): boolean => existsSync(join(workspaceOf(checkout), path));
      const missing = reused && request.recurring ? bring.filter((path) => !isThere(path)) : bring;
      await bringAlong(missing, parent, checkout, signal);
      signal?.throwIfAborted();
      const young = !reused && reuse?.keeps.length === 0;
      const filled = {
        ...worktree,
        reuse: reuse && { ...reuse, young },
        checkout: { ...checkout, filledAt },
      };
      this.register.save(filled);
      return filled;
    } catch (error) {
      await this.remove(worktree);
      throw error;
    }
  }

  /** Runs the user's set-up command, if there is one. */
  async setUp(worktree: Worktree, options: CheckOptions): Promise<CheckResult | null> {
    const { setup } = await this.options.settings();
    if (!setup) return null;
    const result = await this.run(setup, worktree, { ...options, onStart: undefined });
    return {
      ...result,
      output: `$ ${setup}\n${result.output}`,
      failedIn: result.passed ? null : 'setup',
    };
  }

  async run(command: Command, { checkout }: Worktree, options: CheckOptions): Promise<CheckResult> {
    return runCommand(command, workspaceOf(checkout), await this.options.settings(), options);
  }

  /** Never `git worktree prune`, which would also forget the user's own on an unplugged disk. */
  async remove(worktree: Worktree): Promise<void> {
    const { id, checkout, parent, reuse } = worktree;
    try {
      // Half of its files gone must never pass for its work.
      this.register.save({ ...worktree, unfinished: true });
      const index = this.register.pathOf(id, 'index');
      // A spare only saves time, and files that cannot become one are removed like any others.
      if (reuse) await this.spares.put(checkout, index, reuse).catch(() => undefined);
      await removeAll(checkout.top);
      // Git fails to add a worktree while it sees half of another.
      if (existsSync(parent.top)) await this.files(parent).locked(() => removeAll(checkout.gitDir));
      else await removeAll(checkout.gitDir);
      await this.forget(worktree);
    } finally {
      this.register.disown(id);
    }
  }

  /** Takes a worktree off the register. */
  async forget({ id, checkout, parent, keptFor }: Worktree): Promise<void> {
    if (keptFor && existsSync(parent.top)) await tryGit(parent, ['update-ref', '-d', pinsOf(id)]);
    await removeAll(this.files(checkout).scratch);
    await this.register.drop(id);
  }

  /** One worktree that cannot be removed does not keep the others. */
  async sweep(wanted: (id: string) => boolean): Promise<void> {
    const failures: unknown[] = [];
    for (const id of this.register.ids()) {
      await this.sweepOne(id, wanted).catch((error: unknown) => failures.push(error));
    }
    await this.spares.clear();
    if (failures.length > 0) throw failures[0];
  }

  private async sweepOne(id: string, wanted: (id: string) => boolean): Promise<void> {
    const seen = this.register.find(id);
    for (const checkout of seen ? [seen.parent, seen.checkout] : []) {
      if (existsSync(checkout.top)) await this.files(checkout).mend();
    }
    if (seen?.keptFor && (seen.keptFor !== this.options.root || wanted(id))) return;
    if (!this.register.own(id)) return;
    // It may have been made or removed meanwhile.
    const worktree = this.register.find(id);
    if (!worktree) await this.register.drop(id);
    else if (worktree.keptFor && !seen) this.register.disown(id);
    else await this.remove({ ...worktree, reuse: undefined });
  }

  /** Owns an id for a new worktree, with the remains of an earlier one of that id cleared away. */
  private async claim(request: WorktreeRequest): Promise<string> {
    const { name, recurring } = request;
    const id = request.id ?? (recurring ? `${name}-${hashOf(this.options.root)}` : newForkId(name));
    if (!this.register.own(id)) {
      if (request.id) throw new Refusal(`The fork ${id} is being made already.`);
      return this.claim({ name });
    }
    const remains = this.register.find(id);
    if (!remains) return id;
    await this.remove({ ...remains, reuse: undefined });
    return this.claim(request);
  }
}

function hashOf(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 12);
}
