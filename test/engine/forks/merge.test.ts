import * as fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { git, writeFiles } from '../../support/scratch';
import { lines, land, read, repository } from './repository';

const posix = process.platform !== 'win32';

test('a fork has uncommitted and untracked files, but no ignored ones and no record', async () => {
  const { root, child } = repository({
    'a.txt': 'a',
    'gone.txt': 'gone',
    '.gitignore': '*.log',
    '.vis/environments/main/todo/1.md': 'todo',
  });
  writeFiles(root, { 'a.txt': 'b', 'ü n/e w.txt': 'new', 'x.log': '', '.vis/new.md': '' });
  fs.rmSync(join(root, 'gone.txt'));
  const fork = await child();
  expect(fs.readdirSync(fork.folder).sort()).toEqual(['.git', '.gitignore', 'a.txt', 'ü n']);
  expect(read(fork.folder, 'a.txt')).toBe('b');
  expect(git(fork.folder, 'status', '--short')).toBe('');

  writeFiles(fork.folder, { '.vis/environments/main/todo/1.md': 'forged' });
  expect(await land(fork)).toEqual({ status: 'landed', files: [] });
  expect(read(root, '.vis/environments/main/todo/1.md')).toBe('todo');
});

test('two children and the user edit different parts of one file, and all of it stays', async () => {
  const { root, child, expectNoForks } = repository();
  const forks = await Promise.all([2, 18].map((n) => child({ 'a.txt': lines({ [n]: 'child' }) })));
  writeFiles(root, { 'a.txt': lines({ 10: 'user' }) });
  const landed = { status: 'landed', files: ['a.txt'] };
  expect(await Promise.all(forks.map((fork) => land(fork)))).toEqual([landed, landed]);
  expect(read(root, 'a.txt')).toBe(lines({ 2: 'child', 10: 'user', 18: 'child' }));
  await Promise.all(forks.map((fork) => fork.remove()));
  expectNoForks();
});

test('of two children on one line, the second lands nothing and its work can be recovered', async () => {
  const { root, child, expectNoForks } = repository();
  const first = await child({ 'a.txt': lines({ 5: 'first' }) });
  const second = await child({ 'a.txt': lines({ 5: 'second' }), 'b.txt': 'b' });
  await land(first);
  const kept = `refs/vis/${second.id}`;
  expect(await land(second)).toEqual({ status: 'conflict', conflicts: ['a.txt'] });
  expect(await second.keep()).toBe(kept);
  await Promise.all([first.remove(), second.remove()]);
  expectNoForks();
  expect(git(root, 'status', '--short')).toBe(' M a.txt');
  expect(read(root, 'a.txt')).toBe(lines({ 5: 'first' }));

  git(root, 'checkout', '.');
  git(root, 'cherry-pick', '-n', kept);
  expect([read(root, 'a.txt'), read(root, 'b.txt')]).toEqual([lines({ 5: 'second' }), 'b']);
});

test('additions, deletions, renames, binary files and a folder turned file all land', async () => {
  const binary = Buffer.from([0, 255, 13, 10, 0]);
  const { root, child } = repository({ 'a.txt': lines(), 'd/e/x': 'x', f: 'f', 'i.png': 'i\0' });
  const fork = await child({ 'i.png': binary, 'new/crlf.txt': '\uFEFFa\r\nb' });
  fs.renameSync(join(fork.folder, 'a.txt'), join(fork.folder, '-b [1].txt'));
  for (const path of ['d', 'f']) fs.rmSync(join(fork.folder, path), { recursive: true });
  writeFiles(fork.folder, { d: 'now a file', 'f/g': 'now a folder' });
  writeFiles(root, { 'a.txt': lines({ 3: 'user' }) });

  expect(await land(fork)).toMatchObject({ status: 'landed' });
  expect(fs.readdirSync(root).sort()).toEqual(['-b [1].txt', '.git', 'd', 'f', 'i.png', 'new']);
  expect(read(root, '-b [1].txt')).toBe(lines({ 3: 'user' }));
  expect(fs.readFileSync(join(root, 'i.png'))).toEqual(binary);
  expect(read(root, 'new/crlf.txt')).toBe('\uFEFFa\r\nb');
  expect([read(root, 'd'), read(root, 'f/g')]).toEqual(['now a file', 'now a folder']);
});

test.runIf(posix)('modes and links land, and a private file stays private', async () => {
  const { root, child } = repository({ 'run.sh': 'run', secret: 'one' });
  fs.chmodSync(join(root, 'secret'), 0o600);
  const fork = await child({ secret: 'two' });
  fs.chmodSync(join(fork.folder, 'run.sh'), 0o755);
  fs.symlinkSync('nowhere', join(fork.folder, 'link'));
  expect(await land(fork)).toEqual({ status: 'landed', files: ['link', 'run.sh', 'secret'] });
  expect(fs.statSync(join(root, 'run.sh')).mode & 0o100).toBe(0o100);
  expect(fs.statSync(join(root, 'secret')).mode & 0o777).toBe(0o600);
  expect(fs.readlinkSync(join(root, 'link'))).toBe('nowhere');
});

test("the user's index, stash, branch and hooks are left alone, though the child commits", async () => {
  const { root, child } = repository({ 'a.txt': lines(), 'b.txt': 'b' });
  writeFiles(root, { 'b.txt': 'stashed' });
  git(root, 'stash');
  writeFiles(root, { 'a.txt': lines({ 1: 'staged' }) });
  git(root, 'add', 'a.txt');
  const hook = `#!/bin/sh\necho > "${root}/hooked"`;
  fs.writeFileSync(join(root, '.git/hooks/post-checkout'), hook, { mode: 0o755 });
  const state = () => [fs.readFileSync(join(root, '.git/index')), git(root, 'show-ref', '--head')];
  const before = state();

  const fork = await child({ 'a.txt': lines({ 1: 'staged', 9: 'child' }) });
  git(fork.folder, 'commit', '--all', '--message', 'Mine');
  await land(fork);
  await fork.remove();
  expect(state()).toEqual(before);
  expect(git(root, 'status', '--short')).toBe('MM a.txt');
});

test.each(['--assume-unchanged', '--skip-worktree'])('an edit under %s survives', async (flag) => {
  const { root, child } = repository();
  git(root, 'update-index', flag, 'a.txt');
  const fork = await child({ 'a.txt': lines({ 18: 'child' }) });
  writeFiles(root, { 'a.txt': lines({ 1: 'user' }) });
  await land(fork);
  expect(read(root, 'a.txt')).toBe(lines({ 1: 'user', 18: 'child' }));
});

test('an edit that keeps the size, made within the second, is seen on both sides', async () => {
  const { root, child } = repository({ 'a.txt': 'aaa', 'b.txt': 'bbb' });
  writeFiles(root, { 'b.txt': 'BBB' });
  const fork = await child({ 'a.txt': 'AAA' });
  await land(fork);
  expect(read(root, 'a.txt') + read(fork.folder, 'b.txt')).toBe('AAABBB');
});

test.runIf(posix)('a folder that becomes a link lands as that link, and back again', async () => {
  const { root, child } = repository({ 'old/a.txt': 'a' });
  const fork = await child();
  fs.renameSync(join(fork.folder, 'old'), join(fork.folder, 'new'));
  fs.symlinkSync('new', join(fork.folder, 'old'));
  writeFiles(fork.folder, { 'new/a.txt': 'changed' });
  await land(fork);
  expect([fs.readlinkSync(join(root, 'old')), read(root, 'new/a.txt')]).toEqual(['new', 'changed']);

  const back = await child();
  fs.rmSync(join(back.folder, 'old'));
  writeFiles(back.folder, { 'old/a.txt': 'back' });
  await land(back);
  expect(read(root, 'old/a.txt') + read(root, 'new/a.txt')).toBe('backchanged');
});

test('an ignored file of the user is never overwritten', async () => {
  const { root, child } = repository({ '.gitignore': '.env\nout\n' });
  writeFiles(root, { '.env': 'mine', out: 'mine' });
  const fork = await child({ '.gitignore': '', '.env': 'theirs', 'out/x': 'theirs' });
  expect(await land(fork)).toMatchObject({ status: 'conflict', conflicts: ['.env', 'out/x'] });
  expect([read(root, '.env'), git(root, 'status', '--short')]).toEqual(['mine', '']);
});

test('a fork of a fork lands in its parent, and reaches the user only with it', async () => {
  const { root, child, expectNoForks } = repository();
  const outer = await child({ 'a.txt': lines({ 1: 'outer' }) });
  const inner = await outer.create({ name: 'inner' });
  writeFiles(inner.folder, { 'a.txt': read(inner.folder, 'a.txt').replace('line 9', 'inner') });
  await land(inner);
  await inner.remove();
  expect(read(root, 'a.txt')).toBe(lines());
  await land(outer);
  await outer.remove();
  expect(read(root, 'a.txt')).toBe(lines({ 1: 'outer', 9: 'inner' }));
  expectNoForks();
});

test('a child that catches up gets markers, and lands only once they are gone', async () => {
  const { root, child } = repository();
  const fork = await child({ 'a.txt': lines({ 5: 'child' }) });
  writeFiles(root, { 'a.txt': lines({ 5: 'user' }), 'b.txt': 'b' });
  expect(await fork.catchUp()).toEqual(['a.txt']);
  expect(read(fork.folder, 'a.txt')).toMatch(/<{7} .*\nuser\n={7}\nchild\n>{7}/);
  expect(read(fork.folder, 'b.txt')).toBe('b');
  expect(await land(fork)).toMatchObject({ status: 'conflict', conflicts: ['a.txt'] });

  writeFiles(fork.folder, { 'a.txt': lines({ 5: 'both' }) });
  expect(await land(fork)).toEqual({ status: 'landed', files: ['a.txt'] });
  expect(read(root, 'a.txt')).toBe(lines({ 5: 'both' }));
  expect(git(root, 'for-each-ref', 'refs/vis')).toBe('');
});

test('named paths are brought along, and what set-up makes does not land', async () => {
  const { root, child } = repository(
    { '.gitignore': 'deps\n', 'lock.txt': 'old' },
    { bring: ['deps/', 'absent'], setup: 'echo new> lock.txt && echo made> made.txt' },
  );
  writeFiles(root, { 'deps/x/y.js': 'dep' });
  const fork = await child({ 'b.txt': 'b' });
  expect(read(fork.folder, 'deps/x/y.js') + read(fork.folder, 'made.txt').trim()).toBe('depmade');
  writeFiles(root, { 'c.txt': 'c' });
  await fork.catchUp();
  expect(fs.existsSync(join(fork.folder, 'made.txt'))).toBe(true);
  expect(await land(fork)).toEqual({ status: 'landed', files: ['b.txt'] });
});
