import { copyFile, symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { readText } from '../system/files';
import type { Checkout } from './checkout';
import { entriesOf } from './disk';

/** What git itself, and Git LFS, keep in a git folder. */
const GITS_OWN =
  /^([A-Z_]+|.*\.(lock|pid|log)|(config|index|sharedindex|fsmonitor|rebase|packed-refs|next-index).*|branches|common|commondir|description|gitdir|hooks|info|lfs|locked|logs|modules|objects|refs|reftable|remotes|rr-cache|sequencer|shallow|worktrees)$/;

/** A filter such as git-crypt keeps its key in the git folder, and each worktree has one of its own. */
export async function shareFilterState(from: Checkout, to: Checkout): Promise<void> {
  const filters = readText(join(from.commonDir, 'config'))?.match(/^\s*\[filter "(?!lfs")/im);
  if (!filters) return;
  for (const entry of await entriesOf(from.gitDir)) {
    if (GITS_OWN.test(entry.name)) continue;
    const [source, link] = [join(from.gitDir, entry.name), join(to.gitDir, entry.name)];
    await (entry.isFile() ? copyFile(source, link) : symlink(source, link, 'junction'));
  }
}
