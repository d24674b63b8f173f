import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { packageAccess } from '../../../src/engine/sandbox/package-managers';
import { sandboxPolicy } from '../../../src/engine/sandbox/policy';
import { scratch } from '../../support/fixtures';
import { git, writeFiles } from '../../support/scratch';

const PATH = `${dirname(process.execPath)}:/usr/bin:/bin`;

test('the registries are those that the project’s package managers are set to use', async () => {
  const profile = scratch({
    '.npmrc': '@team:registry=https://team.example.com:8443/npm/\nproxy=http://proxy.example.com\n',
    '.cargo/registry/index/crates.example.com-1f2e/config.json':
      '{"dl": "https://dl.example.com/c"}',
  });
  const root = scratch({
    'web/package.json': '{"homepage": "https://home.example.com"}',
    'web/.npmrc': 'registry=https://npm.example.com/\n',
    'Cargo.toml': '',
    Gemfile: 'source "https://gems.example.com"\n# https://comment.example.com\n',
  });
  git(root, 'init', '-q');
  git(root, 'add', '-A');
  const { registries, caches } = await packageAccess(root, profile, { HOME: profile, PATH });
  expect(registries.sort()).toEqual([
    'crates.example.com',
    'dl.example.com',
    'gems.example.com',
    'npm.example.com',
    'team.example.com:8443',
  ]);
  expect(caches).toContain(join(profile, '.npm'));
});

test('nothing that an agent writes in its fork widens the policy', async () => {
  const profile = scratch({
    '.vis/config.yml': 'policy: {domains: [docs.example.com]}',
    '.aws/credentials': '',
  });
  const [home, root] = [join(profile, '.vis'), scratch()];
  const [cwd, other] = [join(home, 'forks/one/git/one'), join(home, 'forks/two')];
  writeFiles(other, { 'a.txt': '' });
  git(other, 'init', '-q');
  git(root, 'init', '-q');
  writeFiles(cwd, {
    '.git': `gitdir: ${other}/.git\n`,
    'package.json': '{}',
    '.npmrc': `registry=https://other.example.com\ncache=${profile}\n`,
  });
  const variables = { HOME: profile, PATH };
  expect(await sandboxPolicy({ root, cwd, home, variables })).toMatchObject({
    writable: [cwd, dirname(cwd)],
    readOnly: [join(root, '.git')],
    unreadable: [join(home, 'config.yml'), join(profile, '.aws')],
    domains: ['docs.example.com'],
  });
});

test('a project whose path reads as a pattern gets no sandbox that would miss it', async () => {
  const home = scratch({ 'shop [1]/a.txt': '' });
  const root = join(home, 'shop [1]');
  await expect(sandboxPolicy({ root, cwd: root, home, variables: {} })).rejects.toThrow(
    `${root}. Rename that folder.`,
  );
});
