import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { configOf } from '../../../src/engine/config/config';
import { forkSettings } from '../../../src/engine/config/variables';
import { isRunning } from '../../../src/engine/system/process';
import { runCommand } from '../../../src/engine/forks/commands/command';
import { FailureSummary } from '../../../src/engine/forks/commands/failure-summary';
import { scratch } from '../../support/fixtures';
import {
  check,
  forksOf,
  hangingCommand,
  land,
  proposalOf,
  read,
  repository,
  script,
} from './repository';

test('the check sees the merged result: two changes that pass alone cannot both land', async () => {
  const { root, child, expectNoForks } = repository();
  const command = script(`fs.writeFileSync('litter', '');
    if (fs.existsSync('x') && fs.existsSync('y')) { console.error('x and y'); process.exit(3) }`);
  const [x, y] = [await child({ x: '' }), await child({ y: '' })];
  const early = await proposalOf(y);
  expect((await y.check(early, command)).passed).toBe(true);
  await land(x);
  expect(await y.land(early)).toEqual({ status: 'stale', because: 'target' });
  expect(await check(y, command)).toEqual({
    passed: false,
    output: 'x and y\n(exit 3)',
    failedIn: 'command',
    exitCode: 3,
  });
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
  const result = await runCommand(
    hangingCommand().command,
    scratch(),
    {},
    { timeoutSeconds: 0.05 },
  );
  expect(result).toMatchObject({
    passed: false,
    output: '[Stopped after 0.05 s.]',
    exitCode: null,
  });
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

test.runIf(process.platform === 'linux')(
  'a child that leaves its group ends with the check',
  async () => {
    const folder = scratch();
    const command = `setsid sh -c 'echo $$ > pid; exec sleep 600' > out 2>&1 & until [ -s pid ]; do :; done`;
    await runCommand(command, folder, {});
    await expect.poll(() => isRunning(Number(read(folder, 'pid')))).toBe(false);
  },
);

test('a failure among hundreds of passing tests is shown, and the log has them all', async () => {
  const folder = scratch({
    'a.test.js': `for (let n = 0; n < 300; n++)
      require('node:test')('error ' + n, () => require('assert').ok(n !== 40, 'the total is wrong'));`,
  });
  const log = join(folder, 'logs/check.log');
  const command = [process.execPath, '--test-reporter=tap', 'a.test.js'] as const;
  const { output } = await runCommand(command, folder, {}, { log });
  expect(output).toMatch(/not ok 41 .*the total is wrong.*# fail 1/s);
  expect(output.length).toBeLessThan(3000);
  expect(read(folder, 'logs/check.log').match(/^(not )?ok /gm)).toHaveLength(300);
});

test.each([
  ['vitest', ' ✓ a.test.ts (3 tests)', ' FAIL  b.test.ts > adds\nAssertionError: CAUSE'],
  ['jest', 'PASS a.test.js', '  ● cart › adds\n\n    Expected: CAUSE'],
  ['pytest', 'a.py::test_error PASSED [ 4%]', '>       assert CAUSE\nE       assert 1 == 2'],
  ['cargo', 'test error::shows ... ok', "thread 'adds' panicked at src/lib.rs:4:5:\nCAUSE"],
  ['go', '--- PASS: TestError (0.00s)', '    a_test.go:9: CAUSE\n--- FAIL: TestAdds (0.00s)'],
  ['tsc', 'Building a project', 'a.ts(3,7): error TS2322: CAUSE'],
  ['a script', 'Step done', 'TypeError: CAUSE'],
])(
  'what %s says of a failure is found in the middle of a long output',
  (name, passing, failing) => {
    const noise = name === 'a script' ? '' : 'logged: an expected error\n';
    const many = `${noise}${passing}\n`.repeat(2000);
    const output = `${many}${failing}\n${many}The end`;
    const failures = new FailureSummary();
    for (const piece of output.match(/.{1,37}/gs)!) failures.add(piece);
    expect(failures.summary(output)).toMatch(/CAUSE.*The end$/s);
  },
);
