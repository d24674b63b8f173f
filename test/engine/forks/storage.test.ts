import { execSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { commandToTake } from '../../../src/engine/forks/storage/kept-work';
import { git, writeFiles } from '../../support/scratch';
import { jobsFor, land, landedOf, lines, onBranch, read, repository } from './repository';

const refs = (root: string) => git(root, 'for-each-ref', '--format=%(refname)').split('\n');
const allObjects = (root: string) => git(root, 'cat-file', '--batch-all-objects', '--batch');

function collectGarbage(root: string) {
  git(root, 'reflog', 'expire', '--expire=now', '--all');
  git(root, 'gc', '--prune=now');
}

/** What version 0.1 made of the files: a commit of them all, on `parent`. */
function snapshot(root: string, message: string, parent: string) {
  git(root, 'add', '--all');
  const commit = git(root, 'commit-tree', '-p', parent, '-m', message, git(root, 'write-tree'));
  git(root, 'reset');
  return commit;
}
const BASE = 'The workspace as this fork found it';

test("the user's untracked files get into neither the refs nor the objects of the repository", async () => {
  const { root, forks } = repository();
  writeFiles(root, { 'diary.txt': 'PRIVATE' });
  const job = jobsFor(forks);
  await land(await job({ 'b.txt': 'b' }));
  const kept = await (await job({ 'c.txt': 'c' })).keep();
  expect(refs(root)).toEqual(['refs/heads/main', kept]);
  expect(git(root, 'log', '--all', '--topo-order', '--format=%s')).toMatch(/^Work kept .*\nFiles$/);
  expect(allObjects(root)).not.toContain('PRIVATE');
  git(root, 'fsck', '--strict');
});

test('kept work on a file that is not committed is under no ref, and can be taken or resumed', async () => {
  const { root, forks } = repository();
  writeFiles(root, { 'diary.txt': lines({ 1: 'PRIVATE' }) });
  const both = lines({ 1: 'PRIVATE', 20: 'agent' });
  const fork = await jobsFor(forks)({ 'diary.txt': both });
  const kept = (await fork.keep())!;
  await fork.remove();
  expect(allObjects(root)).not.toContain('PRIVATE');
  fs.rmSync(join(root, '.git/vis/objects'), { recursive: true });

  const resumed = await forks.create({ name: 'todo', durable: true, resume: kept });
  expect(read(resumed.folder, 'diary.txt')).toBe(both);
  git(root, 'add', '--all');
  execSync(commandToTake(kept), { cwd: root, stdio: 'pipe' });
  expect([read(root, 'diary.txt'), read(root, 'a.txt')]).toEqual([both, lines()]);
  await land(resumed);
  expect(fs.existsSync(join(root, kept))).toBe(false);
});

test("a landing's diff outlives its branch, a gc and the expiry of snapshots", async () => {
  const { root, forks, branch, job } = await onBranch(repository({ 'd/a.txt': 'old\n' }));
  await land(await job({ 'd/a.txt': 'first\n' }));
  const landed = await landedOf(await job({ 'd/a.txt': 'second\n' }));
  const objects = join(root, '.git/vis/objects');
  const files = () =>
    fs
      .readdirSync(objects, { recursive: true, encoding: 'utf8' })
      .filter((name) => name.length > 40);
  const age = () => files().forEach((name) => fs.utimesSync(join(objects, name), 0, 0));
  age();
  await forks.sweep();
  expect(files()).not.toEqual([]);
  // Removing the forks takes a last snapshot of each, which renews its objects.
  await forks.sweep(() => false);
  age();
  await forks.sweep();
  expect(files()).toEqual([]);
  git(root, 'branch', '-D', branch);
  collectGarbage(root);
  expect(await forks.diff(landed)).toContain('-first\n+second');
});

test('the refs of version 0.1 move to private storage, and their diffs and kept work still open', async () => {
  const { root, forks } = repository();
  writeFiles(root, { 'diary.txt': 'PRIVATE' });
  const base = snapshot(root, BASE, 'HEAD');
  writeFiles(root, { 'b.txt': 'b\n' });
  const work = snapshot(root, 'The work of fork todo-1', base);
  const [before, after] = [base, work].map((commit) => git(root, 'rev-parse', `${commit}^{tree}`));
  const input = [before, after].map((tree) => `040000 tree ${tree}\t${tree}\n`).join('');
  const holder = execSync('git mktree', { cwd: root, input, encoding: 'utf8' }).trim();
  const pin = git(root, 'commit-tree', '-m', 'Trees that Vis shows diffs of', holder);
  for (const ref of ['refs/vis-landed', 'refs/vis-forks/todo-2']) git(root, 'update-ref', ref, pin);
  git(root, 'update-ref', 'refs/vis/todo-1', work);
  fs.rmSync(join(root, 'b.txt'));

  await forks.sweep();
  await forks.sweep();
  collectGarbage(root);
  expect(refs(root)).toEqual(['refs/heads/main', 'refs/vis/todo-1']);
  expect(allObjects(root)).not.toContain('PRIVATE');
  git(root, 'cherry-pick', '-n', 'refs/vis/todo-1');
  expect(await forks.diff({ before, after })).toContain('+b');
  expect(await forks.undo({ before, after }, { to: 'files', branch: 'main' })).toMatchObject({
    status: 'landed',
  });
  expect(fs.readdirSync(root).sort()).toEqual(['.git', 'a.txt', 'diary.txt']);
});

test("a fork that version 0.1 made catches up and lands, and moves no branch of the user's", async () => {
  const { root, home, forks, branch, target, job, expectNoForks } = await onBranch(repository());
  const [id, commonDir] = ['todo-1-0a', join(root, '.git')];
  const top = join(home, 'forks', id);
  const base = {
    commit: snapshot(root, BASE, 'HEAD'),
    tree: git(root, 'rev-parse', 'HEAD^{tree}'),
  };
  git(root, 'worktree', 'add', '--detach', top, base.commit);
  const parent = { top: root, gitDir: commonDir, commonDir, prefix: '' };
  const checkout = {
    ...parent,
    top,
    gitDir: join(commonDir, 'worktrees', id),
    ofBranch: true,
    filledAt: 0,
  };
  const entry = { id, checkout, parent, keptFor: root, base, target, setUp: [], marked: [] };
  writeFiles(join(home, 'fork-state/forks', id), { 'fork.json': JSON.stringify(entry) });
  git(root, 'branch', 'mine');
  git(top, 'switch', 'mine');
  writeFiles(top, { 'b.txt': 'b' });
  await land(await job({ 'c.txt': 'c' }));

  await forks.sweep();
  const fork = forks.find(id)!;
  expect(await fork.catchUp()).toEqual([]);
  expect(git(top, 'status', '--short')).toBe('?? b.txt');
  expect(await land(fork)).toEqual({ status: 'landed', files: ['b.txt'] });
  expect(git(root, 'ls-tree', '--name-only', branch)).toBe('a.txt\nb.txt\nc.txt');
  expect(git(root, 'rev-parse', 'mine')).toBe(git(root, 'rev-parse', 'main'));
  await forks.sweep(() => false);
  expectNoForks();
});
