import { spawnSync } from 'node:child_process';
import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { installShims } from '../../../src/engine/agents/launch/shims';
import { openEngine } from '../../../src/engine/host/engine';
import { leaseHolder } from '../../../src/engine/service/lease';
import { liveSeats } from '../../../src/engine/seats/seat-file';
import { type Installation, isNewer } from '../../../src/engine/system/installation';
import { isRunning } from '../../../src/engine/system/process';
import { stateFolder } from '../../../src/engine/system/state-folder';
import { scriptedAcp } from '../../support/acp';
import { scratch } from '../../support/fixtures';
import { recordAt } from '../../support/record';
import { installation, writeFiles } from '../../support/scratch';
import { until } from '../../support/until';

/** This build, installed under another version number. */
function install(version: string): Installation {
  const dist = join(scratch(), 'dist');
  const filter = (path: string) => !/[\\/](cache|pyodide|webview)$/.test(path);
  cpSync(installation.dist, dist, { recursive: true, filter });
  writeFileSync(join(dist, 'release.json'), JSON.stringify({ version, built: 1 }));
  return { ...installation, dist };
}

const shim = (home: string) => readFileSync(join(home, 'bin/vis'), 'utf8');

it('orders releases by version, then by build', () => {
  const [a, b, c] = [
    { version: '0.9.0', built: 9 },
    { version: '0.10.0', built: 1 },
    { version: '0.10.0', built: 2 },
  ];
  expect([isNewer(a, undefined), isNewer(b, a), isNewer(c, b)]).toEqual([true, true, true]);
  expect([isNewer(undefined, a), isNewer(a, b), isNewer(c, c)]).toEqual([false, false, false]);
});

it('the shims never go to an older or a deleted installation', () => {
  const [home, older, newer] = [scratch(), install('1.0.0'), install('2.0.0')];
  for (const each of [older, newer, older]) installShims(home, each);
  expect(shim(home)).toContain(newer.dist);
  rmSync(newer.dist, { recursive: true });
  for (const each of [older, newer]) installShims(home, each);
  expect(shim(home)).toContain(older.dist);
});

it('a newer command takes over from the detached engines of every folder, and their agents go on', async () => {
  const [older, newer] = [install('1.0.0'), install('2.0.0')];
  const [user, shop, blog] = [scratch(), scratch(), scratch()];
  const home = join(user, '.vis');
  const guest = scriptedAcp(scratch());
  writeFiles(home, { 'config.yml': JSON.stringify({ agents: { guest: guest.settings } }) });
  const vis = ({ dist }: Installation, cwd: string, ...args: string[]) => {
    const env = { PATH: process.env.PATH, HOME: user };
    const done = spawnSync(process.execPath, [join(dist, 'vis.js'), ...args], { cwd, env });
    expect(done.status, String(done.stderr)).toBe(0);
  };
  const holder = (root: string) => leaseHolder(stateFolder(home, root));
  const seats = (root: string) => liveSeats(stateFolder(home, root));
  onTestFinished(async () => {
    const pids = [shop, blog].flatMap((root) => holder(root)?.pid ?? []);
    for (const root of [shop, blog])
      for (const { id } of seats(root)) vis(newer, root, 'seats', 'stop', id);
    await until(() => !pids.some(isRunning));
  });
  for (const root of [shop, blog]) vis(older, root, 'seats', 'start', 'guest');
  await until(() => [shop, blog].every((root) => seats(root)[0].state === 'idle'));
  const agents = [shop, blog].map((root) => seats(root)[0].pid);

  rmSync(older.dist, { recursive: true });
  vis(newer, shop, 'status');
  await until(() => [shop, blog].every((root) => holder(root)?.release?.version === '2.0.0'));
  expect(shim(home)).toContain(newer.dist);
  expect([shop, blog].map((root) => seats(root)[0].pid)).toEqual(agents);
  vis(newer, blog, 'message', 'send', 'Still there?');
  await until(() => guest.prompts().some((prompt) => prompt.includes('Still there?')));
});

it('an older window gives the lease to a newer one, and not the other way round', async () => {
  const { root, home, errors, user, open } = recordAt(scratch());
  await user('todo add', 'Used');
  const openWindow = async (version: string) => {
    const engine = openEngine({
      root,
      home: join(home, '.vis'),
      installation: install(version),
      host: 'editor',
      log: { info() {}, error: (line) => void errors.push(line) },
    });
    onTestFinished(() => engine.dispose());
    await engine.ready;
    return engine;
  };
  const first = await openWindow('1.0.0');
  expect(first.owner).toBeDefined();
  await openWindow('2.0.0');
  await until(() => leaseHolder(open().state)?.release?.version === '2.0.0');
  const third = await openWindow('1.5.0');
  expect([first.owner, third.owner]).toEqual([undefined, undefined]);
  expect(leaseHolder(open().state)?.release?.version).toBe('2.0.0');
});
