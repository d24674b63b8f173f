import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { checkConfinement } from '../../../src/engine/sandbox/confinement';
import { scratch } from '../../support/fixtures';
import { npmRegistry, SERVER_TEST } from '../../support/registry';
import { git, installation } from '../../support/scratch';
import { commitAll, forksOf, hook } from '../forks/repository';

const FILES = { to: 'files', branch: 'main' } as const;
const PATH = `${dirname(process.execPath)}:/usr/bin:/bin`;

/** A project whose checks, set-up and hooks are confined. */
async function project(files: Record<string, string> = {}, more: object = {}) {
  const profile = scratch({ '.ssh/id': 'private key', '.vis/config.yml': '# api key\n' });
  const root = scratch({ 'a.txt': 'a', ...files });
  git(root, 'init', '--quiet');
  commitAll(root);
  const [home, env] = [join(profile, '.vis'), { HOME: profile, PATH }];
  const confine = await checkConfinement(root, home, installation, env);
  const { forks } = forksOf(root, { confine, env, ...more }, home);
  return { root, profile, forks, check: (command: string) => forks.checkBase(FILES, command) };
}

test('a check writes only in its fork and its temporary folder, and reads no credentials', async () => {
  const { root, profile, check } = await project();
  const allowed = ['echo b > a.txt', 'touch $TMPDIR/a', `cat ${root}/a.txt`, 'git log'];
  const refused = [
    'cat ~/.ssh/id',
    'grep key ~/.vis/config.yml',
    'touch ~/made',
    'touch ../../made',
    `echo b > ${root}/a.txt`,
    `git -C ${root} branch made`,
  ];
  const lines = [...allowed, ...refused].map(
    (each) => `(${each}) >/dev/null 2>&1 && echo '${each}'`,
  );
  const { output } = await check([...lines, 'true'].join('\n'));
  expect(output.split('\n')).toEqual([...allowed, '(exit 0)']);
  expect(readFileSync(join(root, 'a.txt'), 'utf8')).toBe('a');
  expect(existsSync(join(profile, 'made'))).toBe(false);
});

test('a check sees only the files of its fork, and its exit code and output are kept', async () => {
  const { check } = await project();
  expect(await check('git status --short; echo "it\'s $CI" >&2; exit 7')).toMatchObject({
    passed: false,
    exitCode: 7,
    output: "it's 1\n(exit 7)",
  });
});

test.each(['127.0.0.2', '127.0.0.1'])(
  'set-up installs from the registry on %s, npm test serves on loopback, and no other host is reached',
  async (host) => {
    const [registry, other] = [await npmRegistry(host), await npmRegistry('127.0.0.3')];
    const scripts = { test: `node server.js && node -p 'require("greeting")'` };
    const { check } = await project(
      {
        'package.json': JSON.stringify({ scripts, dependencies: { greeting: '1' } }),
        '.npmrc': registry.npmrc,
        'server.js': SERVER_TEST,
      },
      { setup: 'npm install' },
    );
    const { passed, output } = await check(
      `npm test && ! npm view --registry ${other.url} greeting`,
    );
    expect(output).toContain('served on loopbackhello from the registry');
    expect([passed, other.requests]).toEqual([true, []]);
  },
);

test('a commit hook can stage its fixes, and is confined too', async () => {
  const { root, profile, forks } = await project();
  git(root, 'branch', 'work');
  hook(
    join(root, '.git/hooks'),
    'pre-commit',
    'echo b > a.txt && git add a.txt && git stash create',
  );
  expect(await forks.tryCommit('work')).toBeNull();
  hook(join(root, '.git/hooks'), 'pre-commit', 'touch ~/made');
  expect(await forks.tryCommit('work')).toMatchObject({
    cause: 'hook',
    output: expect.stringContaining('Read-only file system'),
  });
  expect(existsSync(join(profile, 'made'))).toBe(false);
});

test('a prepare script can configure git and install hooks, in the fork of a check alone', async () => {
  const prepare =
    'git config --local core.hooksPath .githooks && touch "$(git rev-parse --git-dir)/hooks/made"';
  const { root, check } = await project({
    'package.json': JSON.stringify({ scripts: { prepare } }),
  });
  const config = readFileSync(join(root, '.git/config'), 'utf8');
  expect(await check('npm install --offline')).toMatchObject({ passed: true });
  expect(readFileSync(join(root, '.git/config'), 'utf8')).toBe(config);
  expect(existsSync(join(root, '.git/hooks/made'))).toBe(false);
  expect((await check('git config core.hooksPath')).output).toBe('(exit 1)');
});

test('set-up cannot configure git in an agent’s fork, where the agent’s program would obey it', async () => {
  const { forks } = await project({}, { setup: 'git config core.pager planted' });
  await expect(forks.create({ name: 'todo', target: FILES, durable: true })).rejects.toThrow(
    /could not write config file/,
  );
});

test('a machine with no sandbox gives no confinement', async () => {
  const variables = { PATH: scratch() };
  expect(await checkConfinement(scratch(), scratch(), installation, variables)).toBeUndefined();
});
