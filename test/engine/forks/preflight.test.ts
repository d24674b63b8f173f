import { join } from 'node:path';
import { expect, test } from 'vitest';
import { SetupFailed } from '../../../src/engine/forks/fork';
import { requirePushTarget, whyNoPush } from '../../../src/engine/forks/remote/push';
import { scratch } from '../../support/fixtures';
import { git, writeFiles } from '../../support/scratch';
import { commitAll, forksOf, hook, onBranch, proposalOf, repository } from './repository';

const FILES = { to: 'files', branch: 'main' } as const;

test('the base is checked after its set-up, and a failure says which of the two it was', async () => {
  const { root, forks, target } = await onBranch(repository(undefined, { setup: 'echo > made' }));
  writeFiles(root, { 'mine.txt': '' });
  let starts = 0;
  const command = 'test -f made && test -f mine.txt || exit 7';
  const options = { onStart: () => void starts++ };
  expect(await forks.checkBase(FILES, command, options)).toMatchObject({ failedIn: null });
  expect(await forks.checkBase(target, command, options)).toMatchObject({
    failedIn: 'command',
    exitCode: 7,
  });
  expect(starts).toBe(2);
  expect(await forks.baseTree(target)).toBe(git(root, 'rev-parse', 'HEAD^{tree}'));

  const broken = forksOf(root, { setup: 'exit 4' });
  expect(await broken.forks.checkBase(target, 'exit 0')).toMatchObject({
    failedIn: 'setup',
    exitCode: 4,
  });
  await expect(broken.child()).rejects.toBeInstanceOf(SetupFailed);
  expect(await broken.forks.dependencyStamp()).not.toBe(await forks.dependencyStamp());
  const plain = forksOf(scratch({ here: '' })).forks;
  expect(await plain.checkBase(FILES, 'test -f here')).toMatchObject({ passed: true });
});

test('hooks, signing and a message can each be tried without a commit', async () => {
  const { root, forks, branch, job } = await onBranch(repository());
  const hooks = join(root, '.git/hooks');
  const fork = await job({ 'b.txt': 'b' });
  const proposal = await proposalOf(fork);
  hook(hooks, 'commit-msg', 'grep -q ^feat "$1"');
  expect(await forks.tryCommit(branch)).toBeNull();
  git(root, 'config', 'commit.gpgSign', 'true');
  git(root, 'config', 'gpg.program', 'false');
  expect(await forks.tryCommit(branch)).toMatchObject({ cause: 'signing' });
  hook(hooks, 'pre-commit', 'exit 1');
  expect(await forks.tryCommit(branch)).toMatchObject({ cause: 'hook' });
  const commit = await forks.userCommit({
    branch,
    parent: proposal.history!,
    tree: proposal.merged,
  });
  expect(await commit.tryMessage('Add b')).toMatchObject({ cause: 'message' });
  expect(await commit.tryMessage('feat: b')).toBeNull();
  expect(await forks.tip(branch)).toBe(git(root, 'rev-parse', 'main'));
});

test('a push is tried without sending anything or running a hook', async () => {
  const { root, forks, branch } = await onBranch(repository());
  const checkout = await forks.repository();
  const canPush = async () =>
    whyNoPush(checkout, await requirePushTarget(checkout, { name: branch, base: 'main' }), {});
  await expect(canPush()).rejects.toThrow('no remote');
  const remote = scratch();
  git(root, 'remote', 'add', 'origin', remote);
  expect(await canPush()).toContain('does not appear to be a git repository');
  git(remote, 'init', '--bare');
  hook(join(root, '.git/hooks'), 'pre-push', 'exit 1');
  expect([await canPush(), git(remote, 'for-each-ref')]).toEqual([null, '']);
});

test('the stamp of a target changes with its tip and its obstacles, and not at rest', async () => {
  const { root, forks, branch, target } = await onBranch(repository());
  const stamps = async () => [await forks.gitStamp(target), await forks.gitStamp(FILES)];
  let last = await stamps();
  expect(await stamps()).toEqual(last);
  for (const change of [
    () => git(root, 'switch', branch),
    () => (writeFiles(root, { b: '' }), commitAll(root)),
    () => git(root, 'bisect', 'start'),
  ]) {
    change();
    const now = await stamps();
    expect(now.filter((stamp) => last.includes(stamp))).toEqual([]);
    last = now;
  }
  expect(await forks.recentSubjects(5)).toEqual(['Files', 'Files']);
});
