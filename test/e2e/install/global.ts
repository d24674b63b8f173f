import { exec } from 'node:child_process';
import { delimiter, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished } from 'vitest';
import { onPath } from '../../../scripts/programs.mjs';
import { scratch } from '../../support/fixtures';
import { modelServer } from '../../support/model-server';
import { git, writeFiles } from '../../support/scratch';
import { pythonWorker } from '../agents/worker';
import { npm } from './source';

const QUIET = ['--prefer-offline', '--no-audit', '--no-fund'];

const worker = pythonWorker((n) => `await write("${n}.txt", str(6 * 7))`);

export const install = (prefix: string, what: string) =>
  npm(prefix, 'install', '--global', '--prefix', prefix, ...QUIET, what);

/** Unlike the tutorial, this needs the packaged Python and SQLite, and works on every system. */
export async function expectBuiltInAgentWorks(prefix: string) {
  const server = await modelServer('anthropic', worker);
  onTestFinished(server.close);
  const home = scratch({ '.vis/config.yml': JSON.stringify({ providers: [server.provider] }) });
  const cwd = scratch();
  writeFiles(cwd, { 'plan.md': '# Answer\n\n- [ ] Work it out & rest\n' });
  git(cwd, 'init');
  git(cwd, 'config', 'user.name', 'Test');
  git(cwd, 'config', 'user.email', 'test@example.com');
  git(cwd, 'add', '--all');
  git(cwd, 'commit', '--message', 'Begin');
  const isWindows = process.platform === 'win32';
  const bin = isWindows ? prefix : join(prefix, 'bin');
  const PATH = [bin, dirname(process.execPath), dirname(onPath('git')), '/bin'].join(delimiter);
  const env = { PATH, HOME: home, USERPROFILE: home };
  const vis = async (words: string) => (await promisify(exec)(`vis ${words}`, { cwd, env })).stdout;
  const json = async (words: string) => JSON.parse(await vis(`${words} --json`));

  await vis('plan write --propose < plan.md');
  await vis('plan approve 1');
  expect(await vis('plan run 1 --agent built-in')).toContain('1 of 1 to-do');
  expect(git(cwd, 'show', 'vis/answer:1.txt')).toBe('42');
  expect(await json('todo show 1')).toMatchObject({
    title: 'Work it out & rest',
    outcome: 'did 1',
  });
  expect(await json('sessions list')).toHaveLength(1);
  await expect.poll(async () => (await json('status')).engine).toBeNull();
}
