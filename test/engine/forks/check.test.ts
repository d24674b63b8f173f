import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { configOf } from '../../../src/engine/config/config';
import { forkSettings } from '../../../src/engine/config/variables';
import { isRunning } from '../../../src/engine/system/process';
import { runCommand } from '../../../src/engine/forks/command';
import type { Landing } from '../../../src/engine/forks/fork';
import { scratch } from '../../support/fixtures';
import { writeFiles } from '../../support/scratch';
import { forksOf, hangingCommand, lines, read, repository, script } from './repository';

const proposalOf = (landing: Landing) => (landing.status === 'held' ? landing.proposal : null);

test('the check sees the merged result: two changes that pass alone cannot both land', async () => {
  const { root, child, expectNoForks } = repository();
  const check = script(`fs.writeFileSync('litter', '');
    if (fs.existsSync('x') && fs.existsSync('y')) { console.error('x and y'); process.exit(3) }`);
  const forks = [await child({ x: '' }), await child({ y: '' })];
  const landings = await Promise.all(forks.map((fork) => fork.land({ check })));
  expect(landings).toContainEqual({ status: 'check-failed', output: 'x and y\n(exit 3)' });
  expect(readdirSync(root).sort().join()).toMatch(/^\.git,a\.txt,[xy]$/);
  await Promise.all(forks.map((fork) => fork.remove()));
  expectNoForks();
});

test("the user's edit while the check runs survives", async () => {
  const { root, child } = repository();
  const fork = await child({ 'a.txt': lines({ 1: 'child' }) });
  const edit = JSON.stringify([join(root, 'a.txt'), lines({ 20: 'user' })]);
  await fork.land({ check: script(`fs.writeFileSync(...${edit})`) });
  expect(read(root, 'a.txt')).toBe(lines({ 1: 'child', 20: 'user' }));
});

test('a review lands only the work that was shown, and checks again only what changed', async () => {
  const { root, child, forks } = repository({ 'a.txt': 'old' });
  const counter = scratch();
  const check = script(`fs.appendFileSync(${JSON.stringify(join(counter, 'runs'))}, 'x')`);
  const fork = await child({ 'a.txt': 'new' });
  const first = proposalOf(await fork.land({ check, review: { approved: null } }))!;
  const [{ path, before, after }] = first.changes;
  expect(`${path} ${await forks.read(before!)} ${await forks.read(after!)}`).toBe('a.txt old new');

  writeFiles(fork.folder, { 'b.txt': 'slipped in' });
  const second = proposalOf(await fork.land({ check, review: { approved: first } }))!;
  expect(second.changes.map(({ path }) => path)).toEqual(['a.txt', 'b.txt']);
  expect(read(root, 'a.txt')).toBe('old');

  await fork.land({ check, review: { approved: second } });
  expect([read(root, 'a.txt'), read(counter, 'runs')]).toEqual(['new', 'xx']);
});

test('cancelling ends the check with all that it started, and lands nothing', async () => {
  const { root, child, expectNoForks } = repository();
  const fork = await child({ 'b.txt': 'b' });
  const { command, pid } = hangingCommand();
  const stop = new AbortController();
  const landing = fork.land({ check: command, signal: stop.signal });
  const started = await pid();
  stop.abort();
  await expect(landing).rejects.toThrow('aborted');
  await fork.remove();
  await expect.poll(() => isRunning(started)).toBe(false);
  expect(existsSync(join(root, 'b.txt'))).toBe(false);
  expectNoForks();
});

test('a command that never ends is stopped, and says so', async () => {
  const result = await runCommand(hangingCommand().command, scratch(), {}, undefined, 0.05);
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
  const check = script(`const { MY_KEY, OPENAI_API_KEY, MY_TEAM } = process.env;
    console.log([MY_KEY, OPENAI_API_KEY, MY_TEAM].join()); process.exit(1)`);
  const headers = { 'X-Team': '${MY_TEAM}' };
  const providers = { id: 'a', api: 'openai', api_key: '${MY_KEY}', headers, models: 'm' };
  const settings = forkSettings(configOf({ providers }));
  for (const { child } of [repository(undefined, settings), forksOf(scratch(), settings)]) {
    expect(await (await child()).land({ check })).toMatchObject({ output: ',,MY_TEAM\n(exit 1)' });
  }
  const { child } = repository(undefined, { ...settings, setup: check });
  await expect(child()).rejects.toThrow('\n,,MY_TEAM\n');
});
