// What a project's first run meets: its check, its hooks and its commit rules.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { seatFolder } from '../../../src/engine/agents/hook/seat-folder';
import { commitMessage } from '../../../src/engine/runs/effects/commit-message';
import { detectCheck } from '../../../src/engine/runs/start/detect-check';
import { FAKE } from '../../support/fake-agent';
import { type FakeRig, fakeRig, todoIn, worker } from '../../support/fake-rig';
import { git, makeScratch, writeFiles } from '../../support/scratch';

const hook = ({ root }: FakeRig, name: string, script: string) =>
  writeFileSync(join(root, '.git/hooks', name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });

const commit = ({ root }: FakeRig, files: Record<string, string>, subject = 'chore: set up') => {
  writeFiles(root, files);
  git(root, 'add', ...Object.keys(files));
  git(root, 'commit', '-qm', subject);
};

const question = async (rig: FakeRig) => {
  await rig.wait(() => rig.run().status === 'waiting');
  expect(rig.needs()).toHaveLength(1);
  return rig.needs()[0];
};

test('a check that fails on the base costs no turn, and a to-do that fixes it lands first', async () => {
  const rig = await fakeRig({ script: worker((n) => ({ [n === 4 ? 'fixed' : `${n}.txt`]: '' })) });
  await rig.plan([[], [], []]);
  await rig.start({ land: 'branch', check: 'test -e fixed || { echo "hunter""2"; exit 1; }' });
  const { cause, actions } = await question(rig);
  expect([cause, rig.agents.size]).toEqual([expect.stringContaining('hunter2'), 0]);
  expect(actions.map(({ text }) => text)).toEqual(['fix-first', 'check', 'go-on', 'retry', 'stop']);
  expect(rig.vis(['status']).stdout).toContain('Fix It First: vis plan answer 1 fix-first');

  expect((await rig.visAsync(['plan', 'answer', '1', 'fix-first'])).ok).toBe(true);
  const { branch, jobs } = await rig.ended();
  expect(git(rig.root, 'log', '--reverse', '--format=%s', `main..${branch}`)).toMatch(
    /^Make the check pass\n/,
  );
  expect(jobs.map(({ check, returns }) => [check, returns])).toEqual(Array(4).fill(['passed', []]));
  expect(rig.agents.get('fake-1')!.heard.join()).toContain('hunter2');
  expect(rig.text(rig.job(4).todo) + rig.show('report/1').brief).not.toContain('hunter2');
});

test('a plan that is meant to fix the check goes on, and only its last to-do is held to it', async () => {
  const rig = await fakeRig({
    script: worker((n, { news }) => ({
      [news.includes('The check failed') ? 'fixed' : `${n}.txt`]: '',
    })),
  });
  await rig.plan([[], [1]]);
  await rig.start({ land: 'branch', check: 'test -e fixed' });
  await rig.answer('go-on');
  expect((await rig.ended()).jobs).toMatchObject([
    { check: 'waived', returns: [], warnings: [{ kind: 'check-waived' }] },
    { check: 'passed', returns: [{ by: 'check' }] },
  ]);
});

test('a check that cannot be found says so, and can be changed in place', async () => {
  const rig = await fakeRig();
  await rig.plan([[], []]);
  await rig.start({ check: 'no-such-runner' });
  expect((await question(rig)).cause).toMatch(/was not found[^]*no-such-runner/);
  await rig.answer('check', 'true');
  expect(await rig.ended()).toMatchObject({ done: 2, check: 'true' });
});

test('an agent is not blamed for what the user broke in mid-run', async () => {
  const rig = await fakeRig({
    script: worker((n) => (writeFiles(rig.root, { broken: '' }), { [`${n}.txt`]: '' })),
  });
  await rig.plan([[]]);
  await rig.start({ check: 'test ! -e broken' });
  expect((await question(rig)).text).toContain('already fails without any of the work');
  git(rig.root, 'clean', '-qf', 'broken');
  await rig.answer('retry');
  expect((await rig.ended()).jobs).toMatchObject([{ check: 'passed', returns: [] }]);
});

test('a preflight that has passed on the same tree is not run again', async () => {
  const rig = await fakeRig({ script() {}, timing: { nudgeGaps: [600_000] } });
  await rig.plan([[]]);
  for (const runs of [1, 2]) {
    const id = await rig.start({ land: 'branch', check: `echo ran >> ${rig.home}/checks` });
    await rig.wait(() => rig.agents.size === runs);
    await rig.engine.ask('stopRun', id);
    await rig.ended();
  }
  expect(rig.file('../home/checks')).toBe('ran\n');
});

test('signing that cannot work is one question before any agent starts', async () => {
  const rig = await fakeRig();
  git(rig.root, 'config', 'commit.gpgSign', 'true');
  git(rig.root, 'config', 'gpg.program', 'false');
  await rig.plan([[], []]);
  await rig.start({ land: 'branch' });
  expect([(await question(rig)).cause, rig.agents.size]).toEqual([
    expect.stringContaining('signing key'),
    0,
  ]);
});

test('the detected check is the default, and each flag overrides only itself', async () => {
  const rig = await fakeRig({ script() {}, timing: { nudgeGaps: [600_000] } });
  commit(rig, { Makefile: 'test:\n\ttrue\n' });
  await rig.plan([[]]);
  await rig.start({ land: 'branch', budget: 5, review: true });
  expect(rig.run()).toMatchObject({
    check: 'make test',
    notes: ['The check comes from Makefile.'],
  });
  await rig.start({ land: 'branch', check: 'true' });
  expect(rig.run()).toMatchObject({ check: 'true', notes: [] });
  await rig.start({ land: 'branch', check: 'make test', review: true });
  const again = async (...flags: string[]) => {
    await rig.visAsync(['plan', 'stop', '1']);
    expect((await rig.visAsync(['plan', 'run', '1', '--detach', ...flags])).stderr).toBe('');
    const { agents, atOnce, check, review, budget } = rig.latest().options;
    return [agents[0].name, atOnce, check, review, budget];
  };
  expect(await again('--at-once', '4')).toEqual(['fake', 4, 'make test', true, 5]);
  expect(await again('--no-check', '--no-budget')).toEqual(['fake', 4, null, true, null]);
  expect(await again('--no-review')).toEqual(['fake', 4, null, false, null]);
  expect((await rig.visAsync(['plan', 'run', '1', '--check', ''])).stderr).toContain('--no-check');
});

test('the check and the agents change in mid-run, and finished work is only checked again', async () => {
  const rig = await fakeRig();
  await rig.plan([[], [1]]);
  const id = await rig.start({ check: 'test ! -e 1.txt' });
  await rig.wait(() => rig.job(1).question);
  const turns = rig.agents.get('fake-1')!.woken.length;
  expect(await rig.start({ check: 'true', agents: [{ ...FAKE, name: 'other' }] })).toBe(id);
  expect((await rig.ended()).jobs).toMatchObject([
    { check: 'passed', agent: 'fake' },
    { check: 'passed', agent: 'other' },
  ]);
  expect(rig.agents.get('fake-1')!.woken).toHaveLength(turns);
});

test('a stopped job resumes from its kept work, and finished work needs no agent', async () => {
  const rig = await fakeRig({
    timing: { nudgeGaps: [600_000] },
    async script({ news, agent: { launch }, tool }) {
      const n = todoIn(news);
      const isResumed = existsSync(join(launch.cwd, 'half.txt'));
      await tool(() => writeFiles(launch.cwd, { [n === 1 ? 'whole.txt' : 'half.txt']: '' }));
      if (n === 1 || isResumed)
        await tool(() => rig.typed(`todo done ${n} did --tick all`, '', launch.seat));
    },
  });
  await rig.plan([[], []]);
  await rig.user('todo update 1', undefined, {}, { brief: '- [ ] It is whole' });
  const id = await rig.start({ land: 'branch', review: true });
  await rig.reaches(1, 'review');
  await rig.wait(() =>
    existsSync(join(rig.agents.get(rig.job(2).seat!)?.launch.cwd ?? '', 'half.txt')),
  );
  await rig.engine.ask('stopRun', id);
  await rig.ended();
  await rig.start({ land: 'branch' });
  const { branch, jobs } = await rig.ended();
  expect(
    jobs.map(({ sessions, unticked, outcome }) => [sessions.length, unticked, outcome]),
  ).toEqual([
    [0, [], 'did'],
    [1, [], 'did'],
  ]);
  expect(git(rig.root, 'ls-tree', '--name-only', branch!)).toBe('README.md\nhalf.txt\nwhole.txt');
  expect(git(rig.root, 'for-each-ref', 'refs/vis')).toBe('');
});

test('a commit takes --message, else the agent’s own, and is tried before the check', async () => {
  const rig = await fakeRig({
    async script({ news, agent: { launch }, tool }) {
      const n = todoIn(news);
      await tool(() => writeFiles(launch.cwd, { [`${n}.txt`]: '' }));
      if (n === 2)
        for (const words of ['add -A', 'commit -qm feat:own']) git(launch.cwd, ...words.split(' '));
      const message = news.includes('refused the commit message') ? ' --message feat:given' : '';
      await tool(() => rig.typed(`todo done ${n} did${message}`, '', launch.seat));
    },
  });
  commit(rig, { 'style.txt': '' }, 'feat:earlier');
  hook(rig, 'commit-msg', 'grep -q "^feat:" "$1" || { echo "Start with feat:"; exit 1; }');
  await rig.plan([[], [1]]);
  await rig.start({ land: 'branch', check: `echo ran >> ${rig.home}/checks` });
  const { branch, jobs } = await rig.ended();
  expect(git(rig.root, 'log', '--format=%s', `main..${branch}`)).toBe('feat:own\nfeat:given');
  expect(jobs.map(({ title, returns }) => [title, returns.map(({ by }) => by)])).toEqual([
    ['Step 1', ['message']],
    ['Step 2', []],
  ]);
  expect(rig.file('../home/checks')).toBe('ran\n'.repeat(3));
  expect(rig.agents.get('fake-1')!.heard.join()).toContain('- feat:earlier');
});

test('a worker is told the check and its numbered criteria, and nothing of planning', async () => {
  let briefing = '';
  const rig = await fakeRig({
    script: worker((_, { agent }) => {
      briefing = readFileSync(seatFolder(agent.launch.folder).briefing, 'utf8');
      return {};
    }),
  });
  await rig.plan([[]]);
  await rig.user('todo update 1', undefined, {}, { brief: '- [ ] One\n- [ ] Two' });
  await rig.start({ check: 'echo testing' });
  await rig.ended();
  expect(rig.agents.get('fake-1')!.heard.join()).toMatch(
    /The user reads the outcome[^]*`echo testing`[^]*\(2\) Two/,
  );
  expect(briefing).toContain('you need not commit');
  expect(briefing).not.toMatch(/plan write|Whenever you commit|## Plans/);
});

test('plan run approves when it is asked to, and wakes no other agent', async () => {
  const rig = await fakeRig();
  const planner = await rig.seat();
  await rig.agent(planner.launch.seat)('plan create', 'Build it');
  await rig.agent(planner.launch.seat)('todo add', 'Step 1', { plan: '1' });
  await rig.agent(planner.launch.seat)('plan propose 1');
  expect((await rig.visAsync(['plan', 'run', '1', '--detach'])).stderr).toContain(
    'vis plan run 1 --approve',
  );
  await rig.visAsync([
    'plan',
    'run',
    '1',
    '--approve',
    '--detach',
    '--agent',
    'built-in',
    '--check',
    'false',
  ]);
  expect((await question(rig)).text).toContain('Run of plan 1');
  expect([rig.show('plan/1').data.status, planner.woken]).toEqual(['approved', []]);
});

test('an outcome is wrapped, and trailers end the message', () => {
  const trailers = { 'Vis-Todo': 'todo/1' };
  const outcome = `${'word '.repeat(20)}#12\n- ${'item '.repeat(16)}\n    ${'code '.repeat(20)}`;
  expect(commitMessage({ given: null, title: 'Title', outcome, trailers }).split('\n')).toEqual([
    'Title',
    '',
    'word '.repeat(14).trim(),
    `${'word '.repeat(6)}#12`,
    `- ${'item '.repeat(14).trim()}`,
    '  item item',
    `    ${'code '.repeat(20).trim()}`,
    '',
    'Vis-Todo: todo/1',
  ]);
  const given = 'fix: it\r\n\r\nCloses: #3\r\nVis-Todo: todo/9';
  expect(commitMessage({ given, title: '', outcome: 'Unused', trailers })).toBe(
    'fix: it\n\nCloses: #3\nVis-Todo: todo/1',
  );
});

test.each([
  [{ 'package.json': '{"scripts": {"test": "vitest"}}', 'pnpm-lock.yaml': '' }, 'pnpm test'],
  [{ 'package.json': '{"directories": {"test": "test"}}' }, undefined],
  [
    { 'package.json': '{"scripts": {"test": "echo \\"Error: no test\\""}}', 'go.mod': '' },
    'go test ./...',
  ],
  [{ 'pytest.ini': '', '.venv/bin/python': '' }, '.venv/bin/python -m pytest'],
])('the check of %j is %s', (files, check) => {
  const scratch = makeScratch();
  writeFiles(scratch.path, files);
  expect(detectCheck(scratch.path)?.check).toBe(check);
  scratch.remove();
});
