import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { git, writeFiles } from '../../support/scratch';
import { until } from '../../support/until';
import { check, commitAll, jobsFor, land, read, repository, script } from './repository';

const posix = process.platform !== 'win32';

test.runIf(posix)("what is brought leads to the fork's code, and not to the user's", async () => {
  const files = { '.gitignore': '.venv\nnode_modules\n', 'src/a.py': '' };
  const { root, child } = repository(files, { bring: ['.venv', 'node_modules'] });
  const texts = (top: string) => ({
    '.venv/lib/python3/site-packages/shed.pth': `${top}/src\n${root}-other/src\n/mnt${root}\n`,
    '.venv/lib/python3/site-packages/__editable___shed_finder.py': `MAPPING = {'ü': '${top}'}`,
    '.venv/bin/pytest': `#!${top}/.venv/bin/python\n`,
    '.venv/bin/compiled': `\0${root}/src`,
    'node_modules/.bin/tsc': `export NODE_PATH="${top}/node_modules:${top}/src"`,
  });
  writeFiles(root, texts(root));
  const links = { absolute: join(root, 'src'), inner: '../src', outer: '../..' };
  for (const [name, to] of Object.entries(links))
    fs.symlinkSync(to, join(root, 'node_modules', name));

  const { folder } = await child();
  for (const top of [folder, root]) {
    for (const [path, text] of Object.entries(texts(top))) expect(read(top, path)).toBe(text);
  }
  const reached = Object.keys(links).map((name) =>
    fs.realpathSync(join(folder, 'node_modules', name)),
  );
  expect(reached).toEqual([join(folder, 'src'), join(folder, 'src'), dirname(root)]);
});

test("a filter that keeps its key in git's folder works in a fork, also for the child", async () => {
  const { root, child } = repository();
  writeFiles(root, {
    '.git/crypt/key': '',
    '.git/large/store': Buffer.alloc(11 * 2 ** 20),
    '.gitattributes': 'private filter=crypt',
    private: 'abc',
  });
  const filter = 'test -e "$(git rev-parse --git-dir)/crypt/key" && tr a-z n-za-m';
  for (const way of ['clean', 'smudge']) git(root, 'config', `filter.crypt.${way}`, filter);
  git(root, 'config', 'filter.crypt.required', 'true');
  commitAll(root);
  const fork = await child();
  writeFiles(fork.folder, { private: `${read(fork.folder, 'private')}d` });
  commitAll(fork.folder);
  const gitDir = git(fork.folder, 'rev-parse', '--absolute-git-dir');
  expect(fs.existsSync(join(gitDir, 'large'))).toBe(false);
  writeFiles(gitDir, { 'crypt/key': 'changed in the fork' });
  await land(fork);
  await fork.remove();
  expect([read(root, 'private'), read(root, '.git/crypt/key')]).toEqual(['abcd', '']);
});

test('another worktree inside the folder is no part of a fork', async () => {
  const { root, child } = repository();
  git(root, 'worktree', 'add', '.claude/worktrees/other');
  expect(fs.readdirSync((await child()).folder).sort()).toEqual(['.git', 'a.txt']);
});

test("a later job starts from an earlier one's files, with no trace of what that one did", async () => {
  const files = {
    '.gitignore': '*.log',
    'd/same': 'same',
    'd/edited': 'aaa',
    hidden: 'h',
    gone: 'g',
  };
  const { root, home, forks } = repository(files);
  const job = jobsFor(forks);
  const first = await job({ 'd/edited': 'bbb', hidden: 'x', 'd/x.log': '', 'new/file': '' });
  git(first.folder, 'update-index', '--skip-worktree', 'hidden');
  git(first.folder, 'add', 'new');
  fs.rmSync(join(first.folder, 'gone'));
  const made = fs.statSync(join(first.folder, 'd/same')).mtimeMs;
  // To git, an edit of the same size within the checkout's second then looks like none.
  await until(() => Date.now() > made + 1000);
  await first.remove();

  writeFiles(root, { fresh: 'f' });
  const second = await job();
  expect(fs.statSync(join(second.folder, 'd/same')).mtimeMs).toBe(made);
  for (const [path, text] of Object.entries({ ...files, fresh: 'f' }))
    expect(read(second.folder, path)).toBe(text);
  expect(git(second.folder, 'status', '--short', '--ignored')).toBe('');
  expect(await land(second)).toEqual({ status: 'landed', files: [] });
  await second.remove();
  await forks.sweep();
  expect(fs.readdirSync(join(home, 'fork-state/spares'), { recursive: true })).toHaveLength(1);
});

test("a run's checks see what the user has now, and nothing that an earlier check left", async () => {
  const { root, forks } = repository({ '.gitignore': 'deps\n*.log' }, { bring: ['deps/'] });
  writeFiles(root, { 'deps/runs': '' });
  const fork = await jobsFor(forks)();
  const command = script(`fs.appendFileSync('deps/runs', 'x');
    console.log(fs.readFileSync('deps/runs', 'utf8'), fs.existsSync('litter.log'), fs.existsSync('deps/new'));
    fs.writeFileSync('litter.log', '')`);
  const said = async () => (await check(fork, command)).output.split('\n')[0];
  expect([await said(), await said()]).toEqual(['x false false', 'x false false']);
  writeFiles(root, { 'deps/new': '' });
  expect(await said()).toBe('x false true');
});
