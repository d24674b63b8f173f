import { execFileSync, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { buildSync } from 'esbuild';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { isRunning } from '../../../src/engine/system/process';
import { findCheckout } from '../../../src/engine/forks/git/checkout';
import { WorkingTree } from '../../../src/engine/forks/worktrees/working-tree';
import { forkState } from '../../../src/engine/forks/worktrees/registry';
import { scratch } from '../../support/fixtures';
import { git, makeScratch, writeFiles } from '../../support/scratch';
import {
  forksOf,
  hangingCommand,
  land,
  onBranch,
  proposalOf,
  read,
  repository,
} from './repository';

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

test.each([
  ['the files', { dieAtRename: 6 }],
  ['a branch', { dieInUpdate: true }],
])(
  'a landing in %s that was killed at its last step is known, and not made twice',
  async (_, how) => {
    const { root, home, forks, branch, target } = await onBranch(repository(FILES));
    const job = {
      root,
      home,
      id: 'job',
      durable: true,
      ...how,
      ...('dieInUpdate' in how && { target }),
    };
    expect(await once(start(job), 'exit')).toEqual([null, 'SIGKILL']);
    await forks.sweep();
    const fork = forks.find('job')!;
    await expect.poll(() => fork.landed()?.changes.length).toBe(4);
    const landed = fork.landed()!;
    expect(landed.commit ? git(root, 'show', `${branch}:d`) : read(root, 'd')).toBe('child');
    writeFiles(root, { 'a.txt': 'a' });
    expect(await fork.land(await proposalOf(fork))).toEqual({ status: 'landed', landed });
    expect([read(root, 'a.txt'), await fork.keep()]).toEqual(['a', null]);
  },
);

test('a fork that a crash left half made is made again under its id, and a whole one is given back', async () => {
  const { root, home, forks } = repository(FILES);
  const { command, pid } = hangingCommand();
  const owner = start({ root, home, id: 'job', durable: true, setup: command });
  await pid();
  owner.kill('SIGKILL');
  await once(owner, 'exit');
  expect(forks.find('job')).toBeUndefined();
  const request = { name: 'job', id: 'job', durable: true };
  writeFiles((await forks.create(request)).folder, { 'a.txt': 'work' });
  expect(read((await forks.create(request)).folder, 'a.txt')).toBe('work');
  await expect(forks.create({ name: 'job', id: '../x' })).rejects.toThrow('not the id of a fork');
});

test('the copies of an index that a killed process left are swept', async () => {
  const { root, home, forks } = repository(FILES);
  const { scratch: folder } = new WorkingTree((await findCheckout(root))!, forkState(home));
  writeFiles(folder, { 'index-1': '', 'index-2.lock': '' });
  await forks.sweep();
  expect(readdirSync(folder)).toEqual(['files']);
});

// Permissions mean nothing to root, so there the process becomes an ordinary user.
test.runIf(process.platform !== 'win32')(
  'work in folders that are locked up lands, and the forks go',
  async () => {
    const { root, home, expectNoForks } = repository(FILES);
    const uid = process.getuid!() || 4242;
    const chown = (owner: number) => execFileSync('chown', ['-R', `${owner}`, root, home]);
    const check = 'mkdir -p out/deep && touch out/deep/x && chmod 555 out/deep out';
    chown(uid);
    const child = start({ root, home, uid, check, durable: true, lockUp: true });
    const [said, [code]] = await Promise.all([text(child.stderr), once(child, 'exit')]);
    chown(process.getuid!());
    expect([said, code]).toEqual(['', 0]);
    expect(read(root, 'new/c.txt') + read(root, 'a.txt')).toBe('childchild');
    expectNoForks();
  },
);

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

// Git fails to add a worktree while it sees half of another.
test('a fork is not removed while another is being added', async () => {
  const { root, home, child, expectNoForks } = repository(FILES);
  const [fork, elsewhere] = [await child(), repository(FILES)];
  const files = new WorkingTree((await findCheckout(root))!, forkState(home));
  const { removing } = await files.locked(async () => {
    const removing = fork.remove();
    // This takes several times as long as a removal that does not wait.
    await (await elsewhere.child()).remove();
    expect(git(root, 'worktree', 'list')).toContain(fork.id);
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
