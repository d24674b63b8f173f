import { allEnded, tryGit } from '../../system/git';
import type { LandOptions, LandResult, Proposal } from '../fork';
import { bisectIn, busyIn, type Obstacle, otherBranchIn, unfinishedIn } from '../git/obstacle';
import { conflictIn, differences, fileChanges, merge } from '../git/trees';
import type { WorkingTree } from '../worktrees/working-tree';
import {
  assertClear,
  type Destination,
  type LandingCallbacks,
  MOVED,
  type TargetState,
} from './destination';

/** How often a merge is made again because the user saved one of its files meanwhile. */
const MAX_MERGES = 3;

/** Lands work in a checkout's files, uncommitted. */
export class FilesDestination implements Destination {
  /** With no `branch` it takes the files as they come, for a child that the user is watching. */
  constructor(
    private readonly files: WorkingTree,
    private readonly branch: string | null | undefined,
  ) {}

  async obstacle(): Promise<Obstacle | null> {
    const { checkout } = this.files;
    const unfinished = await unfinishedIn(checkout);
    if (unfinished || this.branch === undefined) return unfinished;
    return bisectIn(checkout) ?? (await busyIn(checkout)) ?? otherBranchIn(checkout, this.branch);
  }

  read(): Promise<TargetState> {
    return this.files.locked(async () => {
      // In this order, a move during the snapshot makes the reading stale.
      const position = await this.position();
      const tree = await this.files.snapshot();
      await assertClear(this);
      return { tree, position };
    });
  }

  forFork(tree: string): Promise<string> {
    return Promise.resolve(tree);
  }

  land(proposal: Proposal, callbacks: LandingCallbacks, options: LandOptions): Promise<LandResult> {
    return this.files.locked(() => this.mergeIn(proposal, callbacks, options, 1));
  }

  private async mergeIn(
    proposal: Proposal,
    callbacks: LandingCallbacks,
    options: LandOptions,
    attempt: number,
  ): Promise<LandResult> {
    const { checkout } = this.files;
    const { onto, merged, position } = proposal;
    const [before, vetoed] =
      options.atOnce && attempt === 1
        ? [onto, null]
        : await allEnded([this.files.snapshot(), callbacks.veto()]);
    if (vetoed) return vetoed;
    if (options.exact && before !== onto) return MOVED;
    // A move that left the files as they were, such as a commit of them, changes no result.
    if (before !== onto && (await this.position()) !== position) return MOVED;
    const { tree: after, conflicts } = await merge(checkout, { tree: onto }, before, merged);
    if (conflicts.length > 0) return conflictIn(checkout, conflicts);
    const [changes, steps] = await allEnded([
      before === onto ? proposal.changes : fileChanges(checkout, { before, after }),
      differences(checkout, before, after),
    ]);
    const landed = { commit: null, before, after, changes };
    await callbacks.begin(landed);
    await assertClear(this);
    options.signal?.throwIfAborted();
    const inTheWay = await this.files.apply(steps, callbacks.receipt);
    if (inTheWay.length === 0) return { status: 'landed', landed };
    if (attempt === MAX_MERGES) return conflictIn(checkout, inTheWay);
    return this.mergeIn(proposal, callbacks, options, attempt + 1);
  }

  /** A reset and a switch may leave HEAD where it was, but they add to its reflog. */
  private async position(): Promise<string> {
    const answers = await allEnded(
      [
        ['--ignore-missing', '--no-walk', 'HEAD', 'refs/stash'],
        ['--walk-reflogs', '--count', 'HEAD'],
      ].map((asked) => tryGit(this.files.checkout, ['rev-list', ...asked, '--'])),
    );
    return answers.map(({ stdout }) => stdout.toString()).join('') + this.files.lastChange();
  }
}
