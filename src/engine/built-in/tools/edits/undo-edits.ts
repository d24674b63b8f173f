import { readdirSync, rmSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { diffLines } from 'diff';
import { DIFF_TIMEOUT_MS } from '../../../system/diff';
import { hasCode, ifExists, Refusal } from '../../../system/errors';
import { isText, readBytes } from '../text-file';
import type { FileEdit } from '../types';
import { changeOf, putBytes, sameBytes } from './edits';

/** The lines from `from` up to `to` become `text`. */
interface Hunk {
  from: number;
  to: number;
  text: string;
}

/** Reverts `edits`. A file whose edited lines have changed since is `kept` as it is. */
export function undoEdits(
  cwd: string,
  edits: readonly FileEdit[],
): { undone: string[]; kept: string[] } {
  const byPath = new Map<string, FileEdit[]>();
  for (const edit of edits) byPath.set(edit.path, [...(byPath.get(edit.path) ?? []), edit]);
  // New files are removed first, since one may be in the way of an old file or folder.
  const existed = ([, own]: [string, FileEdit[]]): number => Number(own[0]?.before !== null);
  const kept: string[] = [];
  for (const [path, own] of [...byPath].sort((a, b) => existed(a) - existed(b))) {
    try {
      restore(resolve(cwd, path), own);
    } catch (error) {
      if (!(error instanceof Refusal) && !hasCode(error, 'EEXIST', 'ENOTDIR')) throw error;
      kept.push(path);
    }
  }
  const paths = [...byPath.keys()];
  return {
    undone: paths.filter((path) => !kept.includes(path)),
    kept: paths.filter((path) => kept.includes(path)),
  };
}

function restore(path: string, edits: readonly FileEdit[]): void {
  const isEmptyFolder = isFolderWithoutFiles(path);
  const now = isEmptyFolder ? null : readBytes(path, path);
  const old = edits.reduceRight(without, now);
  if (sameBytes(old, now)) return;
  if (isEmptyFolder) rmSync(path, { recursive: true });
  putBytes(path, old, now ? undefined : edits.at(-1)?.mode);
}

function isFolderWithoutFiles(path: string): boolean {
  if (!ifExists(() => statSync(path))?.isDirectory()) return false;
  return readdirSync(path, { withFileTypes: true }).every(
    (each) => each.isDirectory() && isFolderWithoutFiles(resolve(path, each.name)),
  );
}

function without(now: Buffer | null, edit: FileEdit): Buffer | null {
  const { before, after } = changeOf(edit, edit.path);
  if (sameBytes(now, after) || sameBytes(now, before)) return before;
  if (!now || !before || !after || ![now, before, after].every(isText)) return changedSince();
  return Buffer.from(merge(after.toString(), now.toString(), before.toString()));
}

/** Merges by line numbers in `base`, because a patch could match similar lines elsewhere. */
function merge(base: string, ours: string, theirs: string): string {
  const hunks = [...hunksOf(base, ours), ...hunksOf(base, theirs)].sort((a, b) => a.from - b.from);
  const lines = base.split(/(?<=\n)/);
  let merged = '';
  let last: Hunk | undefined;
  for (const hunk of hunks) {
    if (last?.from === hunk.from && last.to === hunk.to && last.text === hunk.text) continue;
    if (last && clash(last, hunk)) return changedSince();
    merged += lines.slice(last?.to ?? 0, hunk.from).join('') + hunk.text;
    last = hunk;
  }
  return merged + lines.slice(last?.to ?? 0).join('');
}

/** Lines added right beside a change may belong to it. */
function clash(first: Hunk, next: Hunk): boolean {
  const adds = [first, next].some(({ from, to }) => from === to);
  return next.from < first.to + Number(adds);
}

function hunksOf(base: string, other: string): Hunk[] {
  const parts = diffLines(base, other, { timeout: DIFF_TIMEOUT_MS }) ?? changedSince();
  const hunks: Hunk[] = [];
  let open: Hunk | undefined;
  let at = 0;
  for (const { added, removed, count, value } of parts) {
    if (!added && !removed) open = undefined;
    else if (!open) hunks.push((open = { from: at, to: at, text: '' }));
    if (!added) at += count;
    if (open) Object.assign(open, { to: at, text: open.text + (added ? value : '') });
  }
  return hunks;
}

function changedSince(): never {
  throw new Refusal('It has changed since.');
}
