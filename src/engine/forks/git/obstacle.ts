import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Refusal } from '../../system/errors';
import { fileStamp, readText } from '../../system/files';
import { askGit, gitList } from '../../system/git';
import { type Checkout, indexOf } from './checkout';

/** A reason to wait, and not to fail. It tells the user what would end it. */
export type Obstacle = string;

/** Thrown for an `Obstacle`. */
export class Blocked extends Refusal {}

const OPERATIONS = {
  'rebase-merge': 'rebase',
  'rebase-apply': 'rebase',
  MERGE_HEAD: 'merge',
  CHERRY_PICK_HEAD: 'cherry-pick',
  REVERT_HEAD: 'revert',
};

/** An editor's `git status` holds the index for a moment, many times a minute. */
const BUSY_POLLS = 20;
const BUSY_PAUSE_MS = 50;

/** During a merge the files are unfinished, and aborting it would discard what Vis had landed. */
export function operationIn({ top, gitDir, ownGitDir = gitDir }: Checkout): Obstacle | null {
  const name = Object.entries(OPERATIONS).find(([file]) => existsSync(join(ownGitDir, file)))?.[1];
  return name ? inProgress(name, top) : null;
}

function inProgress(operation: string, top: string): Obstacle {
  return `A ${operation} is in progress in ${top}. Finish it, or run: git ${operation} --abort`;
}

/** An operation, or a conflict that one has left behind. */
export async function unfinishedIn(checkout: Checkout): Promise<Obstacle | null> {
  return operationIn(checkout) ?? (await pickInReftable(checkout)) ?? unresolvedIn(checkout);
}

/** A reftable holds the refs that are otherwise files, and only the draft message shows outside. */
async function pickInReftable(checkout: Checkout): Promise<Obstacle | null> {
  if (!existsSync(join(checkout.gitDir, 'MERGE_MSG'))) return null;
  for (const [ref, name] of Object.entries(OPERATIONS).filter(([file]) => file.endsWith('_HEAD'))) {
    const found = await askGit(checkout, ['rev-parse', '--quiet', '--verify', ref]);
    if (found) return inProgress(name, checkout.top);
  }
  return null;
}

export function bisectIn({ top, gitDir }: Checkout): Obstacle | null {
  if (!existsSync(join(gitDir, 'BISECT_START'))) return null;
  return `A bisect is in progress in ${top}. To end it, run: git bisect reset`;
}

/** The last index that was seen to have no conflict. */
let cleanIndex = '';

async function unresolvedIn(checkout: Checkout): Promise<Obstacle | null> {
  const index = `${checkout.gitDir} ${fileStamp(indexOf(checkout))}`;
  if (index === cleanIndex) return null;
  const [entry] = await gitList(checkout, ['ls-files', '-z', '--unmerged']);
  if (!entry) {
    cleanIndex = index;
    return null;
  }
  const path = join(checkout.top, entry.slice(entry.indexOf('\t') + 1));
  return `${path} has an unresolved conflict. Resolve it first.`;
}

export async function busyIn({ top, gitDir }: Checkout): Promise<Obstacle | null> {
  const lock = join(gitDir, 'index.lock');
  for (let look = 0; look < BUSY_POLLS; look++) {
    if (!existsSync(lock)) return null;
    await sleep(BUSY_PAUSE_MS);
  }
  return `Git is at work in ${top}. If it is not, delete ${lock}`;
}

export async function otherBranchIn(
  checkout: Checkout,
  wanted: string | null,
): Promise<Obstacle | null> {
  const now = await currentBranch(checkout);
  if (now === wanted) return null;
  const [is, was] = [now, wanted].map((branch) => branch ?? 'a detached HEAD');
  return `The workspace is on ${is}, and this work is for ${was}. Switch back to go on.`;
}

export async function currentBranch(checkout: Checkout): Promise<string | null> {
  // A repository that keeps its refs in a reftable has only a dummy in this file.
  const file = readText(join(checkout.gitDir, 'HEAD')) ?? '';
  const head = file.includes('refs/heads/.invalid')
    ? await askGit(checkout, ['symbolic-ref', '--quiet', 'HEAD'])
    : file;
  return /refs\/heads\/(.+)/.exec(head ?? '')?.[1] ?? null;
}
