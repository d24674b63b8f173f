import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, renameSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { holderOf, tryLock } from '../../../src/engine/system/lock';
import { newTicket } from '../../../src/engine/system/ticket';
import { scratch } from '../../support/fixtures';
import { project } from '../../support/scratch';

const linux = process.platform === 'linux';

afterEach(() => void vi.useRealTimers());

/** A process that takes the lock, and is then too busy ever to touch its ticket. */
async function holder(folder: string, ...wrapper: string[]) {
  const contents = `import { tryLock } from './src/engine/system/lock';
    require('fs').writeSync(1, String(!!tryLock(process.argv[2])));
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);`;
  const outfile = join(scratch(), 'holder.cjs');
  buildSync({ stdin: { contents, resolveDir: project }, outfile, bundle: true, platform: 'node' });
  const [program, ...args] = [...wrapper, process.execPath, outfile, folder];
  const child = spawn(program, args);
  onTestFinished(() => void child.kill('SIGKILL'));
  expect(String(await once(child.stdout, 'data'))).toBe('true');
  return child;
}

/** Asks for the holder once a second, with no real time passing, and gives the last answer. */
function watch(folder: string, seconds: number, meanwhile = (_second: number) => {}) {
  if (!vi.isFakeTimers()) vi.useFakeTimers({ toFake: ['performance', 'Date'] });
  for (let second = 0; second < seconds; second++) {
    meanwhile(second);
    holderOf(folder);
    vi.advanceTimersByTime(1000);
  }
  return holderOf(folder);
}

/** A lock with a ticket like this process's own, but for the given parts of its name. */
function lockWith(parts: Record<number, string>, length?: number) {
  const folder = scratch();
  const name = Object.assign(newTicket().split('.'), parts).slice(0, length).join('.');
  writeFileSync(join(folder, name), '');
  return { folder, ticket: join(folder, name) };
}

test('a live holder keeps its lock whatever the clock does, and a killed one frees it at once', async () => {
  const folder = scratch();
  const child = await holder(folder);
  utimesSync(join(folder, readdirSync(folder)[0]), 1, 1);
  if (linux) expect(watch(folder, 60, () => vi.setSystemTime(Date.now() + 43e6))).toBe(child.pid);
  expect(tryLock(folder)).toBeUndefined();
  child.kill('SIGKILL');
  await once(child, 'exit');
  expect(holderOf(folder)).toBeUndefined();
  const release = tryLock(folder)!;
  expect(holderOf(folder)).toBe(process.pid);
  release();
  expect([holderOf(folder), holderOf(join(folder, 'none'))]).toEqual([undefined, undefined]);
});

test.runIf(linux)(
  'a busy holder in a sandbox with its own ids and host name keeps it',
  async () => {
    const folder = scratch();
    const sandbox = ['--dev-bind', '/', '/', '--unshare-pid', '--unshare-uts', '--hostname', 'box'];
    const child = await holder(folder, 'bwrap', ...sandbox, '--die-with-parent');
    expect(watch(folder, 60)).toBeDefined();
    child.kill('SIGKILL');
    await expect.poll(() => watch(folder, 20)).toBeUndefined();
  },
);

test('a holder on another machine keeps it while it touches its ticket, whatever its clock says', () => {
  const { folder, ticket } = lockWith({ 1: 'elsewhere', 3: 'other' });
  expect(watch(folder, 60, (second) => utimesSync(ticket, 99 - second, 99 - second))).toBeDefined();
  vi.advanceTimersByTime(8 * 3600_000);
  expect(watch(folder, 5)).toBeDefined();
  expect(watch(folder, 10)).toBeUndefined();
  tryLock(folder)!();
  expect(readdirSync(folder)).toEqual([]);
});

test('a holder touches its ticket', async () => {
  vi.useFakeTimers({ toFake: ['setInterval'] });
  const folder = scratch();
  onTestFinished(tryLock(folder)!);
  const ticket = join(folder, readdirSync(folder)[0]);
  utimesSync(ticket, 1, 1);
  vi.advanceTimersByTime(2000);
  await expect.poll(() => statSync(ticket).mtimeMs).not.toBe(1000);
});

test.runIf(linux)('a ticket is void once its id means another process, as after a reboot', () => {
  expect(holderOf(lockWith({}).folder)).toBe(process.pid);
  expect(holderOf(lockWith({ 3: 'earlier' }).folder)).toBeUndefined();
  expect(holderOf(lockWith({ 5: '1' }).folder)).toBeUndefined();
});

test.runIf(process.platform !== 'win32')(
  'a ticket that names no start is void if older than its process',
  () => {
    const { folder, ticket } = lockWith({}, 3);
    expect(watch(folder, 16)).toBe(process.pid);
    utimesSync(ticket, 1, 1);
    expect(watch(folder, 16)).toBeUndefined();
    renameSync(ticket, join(folder, '.DS_Store'));
    expect(holderOf(folder)).toBeUndefined();
  },
);
