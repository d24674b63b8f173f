import { Refusal } from '../system/errors';
import { askGit, git, gitLines, tryGit } from '../system/git';

const RECORD = '.vis';
const CONVENTIONAL = /^\w+(\(.*\))?!?: /;

export async function hasUncommittedRecord(root: string): Promise<boolean> {
  return (await gitLines(root, ['status', '--porcelain', '-z', '--', RECORD])).length > 0;
}

/** Commits the record as the user would, and leaves whatever else is staged. `null` if it has not changed. */
export async function commitRecord(root: string, message?: string): Promise<string | null> {
  const place = { top: root };
  if ((await askGit(place, ['rev-parse', '--git-dir'])) === undefined)
    throw new Refusal(`${root} is not in git.`);
  if (!(await hasUncommittedRecord(root))) return null;
  const last =
    (await askGit(place, ['log', '-1', '--no-merges', '--no-show-signature', '--format=%s'])) ?? '';
  const usual = CONVENTIONAL.test(last)
    ? 'chore: update plans and to-dos'
    : 'Update plans and to-dos';
  for (const args of [
    ['add', '--all'],
    ['commit', '--quiet', `--message=${message ?? usual}`],
  ]) {
    const { code, stdout, stderr } = await tryGit(place, [...args, '--', RECORD], { asUser: true });
    if (code !== 0)
      throw new Refusal(`git ${args[0]} failed:\n${`${stdout.toString()}${stderr}`.trim()}`);
  }
  return git(place, ['rev-parse', 'HEAD']);
}
