import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join, relative, sep } from 'node:path';
import { quote } from 'shell-quote';
import { Refusal } from '../../system/errors';
import { askGit, git, type GitLocation } from '../../system/git';
import type { Span } from '../fork';
import type { Checkout } from '../git/checkout';
import { commit, type Difference, differences, reversed } from '../git/trees';
import { isWithin, removeAll } from '../worktrees/disk';
import type { WorkingTree } from '../worktrees/working-tree';
import { copyObjects, copyToRepository, objectsOf, storageOf, withoutStorage } from './objects';

/** The command that brings what `Fork.keep` returned into the user's files, once those are staged. */
export function commandToTake(kept: string): string {
  if (kept.startsWith('refs/')) return `git cherry-pick -n ${kept}`;
  return `git fetch ${quote([kept])} && git cherry-pick -n FETCH_HEAD`;
}

/** Whether `place` is what `Fork.keep` returned, and not the folder of a fork that was left. */
export function isKeptInGit(place: string): boolean {
  return /^refs\/|[\\/]vis[\\/]kept[\\/][^\\/]+$/.test(place);
}

export function commandToShow(kept: string): string {
  if (kept.startsWith('refs/')) return `git show ${kept}`;
  return `git fetch ${quote([kept])} && git show FETCH_HEAD`;
}

/**
 * Work that did not land, by the id of its fork. It is a commit on the user's history, under a ref.
 * Work that changes a file which is not committed would put that file under the ref too, and so
 * becomes a small repository in Vis's storage instead.
 */
export class KeptWorkStore {
  private readonly checkout: Checkout;

  constructor(private readonly files: WorkingTree) {
    this.checkout = files.checkout;
  }

  /** The id in a name that `save` returned. */
  static idIn(name: string): string {
    const id = /(?:^refs\/vis|\/vis\/kept)\/([\w-]+)$/.exec(name)?.[1];
    if (!id) throw new Refusal(`${name} is not work that Vis kept.`);
    return id;
  }

  /** `history` is the commit that the work started from. Returns the ref, or the repository's path. */
  save(id: string, work: Span, history: string | undefined): Promise<string> {
    return this.files.locked(() => this.write(id, work, history));
  }

  async read(id: string): Promise<Span | undefined> {
    const { checkout } = this;
    const folder = this.folderOf(id);
    const isPrivate = existsSync(folder);
    const [place, name] = isPrivate ? [bare(folder), 'HEAD'] : [checkout, refOf(id)];
    const trees = await askGit(place, ['rev-parse', `${name}^^{tree}`, `${name}^{tree}`]);
    const [before, after] = trees?.split('\n') ?? [];
    if (!before || !after) return undefined;
    if (isPrivate) {
      const source = { ...checkout, alternate: join(folder, 'objects') };
      await copyObjects(source, checkout, await objectsOf(source, [before, after], []));
    }
    return { before, after };
  }

  async drop(id: string): Promise<void> {
    await git(this.checkout, ['update-ref', '-d', refOf(id)]);
    await removeAll(this.folderOf(id));
  }

  private async write(
    id: string,
    { before, after }: Span,
    history: string | undefined,
  ): Promise<string> {
    const { checkout } = this;
    const changes = await differences(checkout, before, after);
    const message = `Work kept from fork ${id}`;
    if (history === undefined || (await this.touchesUncommitted(changes, history, before))) {
      return this.savePrivately(id, changes, message);
    }
    const tree = await this.files.treeWith(history, changes);
    const kept = await commit(checkout, tree, message, history);
    await copyToRepository(checkout, kept, [history]);
    await git(withoutStorage(checkout), ['update-ref', refOf(id), kept]);
    await removeAll(this.folderOf(id));
    return refOf(id);
  }

  private async touchesUncommitted(
    changes: Difference[],
    history: string,
    before: string,
  ): Promise<boolean> {
    const uncommitted = await differences(this.checkout, history, before);
    const paths = new Set(uncommitted.map(({ path }) => path));
    return changes.some(({ path }) => isWithin(path, paths));
  }

  /** Two commits that hold only the files that changed, and so depend on no other object. */
  private async savePrivately(id: string, changes: Difference[], message: string): Promise<string> {
    const { checkout, files } = this;
    const before = await files.treeWith(null, changes.map(reversed));
    const start = await commit(checkout, before, 'The files before the work');
    const kept = await commit(checkout, await files.treeWith(null, changes), message, start);
    const folder = this.folderOf(id);
    const format = await git(checkout, ['rev-parse', '--show-object-format']);
    await mkdir(folder, { recursive: true });
    const init = ['init', '--quiet', '--bare', '--template=', `--object-format=${format}`];
    await git({ top: folder }, init);
    await copyObjects(checkout, bare(folder), await objectsOf(checkout, [kept], []));
    await git(bare(folder), ['update-ref', 'HEAD', kept]);
    await git(checkout, ['update-ref', '-d', refOf(id)]);
    // Git reads the path from the top of the repository, wherever the command is typed.
    return relative(checkout.top, folder).replaceAll(sep, '/');
  }

  private folderOf(id: string): string {
    return join(storageOf(this.checkout), 'kept', id);
  }
}

function refOf(id: string): string {
  return `refs/vis/${id}`;
}

function bare(folder: string): GitLocation {
  return { top: folder, gitDir: folder };
}
