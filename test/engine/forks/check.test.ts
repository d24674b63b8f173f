import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { configOf } from '../../../src/engine/config/config';
import { forkSettings } from '../../../src/engine/config/variables';
import { isRunning } from '../../../src/engine/system/process';
import { runCommand } from '../../../src/engine/forks/command';
import { scratch } from '../../support/fixtures';
import { check, forksOf, hangingCommand, land, proposalOf, repository, script } from './repository';

test('the check sees the merged result: two changes that pass alone cannot both land', async () => {
  const { root, child, expectNoForks } = repository();
  const command = script(`fs.writeFileSync('litter', '');
    if (fs.existsSync('x') && fs.existsSync('y')) { console.error('x and y'); process.exit(3) }`);
  const [x, y] = [await child({ x: '' }), await child({ y: '' })];
  const early = await proposalOf(y);
  expect((await y.check(early, command)).passed).toBe(true);
  await land(x);
  expect(await y.land(early)).toEqual({ status: 'stale', because: 'target' });
  expect(await check(y, command)).toEqual({ passed: false, output: 'x and y\n(exit 3)' });
  expect(readdirSync(root).sort()).toEqual(['.git', 'a.txt', 'x']);
  await Promise.all([x.remove(), y.remove()]);
  expectNoForks();
});

test('cancelling ends the check with all that it started, and lands nothing', async () => {
  const { root, child, expectNoForks } = repository();
  const fork = await child({ 'b.txt': 'b' });
  const { command, pid } = hangingCommand();
  const stop = new AbortController();
  const landing = check(fork, command, { signal: stop.signal });
  const started = await pid();
  stop.abort();
  await expect(landing).rejects.toThrow('aborted');
  await fork.remove();
  await expect.poll(() => isRunning(started)).toBe(false);
  expect(existsSync(join(root, 'b.txt'))).toBe(false);
  expectNoForks();
});

test('a command that never ends is stopped, and says so', async () => {
  const result = await runCommand(hangingCommand().command, scratch(), {}, {}, 0.05);
  expect(result).toEqual({ passed: false, output: '[Stopped after 0.05 s.]' });
});

test('only the end of a flood of output is kept, without its colours', async () => {
  const flood = script(`console.log('x'.repeat(5e6) + '\\x1b[31mthe end')`);
  const { output } = await runCommand(flood, scratch(), {});
  expect(output).toMatch(/^x{5000,6000}the end\n\(exit 0\)$/);
});

test("neither the set-up nor the check is given a provider's key", async () => {
  for (const name of ['MY_KEY', 'OPENAI_API_KEY', 'MY_TEAM']) vi.stubEnv(name, name);
  onTestFinished(() => void vi.unstubAllEnvs());
  const command = script(`const { MY_KEY, OPENAI_API_KEY, MY_TEAM } = process.env;
    console.log([MY_KEY, OPENAI_API_KEY, MY_TEAM].join()); process.exit(1)`);
  const headers = { 'X-Team': '${MY_TEAM}' };
  const providers = { id: 'a', api: 'openai', api_key: '${MY_KEY}', headers, models: 'm' };
  const settings = forkSettings(configOf({ providers }));
  for (const { child } of [repository(undefined, settings), forksOf(scratch(), settings)]) {
    expect(await check(await child(), command)).toMatchObject({ output: ',,MY_TEAM\n(exit 1)' });
  }
  const { child } = repository(undefined, { ...settings, setup: command });
  await expect(child()).rejects.toThrow('\n,,MY_TEAM\n');
});
