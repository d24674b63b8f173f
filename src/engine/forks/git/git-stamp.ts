import { join } from 'node:path';
import { fileStamp, readText } from '../../system/files';
import type { Target } from '../fork';
import { type Checkout, gitDirsOf } from './checkout';

/** What tells which branch a worktree is on, or will return to. */
const HEAD_FILES = ['HEAD', 'reftable/tables.list', 'rebase-merge', 'rebase-apply', 'BISECT_START'];
const OPERATION_FILES = ['MERGE_HEAD', 'MERGE_MSG', 'CHERRY_PICK_HEAD', 'REVERT_HEAD'];

/** Changes whenever the target's tip or its obstacle may have. It starts no process. */
export function gitStampOf(checkout: Checkout, target: Target): string {
  const { gitDir, commonDir } = checkout;
  const within = (folder: string, names: string[]): string[] =>
    names.map((name) => join(folder, name));
  const refs = ['packed-refs', 'reftable/tables.list'];
  if (target.to === 'files') {
    const head = /^ref: (.+)/.exec(readText(join(gitDir, 'HEAD')) ?? '')?.[1] ?? 'HEAD';
    return stampOfAll([
      ...within(commonDir, [...refs, head, 'refs/stash']),
      ...within(gitDir, [...HEAD_FILES, ...OPERATION_FILES, 'index', 'index.lock']),
    ]);
  }
  return stampOfAll([
    ...within(commonDir, [...refs, `refs/heads/${target.branch}`]),
    ...gitDirsOf(checkout).flatMap((folder) => within(folder, HEAD_FILES)),
  ]);
}

function stampOfAll(paths: string[]): string {
  return paths.map(fileStamp).join();
}
