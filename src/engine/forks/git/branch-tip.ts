import { join } from 'node:path';
import { unless } from '../../system/errors';
import { fileStamp, readText } from '../../system/files';
import { git } from '../../system/git';
import { RecentMap } from '../../system/recent';
import { type Checkout, gitDirsOf } from './checkout';

/** All empty for a branch that is gone. `folder` is where it is checked out. */
export interface BranchTip {
  readonly commit: string;
  readonly tree: string;
  readonly folder: string;
}

const known = new RecentMap<{ state: string; tip: BranchTip }>(32);

/** Asks git only if the files in which it keeps the answer have changed. */
export async function branchTip(checkout: Checkout, branch: string): Promise<BranchTip> {
  const ref = `refs/heads/${branch}`;
  const key = join(checkout.commonDir, ref);
  const [state, last] = [stateOf(checkout, ref), known.get(key)];
  if (last?.state === state) return last.tip;
  const format = '--format=%(refname)%00%(objectname)%00%(tree)%00%(worktreepath)%00%(symref)';
  const [name, ...fields] = (await git(checkout, ['for-each-ref', format, ref])).split('\0');
  const [commit = '', tree = '', folder = '', symref = ''] = name === ref ? fields : [];
  const tip = { commit, tree, folder };
  if (commit && !symref && stateOf(checkout, ref) === state) known.set(key, { state, tip });
  return tip;
}

/** By content, as two changes can share a timestamp. A fork's worktree is on no branch, and so does not count. */
function stateOf(checkout: Checkout, ref: string): string {
  const { commonDir } = checkout;
  const read = (folder: string, name: string): string | undefined =>
    unless(['EISDIR', 'ENOTDIR'], () => readText(join(folder, name)));
  const heads = gitDirsOf(checkout).flatMap((folder) => {
    const head = read(folder, 'HEAD');
    if (head === undefined || /^[\da-f]+\s*$/.test(head)) return [];
    return [folder, head, read(folder, 'gitdir'), read(folder, 'reftable/tables.list')];
  });
  return JSON.stringify([read(commonDir, ref), fileStamp(join(commonDir, 'packed-refs')), heads]);
}
