import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { askGit, git, gitList, type GitLocation, tryGit } from '../../system/git';
import { blockPushes } from '../isolation/inherited-config';
import { SUBMODULE } from './trees';

/**
 * Checks out, in a fork of a branch, each submodule that is checked out in `source`, from that copy
 * and with no network. One whose commit the user has not fetched is left as it is.
 */
export async function checkOutSubmodules(source: string, fork: GitLocation): Promise<void> {
  if (!existsSync(join(fork.top, '.gitmodules'))) return;
  for (const line of await gitList(fork, ['ls-files', '-z', '--stage'])) {
    if (!line.startsWith(SUBMODULE)) continue;
    const [commit = '', path] = [line.split(' ')[1], line.slice(line.indexOf('\t') + 1)];
    const [from, top] = [join(source, path), join(fork.top, path)];
    // With no folder, it would count as deleted.
    await mkdir(top, { recursive: true });
    if (!existsSync(join(from, '.git'))) continue;
    if (!existsSync(join(top, '.git'))) {
      if ((await askGit({ top: from }, ['cat-file', '-e', commit])) === undefined) continue;
      const settings = blockPushes(['origin']).map(([key, value]) => `--config=${key}=${value}`);
      const options = ['--quiet', '--shared', '--no-checkout', '--origin=origin', ...settings];
      await git({ top: fork.top }, ['clone', ...options, from, top]);
    }
    const place = { top, gitDir: join(top, '.git') };
    await tryGit(place, ['checkout', '--quiet', '--detach', commit]);
    await checkOutSubmodules(from, place);
  }
}

/** Whether the submodule at `top` holds `commit` and nothing else. */
export async function isUntouched(top: string, commit: string | undefined): Promise<boolean> {
  if (!existsSync(join(top, '.git'))) return false;
  if ((await askGit({ top }, ['rev-parse', 'HEAD'])) !== commit) return false;
  return (await askGit({ top }, ['status', '--porcelain', '--untracked-files=normal'])) === '';
}
