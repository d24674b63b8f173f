import { join } from 'node:path';
import { spawn } from 'node-pty';
import { expect, test } from 'vitest';
import { allRuns } from '../../../src/engine/runs/view';
import { fakeRig } from '../../support/fake-rig';
import { scratch } from '../../support/fixtures';
import { scratchRecord, VIS } from '../../support/record';
import { git, project, writeFiles } from '../../support/scratch';

const OUTLINE = '# Greet\n\n- [ ] Say hello {agent guest}\n';
const turn = (command: string) =>
  JSON.stringify([{ run: `${command} && vis todo done 1 ok`, unasked: true }]);

async function withGuest() {
  const turns = scratch({
    'turn-1.json': turn('echo bad > a.txt'),
    'turn-2.json': turn('echo good > a.txt'),
  });
  const acp = [process.execPath, join(project, 'test/support/acp-agent.mjs'), turns];
  const rig = await fakeRig({ config: { agents: { guest: { acp } } } });
  const run = (...flags: string[]) =>
    rig.visAsync(['plan', 'run', 'plan.md', '--agent', 'guest', ...flags]);
  return { rig, run };
}

test('one file and one command make a branch, with a timed line for each change', async () => {
  const { rig, run } = await withGuest();
  writeFiles(rig.root, { 'plan.md': `\uFEFF${OUTLINE.replaceAll('\n', '\r\n')}` });
  const { ok, stdout, stderr } = await run('--approve', '--check', '! grep -s bad a.txt');
  expect(ok, stderr).toBe(true);
  expect(stdout).toMatch(/^# Greet\n[^]*Say hello \{#1, agent guest\}[^]*Created plan 1 from/);
  expect(stdout).toMatch(
    /^\d\d:\d\d:\d\d {2}todo 1 {2}returned {2}Say hello {2}\(Failed its check/m,
  );
  expect(stdout).toMatch(/To merge it: vis plan merge 1\n.*vis plan discard 1/);
  expect(git(rig.root, 'show', 'vis/greet:a.txt')).toBe('good');
});

test.each([
  ['is missing', {}, ['--approve'], 'There is no file plan.md'],
  ['nobody can approve', { 'plan.md': OUTLINE }, [], 'needs --approve'],
  ['has no to-do', { 'plan.md': '# Greet\n\nSome prose.\n' }, ['--approve'], 'has no open to-do'],
  [
    'is ambiguous',
    { 'plan.md': '# Greet\n\n## Context\n\n- Rude\n' },
    ['--approve'],
    '--ask-agent',
  ],
  [
    'is UTF-16',
    { 'plan.md': Buffer.from(`\uFEFF${OUTLINE}`, 'utf16le') },
    ['--approve'],
    'not UTF-8',
  ],
])('a file that %s is refused, and makes no plan', async (_, files, flags, message) => {
  const { rig, run } = await withGuest();
  writeFiles(rig.root, files);
  expect(await run(...flags)).toMatchObject({
    ok: false,
    stderr: expect.stringContaining(message),
  });
  expect(rig.environment().all('plan')).toEqual([]);
});

test.each([
  ['no', 'n\r'],
  ['Enter', '\r'],
  ['Ctrl+C', '\x03'],
])('a plan that is declined with %s is not kept, so its file can be run again', async (_, keys) => {
  const { root, home, environment, open } = scratchRecord();
  writeFiles(root, { 'plan.md': '# Greet\n\n- [ ] Say hello\n' });
  const env = { PATH: process.env.PATH, HOME: home, USERPROFILE: home };
  const args = [VIS, 'plan', 'run', 'plan.md', '--check', 'make test'];
  const terminal = spawn(process.execPath, args, { cwd: root, env });
  const exited = new Promise((resolve) => terminal.onExit(({ exitCode }) => resolve(exitCode)));
  let screen = '';
  terminal.onData((text) => (screen += text));
  await expect.poll(() => screen).toContain('Approve this plan and run it?');
  expect(screen).toMatch(/Say hello[^]*Each to-do must pass: make test/);
  terminal.write(keys);
  expect(await exited).toBe(1);
  await expect.poll(() => screen).toContain('Nothing was run, and the plan was not kept.');
  expect([...environment().all('plan'), ...environment().all('todo')]).toEqual([]);
  expect([...allRuns(open().state)]).toEqual([]);
});

test('a file whose plan is still open is not run a second time', async () => {
  const { rig, run } = await withGuest();
  writeFiles(rig.root, { 'plan.md': OUTLINE });
  await rig.typed('plan write', OUTLINE);
  expect((await run('--approve')).stderr).toContain('To run it: vis plan run 1');
  expect(rig.environment().all('plan')).toHaveLength(1);
});

test('a plan with a heading for each task is read as an import reads it', async () => {
  const { rig, run } = await withGuest();
  const text = '# Greet\n\n## Task 1: Wave [US1]\n\n- With a hand\n\n## Task 2: Bow\n';
  writeFiles(rig.root, { 'plan.md': text });
  // The repository has no remote for a pull request, so no run starts.
  await run('--approve', '--land', 'pr', '--no-check', '--detach');
  const environment = rig.environment();
  const [wave, bow] = environment.all('todo').map(({ ref }) => environment.read(ref));
  expect(wave).toMatchObject({ body: '- With a hand', data: { labels: ['US1'] } });
  expect(bow).toMatchObject({ title: 'Task 2: Bow', data: { after: [wave.ref] } });
});
