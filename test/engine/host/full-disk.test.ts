import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import type { Need } from '../../../src/engine/overview/needs-you';
import { Notifier } from '../../../src/engine/host/notifier';
import { readText } from '../../../src/engine/system/files';
import { Scheduler } from '../../../src/engine/system/scheduler';
import { writeProblem } from '../../../src/engine/system/write-problem';
import { scratch } from '../../support/fixtures';
import { until } from '../../support/until';

const canMount = spawnSync('unshare', ['-Urm', 'true']).status === 0;

/** A state folder on a tmpfs, which only a child's own mount namespace has. */
async function stateOnSmallDisk(options: string) {
  const folder = scratch();
  const script = 'mount -t tmpfs -o "$1" tmpfs "$2" && echo mounted && exec cat';
  const child = spawn('unshare', ['-Urm', 'sh', '-c', script, 'sh', options, folder]);
  onTestFinished(() => void child.kill());
  await once(child.stdout, 'data');
  const home = `/proc/${child.pid}/root${folder}`;
  const state = join(home, 'state', 'shop');
  mkdirSync(state, { recursive: true });
  const filler = join(home, 'filler');
  const fill = () => expect(() => writeFileSync(filler, Buffer.alloc(5e6))).toThrow('ENOSPC');
  return { home, state, fill, free: () => rmSync(filler) };
}

it('there is no problem with a disk that has room, or with no state yet', () => {
  const home = scratch({ 'state/shop/a': '' });
  expect(writeProblem(join(home, 'state/shop'))).toBeNull();
  expect(writeProblem(join(home, 'none/state/shop'))).toBeNull();
});

it('a task that fails on a full disk is retried after a pause, however often it is woken', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const task = vi.fn(() => {
    scheduler.soon();
    throw Object.assign(new Error('No space'), { code: 'ENOSPC' });
  });
  const scheduler: Scheduler = new Scheduler(task, { info() {}, error() {} });
  scheduler.soon();
  await vi.advanceTimersByTimeAsync(5000);
  expect(task).toHaveBeenCalledTimes(3);
  await scheduler.stop();
});

describe.runIf(canMount)('a full disk (needs Linux user namespaces)', () => {
  it('is reported while it lasts', async () => {
    const { home, state, fill, free } = await stateOnSmallDisk('size=4m');
    expect(writeProblem(state)).toBeNull();
    fill();
    expect(writeProblem(state)).toContain(`${home}, because its disk is full`);
    free();
    expect(writeProblem(state)).toBeNull();
  });

  it('is reported when it has room but no inodes', async () => {
    const { state } = await stateOnSmallDisk('size=4m,nr_inodes=3');
    expect(writeProblem(state)).toContain('its disk is full');
  });

  it('reaches the notify command once, though that cannot be written down', async () => {
    const { state, fill } = await stateOnSmallDisk('size=4m');
    const [root, errors] = [scratch(), [] as string[]];
    const notifier = new Notifier({
      root,
      state,
      log: { info() {}, error: (line) => void errors.push(line) },
      gatherMs: 1,
      gapMs: 1,
      command: () => Promise.resolve('cat >> heard'),
      needs: () => [{ id: 'disk', env: 'main', text: writeProblem(state) } as Need],
    });
    const heard = () => readText(join(root, 'heard')) ?? '';
    fill();
    notifier.poke();
    await until(heard);
    notifier.tell('The end');
    await notifier.dispose();
    expect(heard()).toMatch(/^Vis cannot save anything in [^\n]*\nThe end\n$/);
    expect(errors).toEqual([]);
  });
});
