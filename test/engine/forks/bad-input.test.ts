import * as fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { assertRecent } from '../../../src/engine/forks/git/checkout';
import { scratch } from '../../support/fixtures';
import { git, writeFiles } from '../../support/scratch';
import { check, commitAll, forksOf, lines, land, read, repository } from './repository';

test('a repository with no commit works, and still has none', async () => {
  const root = scratch({ 'a.txt': lines() });
  git(root, 'init');
  const { child, expectNoForks } = forksOf(root);
  const fork = await child({ 'a.txt': lines({ 1: 'child' }) });
  writeFiles(root, { 'a.txt': lines({ 20: 'user' }) });
  await land(fork);
  await fork.remove();
  expect(read(root, 'a.txt')).toBe(lines({ 1: 'child', 20: 'user' }));
  expect(git(root, 'status', '--short', '--branch')).toBe('## No commits yet on main\n?? a.txt');
  expectNoForks();
});

test.each(['merge', 'rebase', 'cherry-pick'])('a %s in progress is refused', async (operation) => {
  const { root, child } = repository({ 'a.txt': 'a' });
  for (const branch of ['other', 'mine']) {
    git(root, 'checkout', '-b', branch, 'main');
    writeFiles(root, { 'a.txt': branch });
    commitAll(root);
  }
  const fork = await child({ 'b.txt': 'b' });
  expect(() => git(root, operation, 'other')).toThrow();
  await expect(child()).rejects.toThrow(`A ${operation} is in progress in ${root}`);
  await expect(land(fork)).rejects.toThrow(`git ${operation} --abort`);
  expect(git(root, 'status', '--short')).toBe('UU a.txt');

  git(root, operation, '--abort');
  expect(await land(fork)).toEqual({ status: 'landed', files: ['b.txt'] });
});

test('a conflict left by a stash is refused by name', async () => {
  const { root, child } = repository({ 'a.txt': 'a' });
  writeFiles(root, { 'a.txt': 'stashed' });
  git(root, 'stash');
  writeFiles(root, { 'a.txt': 'committed' });
  commitAll(root);
  expect(() => git(root, 'stash', 'pop')).toThrow();
  await expect(child()).rejects.toThrow('a.txt has an unresolved conflict');
});

test("a submodule's files are forked, and edits land in it uncommitted", async () => {
  const library = repository({ 'lib.txt': lines() }).root;
  const { root, child } = repository();
  for (const name of ['lib', 'absent']) {
    git(root, '-c', 'protocol.file.allow=always', 'submodule', 'add', library, name);
  }
  commitAll(root);
  git(root, 'submodule', 'deinit', 'absent');
  writeFiles(root, { 'lib/lib.txt': lines({ 1: 'user' }), 'nested/n.txt': 'n' });
  git(join(root, 'nested'), 'init');

  const fork = await child();
  const edited = read(fork.folder, 'lib/lib.txt').replace('line 9', 'child');
  writeFiles(fork.folder, {
    'lib/lib.txt': edited,
    'lib/new.txt': read(fork.folder, 'nested/n.txt'),
  });
  expect(await land(fork)).toEqual({ status: 'landed', files: ['lib/lib.txt', 'lib/new.txt'] });
  expect(read(root, 'lib/lib.txt')).toBe(lines({ 1: 'user', 9: 'child' }));
  expect(git(join(root, 'lib'), 'status', '--short')).toBe(' M lib.txt\n?? new.txt');

  const blind = await child({ 'absent/x.txt': 'x' });
  await expect(land(blind)).rejects.toThrow('git submodule update --init');
});

test('a workspace in a subfolder is forked with its repository around it', async () => {
  const top = repository({ 'app/a.txt': 'a', 'app/.vis/x.md': 'x', 'lib/b.txt': 'b' }).root;
  const fork = await forksOf(join(top, 'app')).child({ 'a.txt': 'A', '../lib/b.txt': 'B' });
  expect(fs.readdirSync(fork.folder)).toEqual(['a.txt']);
  expect((await check(fork, 'git ls-files --error-unmatch a.txt')).passed).toBe(true);
  expect(await land(fork)).toEqual({ status: 'landed', files: ['a.txt', '../lib/b.txt'] });
  expect(git(top, 'status', '--short')).toBe(' M app/a.txt\n M lib/b.txt');
});

test('a sparse checkout stays sparse, and loses nothing', async () => {
  const { root, child } = repository({ 'in/a.txt': 'a', 'out/b.txt': 'b' });
  git(root, 'sparse-checkout', 'set', '--sparse-index', 'in');
  const fork = await child({ 'in/a.txt': 'A' });
  expect(await land(fork)).toEqual({ status: 'landed', files: ['in/a.txt'] });
  expect([git(root, 'status', '--short'), fs.existsSync(join(root, 'out'))]).toEqual([
    ' M in/a.txt',
    false,
  ]);
});

test('files that git checks out with CRLF land with CRLF', async () => {
  const { root, child } = repository({ '.gitattributes': '*.txt eol=crlf', 'a.txt': 'a\r\n' });
  await land(await child({ 'a.txt': 'a\r\nb\r\n' }));
  expect(read(root, 'a.txt')).toBe('a\r\nb\r\n');
});

test('outside git, children share the folder one at a time, and theirs do not wait for them', async () => {
  const { root, child } = forksOf(scratch({ 'a.txt': 'a', 'b.txt': 'b' }));
  const first = await child({ 'a.txt': 'first' });
  expect(first).toMatchObject({ isolated: false, folder: root });
  const second = child({ 'a.txt': 'second' });
  await (await first.create({ name: 'inner' })).remove();
  expect(await land(first)).toEqual({ status: 'landed', files: ['a.txt'] });
  expect(read(root, 'a.txt')).toBe('first');
  await first.remove();
  await (await second).remove();
  expect(read(root, 'a.txt')).toBe('second');
});

test('a folder that its repository ignores counts as outside git', async () => {
  const { root } = repository({ '.gitignore': 'play/', 'play/a.txt': 'a' });
  expect(await forksOf(join(root, 'play')).forks.isolates()).toBe(false);
});

test.each([
  [{ setup: 'echo no network&& exit 1' }, /set-up command failed.*\nno network/s],
  [{ bring: ['../elsewhere'] }, 'outside the repository'],
])('bad settings leave no fork: %j', async (settings, message) => {
  const { child, expectNoForks } = repository(undefined, settings);
  await expect(child()).rejects.toThrow(message);
  expectNoForks();
});

test('a huge untracked file is refused before it is read', async () => {
  const { root, child } = repository();
  writeFiles(root, { 'dump.bin': '' });
  fs.truncateSync(join(root, 'dump.bin'), 2 ** 31);
  await expect(child()).rejects.toThrow('over 1 GB of untracked files, such as dump.bin');
});

test('an old git is refused by its version', () => {
  expect(() => assertRecent('git version 2.34.1')).toThrow('need git 2.38 or later');
  for (const version of ['2.38.0.windows.1', '2.39.5 (Apple Git-154)', '3.0.0']) {
    expect(() => assertRecent(`git version ${version}`)).not.toThrow();
  }
});

test.each(['merge', 'rebase'])('work is kept from a fork that was left in a %s', async (word) => {
  const { root, child } = repository();
  const fork = await child({ 'a.txt': 'other\n' });
  commitAll(fork.folder);
  const other = git(fork.folder, 'rev-parse', 'HEAD');
  git(fork.folder, 'checkout', '--quiet', 'HEAD~');
  writeFiles(fork.folder, { 'a.txt': 'mine\n', 'b.txt': 'work' });
  commitAll(fork.folder);
  expect(() => git(fork.folder, word, other)).toThrow();
  const kept = await fork.keep();
  expect(git(root, 'show', `${kept}:a.txt`)).toContain('mine');
  expect(git(root, 'show', `${kept}:b.txt`)).toBe('work');
});
