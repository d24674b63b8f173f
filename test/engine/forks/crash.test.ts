import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { isRunning } from '../../../src/engine/system/process';
import { findCheckout } from '../../../src/engine/forks/checkout';
import { WorkingTree } from '../../../src/engine/forks/working-tree';
import { forkState } from '../../../src/engine/forks/worktrees';
import { scratch } from '../../support/fixtures';
import { git, makeScratch, writeFiles } from '../../support/scratch';
import { forksOf, hangingCommand, land, read, repository } from './repository';

const FILES = { 'a.txt': 'a', 'd/b.txt': 'b' };
const built = makeScratch();
const lander = join(built.path, 'lander.cjs');
const start = (job: object) => spawn(process.execPath, [lander, JSON.stringify(job)]);

beforeAll(() => {
  const entryPoints = [join(__dirname, 'lander.ts')];
  buildSync({ entryPoints, outfile: lander, bundle: true, platform: 'node' });
});
afterAll(built.remove);

test('after kill -9 during a check, no process is left, and the next start leaves no fork', async () => {
  const { root, home, forks, expectNoForks } = repository(FILES);
  const { command, pid } = hangingCommand();
  const owner = start({ root, home, check: command });
  const check = await pid();
  await forks.sweep();
  expect(git(root, 'worktree', 'list').split('\n')).toHaveLength(3);

  owner.kill('SIGKILL');
  await once(owner, 'exit');
  await expect.poll(() => isRunning(check)).toBe(false);
  await forks.sweep();
  expectNoForks();
  expect(git(root, 'status', '--short')).toBe('');
});

test.each([1, 2, 3, 4, 5])('a landing killed after move %i is undone', async (dieAtRename) => {
  const { root, home, forks, expectNoForks } = repository(FILES);
  await once(start({ root, home, dieAtRename }), 'exit');
  expect(git(root, 'status', '--short')).not.toBe('');
  await forks.sweep();
  expect(git(root, 'status', '--short')).toBe('');
  expect(readdirSync(root).sort()).toEqual(['.git', 'a.txt', 'd']);
  expectNoForks();
});

test('undoing a landing spares a file that the user has edited since', async () => {
  const { root, home, forks } = repository(FILES);
  await once(start({ root, home, dieAtRename: 4 }), 'exit');
  writeFiles(root, { 'a.txt': 'edited since' });
  await forks.sweep();
  expect([read(root, 'a.txt'), read(root, 'd/b.txt')]).toEqual(['edited since', 'b']);
});

test('a durable fork outlives a sweep, and is found again', async () => {
  const { root, forks } = repository(FILES);
  const { id, folder } = await forks.create({ name: 'todo 1', durable: true });
  writeFiles(folder, { 'a.txt': 'later' });
  await forks.sweep();
  await land(forks.find(id)!);
  expect(read(root, 'a.txt')).toBe('later');
});

// Git fails to add a worktree while it removes the last other one.
test('a fork is not removed while another is being added', async () => {
  const { root, home, child, expectNoForks } = repository(FILES);
  const [fork, elsewhere] = [await child(), repository(FILES)];
  const files = new WorkingTree((await findCheckout(root))!, forkState(home));
  const { removing } = await files.locked(async () => {
    const removing = fork.remove();
    // This takes several times as long as a removal that does not wait.
    await (await elsewhere.child()).remove();
    expect(read(fork.folder, 'a.txt')).toBe('a');
    return { removing };
  });
  await removing;
  expectNoForks();
});

test('a durable fork that a crash kept from being written down is swept, but only by its own workspace', async () => {
  const { root, home, forks, expectNoForks } = repository(FILES);
  await once(start({ root, home, durable: true, dieAtRename: 1 }), 'exit');
  await forks.sweep(() => true);
  await forksOf(scratch(), {}, home).forks.sweep(() => false);
  expect(git(root, 'worktree', 'list').split('\n')).toHaveLength(2);
  await forks.sweep(() => false);
  expectNoForks();
});

// Git's smudge step is where it writes a file out, so a failing one stands for any failed write.
test('when one file cannot be written, none is, and the cause is told', async () => {
  const { root, child } = repository({ ...FILES, '.gitattributes': 'z.bin filter=full' });
  const fork = await child({ 'a.txt': 'child', 'z.bin': randomBytes(1000) });
  git(root, 'config', 'filter.full.clean', 'cat');
  git(root, 'config', 'filter.full.smudge', 'echo No space left on device >&2; false');
  git(root, 'config', 'filter.full.required', 'true');
  await expect(land(fork)).rejects.toThrow('No space left on device');
  expect(git(root, 'status', '--short', '--ignored')).toBe('');
});
