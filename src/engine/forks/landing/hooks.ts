import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { readText } from '../../system/files';
import { allEnded, git, gitFailure, gitList, tryGit } from '../../system/git';
import { systemProgram } from '../../system/programs';
import { type CheckWorktree, withCheckWorktree } from '../commands/check-worktree';
import { type CheckResult, refused, type Refused } from '../fork';
import type { Checkout } from '../git/checkout';
import { differences } from '../git/trees';
import { stage } from '../isolation/head';
import { replaceFile } from '../isolation/own-repository';
import { isWithin, statOf } from '../worktrees/disk';
import type { WorkingTree } from '../worktrees/working-tree';
import type { Worktrees } from '../worktrees/worktrees';
import type { Rewritten } from './destination';

export type Hook = 'pre-commit' | 'prepare-commit-msg' | 'commit-msg';

/** A commit that is yet to be made on `branch`. */
export interface DraftCommit {
  readonly branch: string;
  readonly parent: string;
  readonly tree: string;
  /** Its second parent, and git's automatic merge of the two parents. Hooks see only what differs from that. */
  readonly merge?: { readonly commit: string; readonly automatic: string };
}

interface HookRequest {
  readonly hooks: readonly Hook[];
  readonly message: string;
  readonly signal?: AbortSignal;
}

type RunHook = (hook: Hook, ...args: string[]) => Promise<Refused | null>;

/** One fixer's changes can give another something to fix. */
const MAX_PASSES = 3;

/** Runs those of `hooks` that the user has, on the branch with the work staged. Returns the final message, a refusal, or a rewritten tree. */
export async function runHooks(
  worktrees: Worktrees,
  checkout: Checkout,
  draft: DraftCommit,
  request: HookRequest,
): Promise<string | Refused | Rewritten> {
  const folder = await hooksFolder(checkout);
  const hooks = request.hooks.filter((hook) => existsSync(join(folder, hook)));
  const message = `${request.message.trim()}\n`;
  if (hooks.length === 0) return message;
  const result = await withStagedCommit(
    worktrees,
    checkout,
    draft,
    request.signal,
    async (copy) => {
      const run: RunHook = async (hook, ...args) =>
        hooks.includes(hook) ? runHook(copy, folder, hook, args) : null;
      const staged = { ...draft, parent: stagedOn(draft) };
      const files = worktrees.files(copy.checkout);
      const stopped = hooks.includes('pre-commit') ? await preCommit(files, staged, run) : null;
      return stopped ?? messageAfterHooks(copy.checkout, message, run);
    },
  );
  return typeof result === 'string' || 'status' in result
    ? result
    : refused('other', result.output);
}

/** Has `work` use a worktree that is on the draft's branch, with its changes staged. */
export function withStagedCommit<T>(
  worktrees: Worktrees,
  checkout: Checkout,
  draft: DraftCommit,
  signal: AbortSignal | undefined,
  work: (copy: CheckWorktree) => Promise<T>,
): Promise<T | CheckResult> {
  const { tree, parent, branch } = draft;
  const staged = { branch, on: stagedOn(draft) };
  const request = { tree, parent, staged, ofBranch: true, recurring: true };
  return withCheckWorktree(worktrees, checkout, request, { signal }, work);
}

function stagedOn({ merge, parent }: DraftCommit): string {
  return merge?.automatic ?? parent;
}

/**
 * A relative `core.hooksPath` is taken from the user's own checkout: it may be ignored, as Husky's
 * is, and a fork must not supply it.
 */
export async function hooksFolder(checkout: Checkout): Promise<string> {
  const found = await tryGit(checkout, ['rev-parse', '--git-path', 'hooks'], { asUser: true });
  if (found.code !== 0) throw gitFailure('rev-parse', found);
  return resolve(checkout.top, found.stdout.toString().replace(/\n$/, ''));
}

async function runHook(
  { run }: CheckWorktree,
  folder: string,
  hook: Hook,
  hookArgs: string[],
): Promise<Refused | null> {
  const args = ['-c', `core.hooksPath=${folder}`, 'hook', 'run', '--ignore-missing', hook, '--'];
  const { passed, output } = await run([systemProgram('git'), ...args, ...hookArgs]);
  const cause = hook === 'pre-commit' ? 'hook' : 'message';
  return passed ? null : refused(cause, `The ${hook} hook failed.\n${output}`);
}

/** A hook that fixes files and then fails is run again with its fixes staged, as a person would. */
async function preCommit(
  files: WorkingTree,
  draft: DraftCommit,
  run: RunHook,
): Promise<Refused | Rewritten | null> {
  let { tree } = draft;
  for (let pass = 1; ; pass++) {
    const before = await files.read();
    const refusal = await run('pre-commit');
    const fixed = await files.locked(() => withFixes(files, { ...draft, tree }, before));
    if (!refusal) return fixed === draft.tree ? null : { status: 'rewritten', tree: fixed };
    if (fixed === tree || pass === MAX_PASSES) return refusal;
    await files.locked(() => stage(files, fixed));
    tree = fixed;
  }
}

/** `tree` with what a hook has staged or unstaged, or has changed in the files of the commit. */
async function withFixes(
  files: WorkingTree,
  { tree, parent }: DraftCommit,
  before: string,
): Promise<string> {
  const { checkout } = files;
  const [edits, reverts, listed] = await allEnded([
    files.snapshot().then((after) => differences(checkout, before, after)),
    differences(checkout, tree, parent),
    gitList(checkout, ['diff-index', '-z', '--cached', '--name-only', parent]),
  ]);
  const [staged, brought] = [new Set(listed), new Set(checkout.brought)];
  const fixes = [
    ...reverts.filter(({ path }) => !staged.has(path)),
    ...edits.filter(({ path, before }) => staged.has(path) && (before || !isWithin(path, brought))),
  ];
  return fixes.length > 0 ? files.treeWith(tree, fixes) : tree;
}

async function messageAfterHooks(
  checkout: Checkout,
  message: string,
  run: RunHook,
): Promise<string | Refused> {
  const file = join(checkout.ownGitDir ?? checkout.gitDir, 'COMMIT_EDITMSG');
  replaceFile(file, message);
  const refusal =
    (await run('prepare-commit-msg', file, 'message')) ?? (await run('commit-msg', file));
  if (refusal) return refusal;
  const left =
    (await statOf(file))?.isFile() && (await git(checkout, ['stripspace'], readText(file)));
  return left ? `${left}\n` : refused('message', 'A hook left the message empty.');
}
