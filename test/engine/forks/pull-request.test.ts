import { once } from 'node:events';
import { symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { delimiter, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { gitTools } from '../../../scripts/programs.mjs';
import { scratch } from '../../support/fixtures';
import { git } from '../../support/scratch';
import { land, onBranch, repository } from './repository';

/** The one host that `gh` speaks plain HTTP to. It is reached through the server as a proxy. */
const ORIGIN = 'http://github.localhost/shop/cart';

/** As much of GitHub's GraphQL as `gh pr create` and `view` ask for. */
async function github() {
  const created: Record<string, unknown>[] = [];
  const owner = { login: 'shop' };
  const pulls = () =>
    created.map((input, at) => {
      const url = `${ORIGIN}/pull/${at + 1}`;
      return {
        ...input,
        id: `PR${at}`,
        number: at + 1,
        url,
        state: 'OPEN',
        headRepositoryOwner: owner,
      };
    });
  const server = createServer(async (request, response) => {
    const { query = '', variables } = JSON.parse((await text(request)) || '{}');
    const repo = {
      id: 'R',
      name: 'cart',
      owner,
      defaultBranchRef: { name: 'main' },
      viewerPermission: 'WRITE',
    };
    const data = query.includes('createPullRequest')
      ? created.push(variables.input) && { createPullRequest: { pullRequest: pulls().at(-1) } }
      : { repository: { ...repo, pullRequests: { nodes: pulls() } } };
    response.setHeader('content-type', 'application/json').end(JSON.stringify({ data }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const proxy = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const env = {
    PATH: gitTools() + delimiter + process.env.PATH,
    HOME: scratch(),
    ...{ GH_HOST: 'github.localhost', GH_TOKEN: 'made-up', DO_NOT_TRACK: '1' },
    ...{ HTTP_PROXY: proxy, HTTPS_PROXY: proxy },
  };
  return { created, env };
}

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
