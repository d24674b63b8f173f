import { existsSync, statSync } from 'node:fs';
import { join, relative } from 'node:path';
import { type Checkout, findCheckout, workspaceOf } from '../forks/git/checkout';
import { linkToRepository } from '../forks/isolation/own-repository';
import { type Worktree, WorktreeRegistry } from '../forks/worktrees/registry';
import { isInside } from '../system/paths';
import { readStateInfo } from '../system/state-folder';

/** A run's forks name their repository by its path. After a move, this points them at the new one. */
export async function reattachForks(home: string, state: string, root: string): Promise<void> {
  const info = readStateInfo(state);
  if (!info) return;
  const registry = new WorktreeRegistry(home);
  for (const id of registry.ids()) {
    const fork = registry.find(id);
    if (!fork?.keptFor || existsSync(fork.checkout.gitDir)) continue;
    const wasAt = workspaceOf(fork.parent);
    if (info.moves.some(({ from }) => from === wasAt)) {
      const parent = await findCheckout(root);
      if (parent) reattach(registry, fork, parent, root);
    } else if (fork.keptFor === root && isOlder(registry.pathOf(id, 'fork.json'), info.created)) {
      // It belongs to an earlier folder at this path, so this one must not clear it away.
      registry.save({ ...fork, keptFor: `${root} (moved)` });
    }
  }
}

function reattach(
  registry: WorktreeRegistry,
  fork: Worktree,
  parent: Checkout,
  root: string,
): void {
  const before = fork.parent.commonDir;
  const moved = (path: string): string =>
    isInside(before, path) ? join(parent.commonDir, relative(before, path)) : path;
  const gitDir = moved(fork.checkout.gitDir);
  // Otherwise it is the fork of another repository that was at that path.
  if (!existsSync(gitDir)) return;
  const checkout = { ...fork.checkout, gitDir, commonDir: moved(fork.checkout.commonDir) };
  linkToRepository(checkout);
  registry.save({ ...fork, keptFor: root, parent: { ...fork.parent, ...parent }, checkout });
}

function isOlder(file: string, created: string | null): boolean {
  return created !== null && statSync(file, { bigint: true }).mtimeNs <= BigInt(created);
}
