import { tmpdir } from 'node:os';
import { join, relative, resolve, sep } from 'node:path';
import { isInside, isRepositoryTop, nearestFolder } from '../../system/paths';
import { resolveLinks } from './gate';
import type { ForkBounds } from './seat-folder';

/** The record, and the folders in which agents keep their own plans and memory. */
const SHARED =
  /(?:^|\/)\.vis(?:\/|$)|^\.(?:claude|codex)\/(?:plans|projects|todos|memories|agent-memory[^/]*)\//;

/** Returns the repository roots, since the workspace may be a subfolder. Undefined outside a fork. */
export function forkBounds(root: string, cwd: string): ForkBounds | undefined {
  const [workspace, folder] = [resolveLinks(root), resolveLinks(cwd)];
  if (workspace === folder) return undefined;
  const checkout = nearestFolder(workspace, isRepositoryTop);
  if (checkout === undefined) return undefined;
  return { checkout, fork: resolve(folder, relative(workspace, checkout)) };
}

/** Returns the error for a write to these absolute paths, if one is in the user's own checkout. */
export function checkoutRefusal(bounds: ForkBounds, paths: readonly string[]): string | null {
  const path = outsideFork(bounds, paths).find((each) => isInside(bounds.checkout, each));
  if (path === undefined) return null;
  const right = join(bounds.fork, relative(bounds.checkout, path));
  return `${path} is in the user's own checkout, which you must not change. You work in a fork of it: write ${right} instead.`;
}

/** Those of `paths` that are not in the fork, the record or the temporary folder. */
export function outsideFork({ fork, checkout }: ForkBounds, paths: readonly string[]): string[] {
  return paths
    .filter((path) => !isInside(fork, path))
    .map(resolveLinks)
    .filter((path) => !isInside(fork, path))
    .filter((path) =>
      isInside(checkout, path)
        ? !SHARED.test(relative(checkout, path).replaceAll(sep, '/'))
        : !isInside(resolveLinks(tmpdir()), path) && !isInside('/dev', path),
    );
}
