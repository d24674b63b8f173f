import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { scratch } from '../../../support/fixtures';
import { git } from '../../../support/scratch';
import { session, sharedSession } from '../../../support/toolbox';
import { commitAll, forksOf } from '../../forks/repository';

const policy = { jail: true, roots: ['../docs', 'vendor'], domains: ['localhost'] };
const { top, root, run, printed, user, toolbox } = sharedSession({
  files: {
    'outside/a.txt': 'secret',
    'docs/a.txt': 'docs',
    'work/vendor/a.txt': 'vendor',
    'home/.vis/config.yml': 'keys',
    'home/.ssh/id': 'id',
  },
  settings: { policy },
});
const shell = (command: string) => `print((await shell(${JSON.stringify(command)}))["output"])`;
/** Those of the commands that succeed. */
const succeeding = async (commands: string[], on = printed) =>
  (
    await on(
      shell(commands.map((each) => `(${each}) >/dev/null 2>&1 && echo '${each}'`).join('\n')),
    )
  ).split('\n');

test('a jailed command needs no approval, and keeps to the roots', async () => {
  git(root, 'init');
  const allowed = [
    'echo new > new.txt',
    'cat ../docs/a.txt',
    'cat vendor/a.txt',
    'git status',
    'touch $TMPDIR/x',
  ];
  const refused = [
    ...['../outside/a.txt', '~/.vis/config.yml', '~/.ssh/id'].map((path) => `cat ${path}`),
    ...['../docs/a.txt', 'vendor/a.txt', 'vis.yml', '.git/config', '.git/other'].map(
      (path) => `echo x > ${path}`,
    ),
    ...['.vscode', '.vis/extensions'].map((path) => `mkdir -p ${path} && echo x > ${path}/a.js`),
    'mv .git moved',
  ];
  expect(await succeeding([...allowed, ...refused, 'echo x > ../outside/b.txt; false'])).toEqual(
    allowed,
  );
  expect(user.asked).toEqual([]);
  expect(readdirSync(join(top, 'outside'))).toEqual(['a.txt']);
  expect(readdirSync(root).sort()).toEqual(['.git', 'new.txt', 'vendor']);
  expect(toolbox.endTurn().map(({ path }) => path)).toEqual(['new.txt']);
});

test('it reaches only the allowed domains', async () => {
  const seen: (string | undefined)[] = [];
  const server = createServer(
    (request, response) => (seen.push(request.url), response.end()),
  ).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  const allowed = `curl -f --noproxy "" http://localhost:${port}/allowed`;
  const others = [
    `curl -f --noproxy "" http://127.0.0.1:${port}/unlisted`,
    `curl -f --noproxy "*" http://localhost:${port}/direct`,
  ];
  expect(await succeeding([allowed, ...others])).toEqual([allowed]);
  expect(seen).toEqual(['/allowed']);
});

test('Stop ends it, and leaves none of its placeholders behind', async () => {
  const before = readdirSync(root);
  const stop = new AbortController();
  const result = run(shell('touch started; sleep 999'), stop.signal);
  await expect.poll(() => existsSync(join(root, 'started'))).toBe(true);
  stop.abort();
  expect((await result).status).toBe('cancelled');
  expect(readdirSync(root).sort()).toEqual([...before, 'started'].sort());
});

test('a fork inside ~/.vis is an ordinary workspace', async () => {
  const cwd = 'home/.vis/forks/work/1';
  const fork = await session({
    cwd,
    files: { 'docs/a.txt': 'docs', [`${cwd}/.git`]: 'gitdir: x', 'home/.vis/config.yml': 'keys' },
    settings: { policy },
  });
  await fork.printed('await write("a.txt", "a")');
  expect(await fork.printed(`print(await cat("${fork.top}/docs/a.txt"))`)).toContain('docs');
  expect(await fork.failure('await write("vendor/a.txt", "")')).toContain('read-only');
  expect(fork.user.asked).toEqual([]);
  expect(
    await succeeding(['cp a.txt b.txt', 'echo x > .git', 'cat ~/.vis/config.yml'], fork.printed),
  ).toEqual(['cp a.txt b.txt']);
  expect(readFileSync(join(fork.top, cwd, 'b.txt'), 'utf8')).toBe('a');
});

test.each([{ settings: { policy: { jail: true } } }, { sandboxed: true }])(
  'git finds the repository of a fork, which lies above its files, with %j',
  async (setup) => {
    const cwd = 'home/.vis/forks/todo/git/todo';
    const { top, root, home, printed } = await session({
      cwd,
      files: { 'work/a.txt': 'a' },
      ...setup,
    });
    git(root, 'init');
    commitAll(root);
    await forksOf(root, {}, home).forks.create({ name: 'todo', id: 'todo', durable: true });
    expect(await printed(shell('git rev-parse --show-toplevel && git show HEAD:a.txt'))).toBe(
      `${join(top, cwd)}\na`,
    );
  },
);

test('a read-only root around the workspace leaves it writable, and the keys hidden', async () => {
  const { printed } = await session({
    files: { 'beside.txt': '', 'home/.vis/config.yml': 'keys' },
    settings: { policy: { jail: true, roots: ['..'] } },
  });
  const allowed = ['touch a.txt', 'cat ../beside.txt'];
  const refused = ['echo x > ../beside.txt', 'cat ~/.vis/config.yml'];
  expect(await succeeding([...allowed, ...refused], printed)).toEqual(allowed);
});

test('where there can be no jail, shell is refused and says what to install', async () => {
  const { root, failure, user } = await session({ settings: { policy }, env: { PATH: scratch() } });
  expect(await failure(shell(': > ran'))).toMatch(/requires a jail.*Install .*ripgrep/);
  expect([readdirSync(root), user.asked]).toEqual([[], []]);
});
