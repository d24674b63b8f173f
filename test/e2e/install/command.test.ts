import { exec } from 'node:child_process';
import { readFileSync, rmSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { scratch } from '../../support/fixtures';
import { modelServer } from '../../support/model-server';
import { clone, npm, onlyFile, publish } from './source';

const QUIET = ['--prefer-offline', '--no-audit', '--no-fund'];

/** Uses the record, Python and SQLite, through the user's shell. */
async function expectWorking(bin: string) {
  const server = await modelServer('anthropic', [
    { code: 'await write("n.txt", str(6 * 7))' },
    'Done',
  ]);
  onTestFinished(server.close);
  const home = scratch({ '.vis/config.yml': JSON.stringify({ providers: [server.provider] }) });
  const cwd = scratch();
  const PATH = [bin, dirname(process.execPath), '/bin'].join(delimiter);
  const env = { PATH, HOME: home, USERPROFILE: home };
  const vis = async (words: string) =>
    JSON.parse((await promisify(exec)(`vis ${words} --json`, { cwd, env })).stdout);

  await vis('todo add "Ship it & rest"');
  expect(await vis('todo done 1 shipped')).toMatchObject({
    title: 'Ship it & rest',
    outcome: 'shipped',
  });
  expect(await vis('run "Work it out" --yes')).toMatchObject({
    status: 'complete',
    answer: 'Done',
  });
  expect(readFileSync(join(cwd, 'n.txt'), 'utf8')).toBe('42');
  expect(await vis('sessions list')).toHaveLength(1);
}

test('the command installed from a tarball works with the checkout gone', async () => {
  const [source, prefix] = [scratch(), scratch()];
  const checkout = clone(source);
  await npm(checkout, 'pack');
  await npm(
    prefix,
    'install',
    '--global',
    '--prefix',
    prefix,
    ...QUIET,
    onlyFile(checkout, '.tgz'),
  );
  rmSync(source, { recursive: true });
  await expectWorking(process.platform === 'win32' ? prefix : join(prefix, 'bin'));
});

test('the command installed from a git URL works with the repository gone', async () => {
  const [source, consumer] = [scratch(), scratch({ 'package.json': '{}' })];
  await npm(consumer, 'install', ...QUIET, `git+${publish(source)}`);
  rmSync(source, { recursive: true });
  await expectWorking(join(consumer, 'node_modules', '.bin'));
});
