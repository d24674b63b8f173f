import { chmodSync, existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { lifetimeOf } from '../../../src/engine/runs/view';
import { fakeRig, worker } from '../../support/fake-rig';
import { scratch } from '../../support/fixtures';

afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllEnvs();
});

test('a timeout counts the time awake, and not a night in which the clock ran on', async () => {
  vi.resetModules();
  const { AwakeTimer, steadyNow } = await import('../../../src/engine/system/clock');
  // The heartbeat stays real, so it does not beat while the fake clock advances.
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] });
  const [start, timedOut] = [steadyNow(), vi.fn()];
  new AwakeTimer(60_000, timedOut);
  const stayAwake = (seconds: number) => {
    for (let second = 0; second < seconds; second++) {
      vi.advanceTimersByTime(1000);
      steadyNow();
    }
  };
  stayAwake(10);
  vi.advanceTimersByTime(8 * 3_600_000);
  expect([steadyNow() - start, timedOut.mock.calls]).toEqual([10_000, []]);
  stayAwake(100);
  expect(timedOut).toHaveBeenCalledOnce();
});

// macOS and Windows start their own program by its full path, which a test cannot replace.
test.runIf(process.platform === 'linux')(
  'the machine is kept awake while a run moves, and no longer',
  async () => {
    const script = '#!/bin/sh\ntouch "$0.held"; shift 3; "$@"; rm "$0.held"\n';
    const program = join(scratch({ 'systemd-inhibit': script }), 'systemd-inhibit');
    chmodSync(program, 0o755);
    vi.stubEnv('PATH', [join(program, '..'), process.env.PATH].join(delimiter));
    const isHeld = () => existsSync(`${program}.held`);
    const rig = await fakeRig({
      script: worker(async () => (await expect.poll(isHeld).toBe(true), { 'a.txt': '' })),
    });
    await rig.plan([[]]);
    await rig.start({ review: true });
    await rig.reaches(1, 'review');
    await expect.poll(isHeld).toBe(false);
  },
);

test.each([
  [{}, false, /^The run goes on if you close the editor or the terminal\.$/],
  [{ REMOTE_CONTAINERS: 'true' }, false, /^The run goes on only while this container does/],
  [{ CODESPACES: 'true' }, false, /^The run goes on only while this codespace does/],
  [{}, true, /an update of the editor stops it/],
])('a run with %j promises only what is true there', (variables, isWindowsEditor, text) => {
  expect(lifetimeOf(true, variables, isWindowsEditor)).toMatch(text);
});
