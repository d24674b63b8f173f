import { spawnSync } from 'node:child_process';
import { writeFileSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { agentsOf, testedVersion } from '../../../src/engine/agents/registry';
import clis from '../../clis/package.json';
import { diagnose, fixFindings } from '../../../src/engine/doctor/doctor';
import { newSeat } from '../../../src/engine/seats/new-seat';
import { writeSeat } from '../../../src/engine/seats/seat-file';
import { FAKE } from '../../support/fake-agent';
import { MAIN, scratchRecord } from '../../support/record';
import { git, writeFiles } from '../../support/scratch';

const INSTALLED = { commands: { claude: process.execPath, codex: 'git' }, env: process.env };
const header = (...lines: string[]) => `---\n${lines.join('\n')}\n---\n`;

function patient(files: Record<string, string> = {}) {
  const record = scratchRecord({ '../../.gitignore': '', ...files });
  const findings = () => diagnose(record.open(), INSTALLED);
  return { ...record, findings, fix: async () => fixFindings(await findings()) };
}

test('the command reports, fixes with --fix, and fails only while a problem is left', () => {
  const { vis } = patient({ 'todo/001-a-k3f9.md': '# A', 'todo/001-b-m4g1.md': '# B' });
  const bare = { env: { PATH: '' } };
  expect(vis(['doctor'], bare)).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/001-a-k3f9 and 001-b-m4g1.*agents\.claude\.command.*--fix/s),
  });
  expect(vis(['doctor', '--fix'], { env: { VIS_SEAT: 'a' } }).stderr).toContain('Only the user');
  expect(vis(['doctor', '--fx']).status).toBe(2);
  const { status, stdout } = vis(['doctor', '--fix', '--json'], bare);
  expect([status, JSON.parse(stdout)]).toMatchObject([
    0,
    { fixed: ['todo/001-b-m4g1 is now todo 2.'], findings: Array(3).fill({ kind: 'program' }) },
  ]);
});

test('a broken config.yml is one finding among the others, and a broken vis.yml is a note', () => {
  const { vis, home, root } = patient({ 'todo/001-a-k3f9.md': '# A', 'todo/001-b-m4g1.md': '# B' });
  const found = () =>
    JSON.parse(vis(['doctor', '--json'], { env: { PATH: '' } }).stdout).findings.slice(0, 2);
  writeFiles(home, { '.vis/config.yml': 'check: 5\n' });
  expect(found()).toMatchObject([
    { kind: 'config', severity: 'problem', message: expect.stringContaining('config.yml:1') },
    { kind: 'duplicate' },
  ]);
  writeFiles(home, { '.vis/config.yml': 'agents: { mine: { like: clod } }\n' });
  expect(found()).toMatchObject([{ kind: 'config', severity: 'problem' }, { kind: 'duplicate' }]);
  writeFiles(home, { '.vis/config.yml': '' });
  writeFiles(root, { 'vis.yml': 'models: 5\n' });
  expect(found()[0]).toMatchObject({
    severity: 'note',
    message: expect.stringContaining('vis.yml:1'),
  });
});

test('what cannot be fixed safely is named and left alone', async () => {
  const { findings, fix } = patient({
    'settings.json': '{"gate": "tight"}',
    'todo/001.md': header('after: [2, 9]', 'refs: [message/4]'),
    'todo/002.md': header('after: [1]'),
    'todo/003.md': header('after: [2]'),
    'todos/001.md': '# Misplaced',
    '../spike/doc/001.md': header('['),
  });
  expect(await fix()).toEqual([]);
  expect((await findings()).map(({ path, message }) => `${path}: ${message}`)).toEqual([
    expect.stringMatching(/settings.json: Unknown gate/),
    expect.stringMatching(/todo\/001.md: "after" names 9, which does not exist/),
    expect.stringMatching(/todo 1 after todo 2 after todo 1/),
    expect.stringMatching(/todos: .* Did you mean "todo"/),
    expect.stringMatching(/spike\/doc\/001.md: bad YAML/),
  ]);
});

test('a hand-named file takes its references along to its new number', async () => {
  const { fix, findings, show } = patient({
    'todo/001.md': header('title: Older', 'created: 2026-01-01'),
    'todo/001-younger.md': header('title: Younger', 'created: 2026-01-02'),
    'todo/002.md': header('after: [todo/001-younger, todo/001]'),
    'todo/003.md': header('after: [1]'),
  });
  expect(await findings()).toMatchObject([
    { kind: 'duplicate' },
    { path: `${MAIN}/todo/003.md`, message: expect.stringContaining('may mean') },
  ]);
  await fix();
  expect(show('todo/2').data.after).toEqual(['todo/004-younger', 'todo/001']);
  expect(await findings()).toEqual([]);
});

test('a broken file keeps its number', async () => {
  const { fix, text } = patient({ 'doc/001-a-k3f9.md': '# A', 'doc/001-b-m4g1.md': header('[') });
  expect(await fix()).toEqual(['doc/001-a-k3f9 is now doc 2.']);
  expect(text('doc/001-b-m4g1')).toBe(header('['));
});

test("a dead seat's claim is released, and a live seat's is not", async () => {
  const { findings, json, agent, environment, next } = patient({
    'todo/001.md': '',
    'todo/002.md': '',
    'todo/003.md': '',
  });
  for (const [at, pid] of [process.pid, spawnSync('git', ['--version']).pid].entries()) {
    const seat = newSeat(environment(), { agent: { ...FAKE, name: 'claude', kind: 'claude' } }, []);
    writeSeat({ ...seat, pid, state: 'working' });
    await agent(seat.id)(`todo start ${at + 1}`);
  }
  await agent('copilot')('todo start 3');
  expect(await findings()).toMatchObject([
    { severity: 'problem', message: expect.stringContaining('claude-2 is dead') },
    { severity: 'note', message: expect.stringContaining('vis work end 3') },
  ]);
  expect(json(['doctor', '--fix']).fixed).toEqual(['claude-2 has given back what it held.']);
  expect([next(), environment().open('work').length]).toEqual([2, 2]);
});

test('a half-written file is removed, and a missing .gitignore written', async () => {
  const { root, open } = scratchRecord({
    'doc/001.md': '',
    'doc/001.md.31415926': '',
    'doc/1.md.2': '',
  });
  expect(await fixFindings(await diagnose(open(), INSTALLED))).toHaveLength(2);
  const left = ['doc/001.md.31415926', 'doc/1.md.2', '../../.gitignore'];
  expect(left.map((name) => existsSync(join(root, MAIN, name)))).toEqual([false, true, true]);
});

test('a runtime/ that git tracks is reported', async () => {
  const { root, user, findings } = patient();
  await user('todo add', 'A');
  git(root, 'init');
  git(root, 'add', '--force', '.');
  expect(await findings()).toMatchObject([{ message: expect.stringContaining('git rm') }]);
});

test('it gives the version of each installed agent beside the one that the tests run', () => {
  const { vis, root } = patient();
  for (const [name, said] of Object.entries({ claude: '9.0.1 (Claude Code)', gemini: 'Broken' }))
    writeFileSync(join(root, name), `#!/bin/sh\necho '${said}'\n`, { mode: 0o755 });
  const pinned = clis.dependencies;
  expect(
    vis(['doctor'], { env: { PATH: root } })
      .stdout.split('\n')
      .slice(0, 2),
  ).toEqual([
    `agent: claude is version 9.0.1. The newest that Vis was tested with is ${pinned['@anthropic-ai/claude-code']}.`,
    `agent: gemini does not say its version. The newest that Vis was tested with is ${pinned['@google/gemini-cli']}.`,
  ]);
  expect(
    agentsOf({})
      .flatMap((agent) => testedVersion(agent) ?? [])
      .sort(),
  ).toEqual(Object.values(pinned).sort());
});
