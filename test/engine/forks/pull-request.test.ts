import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { gitTools } from '../../../scripts/programs.mjs';
import { scratch } from '../../support/fixtures';
import { github, ORIGIN } from '../../support/github';
import { git } from '../../support/scratch';
import { land, onBranch, repository } from './repository';

async function finishedBranch() {
  const { root, forks, branch, job } = await onBranch(repository());
  await land(await job({ 'b.txt': 'b' }));
  const bare = scratch();
  git(bare, 'init', '--bare');
  const request = { branch, base: 'main', title: '--web "$(x)"', body: '# Plan\n\n- `one` ü' };
  return { root, forks, branch, bare, request };
}

test('the branch is pushed and one draft is opened, however often it is asked for', async () => {
  const { root, forks, branch, bare, request } = await finishedBranch();
  const { created, env } = await github();
  git(root, 'remote', 'add', 'origin', `${ORIGIN}.git`);
  git(root, 'remote', 'set-url', '--push', 'origin', bare);
  git(root, 'push', 'origin', 'main:release');
  for (let time = 0; time < 2; time++) {
    const opened = await forks.openPullRequest({ ...request, base: 'release', env });
    expect(opened).toEqual({ url: `${ORIGIN}/pull/1` });
  }
  const { title, body } = request;
  expect(created).toMatchObject([
    { title, body, draft: true, baseRefName: 'release', headRefName: branch },
  ]);
  expect(git(bare, 'rev-parse', branch)).toBe(git(root, 'rev-parse', branch));
});

test('with no remote, no gh, another host or a branch that has moved there, it says so', async () => {
  const { root, forks, branch, bare, request } = await finishedBranch();
  const { created, env } = await github();
  const open = (more = {}) => forks.openPullRequest({ ...request, env: { ...env, ...more } });
  const saying = (pushed: boolean, words: string) => ({
    pushed,
    why: expect.stringContaining(words),
  });
  expect(await open()).toEqual(saying(false, 'no remote'));

  git(root, 'remote', 'add', 'backup', bare);
  const onlyGit = scratch();
  symlinkSync(join(gitTools(), 'git'), join(onlyGit, 'git'));
  expect(await open({ PATH: onlyGit })).toEqual(saying(true, 'gh, is not installed'));
  expect(await open()).toEqual(saying(true, 'git remotes'));

  const theirs = git(bare, 'commit-tree', '-p', branch, '-m', 'Theirs', `${branch}^{tree}`);
  git(bare, 'update-ref', `refs/heads/${branch}`, theirs);
  expect(await open()).toEqual(saying(false, 'rejected'));
  expect([git(bare, 'rev-parse', branch), created]).toEqual([theirs, []]);
});
