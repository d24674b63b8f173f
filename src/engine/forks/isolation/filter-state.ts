import { existsSync } from 'node:fs';
import { copyFile, mkdir, stat, symlink } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { entriesOf } from '../worktrees/disk';

/** What git itself, Git LFS and Vis keep in a git folder. */
const GITS_OWN =
  /^([A-Z_]+|.*\.(lock|pid|log)|(config|index|sharedindex|fsmonitor|rebase|packed-refs|next-index).*|branches|common|commondir|description|gitdir|hooks|info|lfs|locked|logs|modules|objects|refs|reftable|remotes|rr-cache|sequencer|shallow|vis|worktrees)$/;

/** Keys and helper scripts are small. Anything larger is a store of content, or another tool's. */
const MAX_BYTES = 10 * 2 ** 20;
const MAX_ENTRIES = 1000;

/**
 * A filter such as git-crypt keeps its key in the git folder, and each worktree has its own git folder.
 * The fork's repository gets copies, so that nothing written there reaches the user's. `gitDir` is
 * used only by Vis's own commands, and gets links: what a filter stores for a landing must outlive the fork.
 */
export async function bringFilterState(
  from: string,
  { gitDir, ownGitDir }: { gitDir: string; ownGitDir: string },
): Promise<void> {
  for (const entry of await entriesOf(from)) {
    if (GITS_OWN.test(entry.name)) continue;
    const [source, link] = [join(from, entry.name), join(gitDir, entry.name)];
    if (entry.isFile()) await copyFile(source, link);
    else await symlink(source, link, 'junction');
    for (const path of await filesIfSmall(from, entry.name)) {
      await mkdir(dirname(join(ownGitDir, path)), { recursive: true });
      await copyFile(join(from, path), join(ownGitDir, path));
    }
  }
}

/** The files at or below `name`, following links, or none if they exceed the limits. */
async function filesIfSmall(folder: string, name: string): Promise<string[]> {
  const files: string[] = [];
  const paths = [name];
  let bytes = 0;
  for (const path of paths) {
    const source = join(folder, path);
    if (!existsSync(source)) continue;
    const stats = await stat(source);
    if (stats.isFile()) {
      files.push(path);
      bytes += stats.size;
    }
    for (const entry of await entriesOf(source)) paths.push(join(path, entry.name));
    if (bytes > MAX_BYTES || paths.length > MAX_ENTRIES) return [];
  }
  return files;
}
