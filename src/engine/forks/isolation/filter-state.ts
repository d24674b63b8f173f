import { copyFile, symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { entriesOf } from '../worktrees/disk';

/** What git itself, Git LFS and Vis keep in a git folder. */
const GITS_OWN =
  /^([A-Z_]+|.*\.(lock|pid|log)|(config|index|sharedindex|fsmonitor|rebase|packed-refs|next-index).*|branches|common|commondir|description|gitdir|hooks|info|lfs|locked|logs|modules|objects|refs|reftable|remotes|rr-cache|sequencer|shallow|vis|worktrees)$/;

/** A filter such as git-crypt keeps its key in the git folder, and each worktree has one of its own. */
export async function shareFilterState(from: string, to: string): Promise<void> {
  for (const entry of await entriesOf(from)) {
    if (GITS_OWN.test(entry.name)) continue;
    const [source, link] = [join(from, entry.name), join(to, entry.name)];
    await (entry.isFile() ? copyFile(source, link) : symlink(source, link, 'junction'));
  }
}
