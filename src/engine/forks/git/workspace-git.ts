import { join } from 'node:path';
import { Refusal } from '../../system/errors';
import { fileStamp } from '../../system/files';
import { askGit, git, gitBytes, tryGit } from '../../system/git';
import type { FileChange, Span, Target } from '../fork';
import { withStorage } from '../storage/objects';
import { branchTip } from './branch-tip';
import { startBranch, type StartedBranch } from './branches';
import { type Checkout, findCheckout } from './checkout';
import { gitStampOf } from './git-stamp';
import { commitOf, isAncestor } from './history';
import { currentBranch } from './obstacle';
import { type LandedSpan, type Presence, presenceIn } from './presence';
import { spansByTrailer } from './trailers';
import { fileChanges } from './trees';

/** The git repository that a workspace is in, if it is in one. Nothing here touches its files. */
export class WorkspaceGit {
  private readonly presences = new Map<string, { head: string; presence: Presence }>();
  /** `undefined` until git has been asked. */
  private checkout: Checkout | null | undefined;

  constructor(private readonly root: string) {}

  /** Whether forks are worktrees. If not, children share the folder and run one at a time. */
  async isolates(): Promise<boolean> {
    return (await this.findCheckout()) !== null;
  }

  async hasCommit(): Promise<boolean> {
    const checkout = await this.findCheckout();
    return checkout !== null && (await commitOf(checkout, 'HEAD')) !== undefined;
  }

  async hasRemote(): Promise<boolean> {
    return (await git(await this.repository(), ['remote'])) !== '';
  }

  /** `null` for a detached HEAD, or no git. */
  async currentBranch(): Promise<string | null> {
    const checkout = await this.findCheckout();
    return checkout && currentBranch(checkout);
  }

  /** The commit at the tip of a branch, if there is one. */
  async tip(branch: string): Promise<string | null> {
    const checkout = await this.findCheckout();
    return (checkout && (await branchTip(checkout, branch)).commit) || null;
  }

  /** Changes whenever the target's tip or its obstacle may have. Only its first call starts a process. */
  async gitStamp(target: Target): Promise<string> {
    const checkout = this.checkout === undefined ? await this.findCheckout() : this.checkout;
    return checkout ? gitStampOf(checkout, target) : fileStamp(join(this.root, '.git'));
  }

  /** The subjects of the latest commits of `HEAD`, newest first and without merges. */
  async recentSubjects(count: number): Promise<string[]> {
    const checkout = await this.findCheckout();
    const args = ['log', '--no-merges', '--no-show-signature', '--format=%s', `-${count}`];
    const subjects = checkout && (await askGit(checkout, args));
    return subjects?.split('\n').filter(Boolean) ?? [];
  }

  /** One side of a `FileChange`. */
  async read(content: string): Promise<Buffer> {
    return gitBytes(await this.repository(), ['cat-file', 'blob', '--end-of-options', content]);
  }

  /** A unified patch. It can be had for ever of what a durable fork landed. */
  async diff({ before, after }: Span): Promise<string> {
    const args = ['diff-tree', '--patch', '--find-renames', '--end-of-options', before, after];
    return (await gitBytes(await this.repository(), args)).toString();
  }

  /** The changes of the commits whose trailers name these to-dos. */
  async committedWork(todos: readonly string[]): Promise<Span[]> {
    return (await this.hasCommit()) ? spansByTrailer(await this.repository(), todos) : [];
  }

  async changes(span: Span): Promise<FileChange[]> {
    return fileChanges(await this.repository(), span);
  }

  /** Whether a commit is in the history of a branch, or with `null` of `HEAD`. */
  async contains(branch: string | null, commit: string): Promise<boolean> {
    const ref = branch === null ? 'HEAD' : `refs/heads/${branch}`;
    return isAncestor(await this.repository(), commit, ref);
  }

  /** Whether `commit` has a change, by whatever commit, as after a squash. A conflict can leave that unknown. */
  async presenceOf(change: LandedSpan, commit = 'HEAD'): Promise<Presence> {
    const checkout = await this.repository();
    const head = await git(checkout, ['rev-parse', commit]);
    const key = `${change.before} ${change.after}`;
    // Views ask again and again, and each answer leaves objects in git's store.
    const known = this.presences.get(key);
    if (known?.head === head) return known.presence;
    const presence = await presenceIn(checkout, head, change);
    this.presences.set(key, { head, presence });
    return presence;
  }

  /** Makes a branch at `HEAD`, under a free name, and does not check it out. */
  async startBranch(name: string): Promise<StartedBranch> {
    return startBranch(await this.repository(), name);
  }

  /** Git refuses, and the branch stays, if it is checked out or has a commit of its own. */
  async dropBranch(branch: string): Promise<void> {
    await tryGit(await this.repository(), ['branch', '--delete', '--', branch]);
  }

  /** Where the trees of proposals can be read, and others made of them. */
  async repository(): Promise<Checkout> {
    const checkout = await this.findCheckout();
    if (!checkout) throw new Refusal(`${this.root} is not in git.`);
    return withStorage(checkout);
  }

  protected async findCheckout(): Promise<Checkout | null> {
    return (this.checkout ??= await findCheckout(this.root));
  }
}
