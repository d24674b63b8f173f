// Runs the code for Windows on Node for Windows, under Wine.
import { spawnSync } from 'node:child_process';
import { closeSync, existsSync, mkdirSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { findProgram } from '../../../src/engine/system/programs';
import { installation, makeScratch } from '../../support/scratch';
import type { SCENARIOS } from './scenarios';

const node = process.env.VIS_TEST_WINDOWS_NODE ?? '';
const { path, remove } = makeScratch();
const env = {
  PATH: process.env.PATH,
  HOME: path,
  LANG: 'C.UTF-8',
  WINEPREFIX: join(path, 'wine'),
  WINEDEBUG: '-all',
  // Otherwise Wine offers to download .NET and a browser.
  WINEDLLOVERRIDES: 'mscoree,mshtml=',
};
const onWindows = (unixPath: string) => `Z:${unixPath.replaceAll('/', '\\')}`;

/** Output goes to a file, because Node under Wine cannot use a Unix pipe. */
function wine(...args: string[]): string {
  const log = join(path, 'output.txt');
  const file = openSync(log, 'w');
  const { status } = spawnSync('wine', args, {
    env,
    cwd: path,
    stdio: ['ignore', file, file],
    timeout: 170_000,
  });
  closeSync(file);
  const output = readFileSync(log, 'utf8');
  expect(status, output).toBe(0);
  return output;
}

function scenario(name: keyof typeof SCENARIOS): unknown {
  const folder = join(path, name, 'my projéct & co');
  mkdirSync(folder, { recursive: true });
  const args = [name, onWindows(folder), onWindows(installation.dist)];
  return JSON.parse(wine(node, onWindows(join(path, 'scenarios.js')), ...args));
}

beforeAll(() => {
  if (!findProgram('wine', env))
    throw new Error('Wine is missing. Install it: apt-get install wine');
  if (!existsSync(node))
    throw new Error('Set VIS_TEST_WINDOWS_NODE to the path of a node.exe. See CONTRIBUTING.md.');
  const entryPoints = [join(import.meta.dirname, 'scenarios.ts')];
  buildSync({ entryPoints, bundle: true, platform: 'node', outdir: path, logLevel: 'error' });
  wine('winecfg', '-v', 'win10');
});

afterAll(() => {
  // This ends only the processes of this test's own prefix.
  spawnSync('wineserver', ['-k'], { env });
  remove();
});

test('paths compare in any case, and never across drives', () => {
  expect(scenario('paths')).toEqual([true, false, false]);
});

test("a lock excludes another process, and its holder's death frees it", () => {
  expect(scenario('locks')).toEqual({ whileHeld: false, afterKill: true });
});

test('messages travel over a named pipe', () => {
  expect(scenario('pipes')).toEqual({ isPipe: true, reply: { echo: 'héllo' } });
});

test('the shim runs the command, which writes and reads the record', () => {
  expect(scenario('shims')).toMatchObject([{ n: 1, title: 'Fix the login' }]);
});

test('a check has its output, its variables and its exit code', () => {
  expect(scenario('check')).toEqual({ code: 3, output: 'blue' });
});

// Wine 8's taskkill has no /t, so this cannot show that the check's own children end too.
test('a check ends when it is stopped, and when its engine is killed', () => {
  expect(scenario('ending')).toEqual({ stopped: 'ended', engineKilled: 'ended' });
});
