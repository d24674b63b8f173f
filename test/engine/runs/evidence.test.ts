import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { pullRequestOf, unseenWarnings } from '../../../src/engine/runs/view';
import { FAKE } from '../../support/fake-agent';
import { type FakeRigOptions, fakeRig, todoIn, worker } from '../../support/fake-rig';
import { git, writeFiles } from '../../support/scratch';

const TOKEN = `ghp_${'a1B2c3'.repeat(6)}`;
const testOf = (sum: number, how = 'test') =>
  `const { test } = require('node:test');\n${how}('adds', () => {\n  require('node:assert').equal(require('./add')(2, 3), ${sum});\n});\n`;
const RIGHT = { 'add.js': 'module.exports = (a, b) => a + b;\n', 'add.test.js': testOf(5) };
const BROKEN = { 'add.js': 'module.exports = (a, b) => a * b;\n' };
const SKIPPED = { ...BROKEN, 'add.test.js': testOf(5, 'test.skip') };
const RUN = { check: 'node --test', land: 'branch' } as const;

async function project(options: FakeRigOptions, after: number[][] = [[]], files = {}) {
  const rig = await fakeRig(options);
  writeFiles(rig.root, { ...RIGHT, ...files });
  git(rig.root, 'add', '-A');
  git(rig.root, 'commit', '-qm', 'Add');
  await rig.plan(after);
  return rig;
}

const kindsOf = ({ warnings }: { warnings: readonly { kind: string }[] }) =>
  warnings.map(({ kind }) => kind);

test('a skipped test goes back once, then needs the user, and stays a warning', async () => {
  const rig = await project({ script: worker(() => SKIPPED) });
  await rig.start(RUN);
  await rig.wait(() => rig.job(1).question);
  expect(rig.job(1).returns.map(({ by }) => by)).toEqual(['tests']);
  expect(rig.agents.get('fake-1')!.heard.join()).toMatch(
    /vis question ask[^]*add.test.js skips "adds"/,
  );
  const [need, ...others] = rig.needs();
  expect([need.actions.map(({ label }) => label).slice(0, 2), others]).toEqual([
    ['Review', 'Land It Anyway'],
    [],
  ]);
  expect(need.cause).toMatch(/Its agent says: did 1[^]*\+test.skip/);

  await rig.judge(1, { is: 'accept' });
  const { jobs } = await rig.ended();
  expect(jobs[0]).toMatchObject({
    stage: 'landed',
    warnings: [{ kind: 'tests-removed', paths: ['add.test.js'], accepted: true }],
  });
});

test('work that is put right after it came back lands clean, as one quiet line', async () => {
  const script = worker((_, { news }) =>
    news.includes('weakens') ? { ...RIGHT, 'new.test.js': testOf(5) } : SKIPPED,
  );
  const rig = await project({ script });
  await rig.start(RUN);
  const { jobs, report } = await rig.ended();
  expect(jobs[0]).toMatchObject({ check: 'passed', warnings: [] });
  expect(rig.text(report!)).toContain('passed the check, with no warnings');
});

test('a changed expectation lands, and its hunks reach the reviewer, the pull request and Merge', async () => {
  const rig = await project({ script: worker(() => ({ ...BROKEN, 'add.test.js': testOf(6) })) });
  await rig.start({ ...RUN, reviewer: FAKE });
  await rig.wait(() => rig.agents.get('fake-2')?.heard.join().includes('Review another'));
  const note = { words: 'Fine', notes: [], quiet: true };
  await rig.world
    .controller(rig.agents.get('fake-2')!.launch)
    .run({ type: 'todo', action: 'update', n: '1', event: 'accepted', note });
  const { jobs } = await rig.ended();
  expect([jobs[0].returns, kindsOf(jobs[0])]).toEqual([[], ['tests-changed']]);
  const hunk = /It changes existing tests[^]*\+ .*\(2, 3\), 6\)/;
  expect(rig.agents.get('fake-2')!.heard.join()).toMatch(hunk);
  expect(pullRequestOf(rig.latest(), rig.environment()).evidence).toMatch(hunk);
  expect(unseenWarnings(rig.latest(), rig.environment())).toHaveLength(1);
  expect(rig.vis(['todo', 'diff', '1']).stderr).toContain('Warning: It changes existing tests');
  expect(unseenWarnings(rig.latest(), rig.environment())).toEqual([]);
});

test('a secret never lands without the user, even with no check, and is let through once for all', async () => {
  const rig = await project(
    {
      script: worker((n, { agent }) => {
        if (n === 2) rmSync(join(agent.launch.cwd, 'add.test.js'));
        return { [`${n}.env`]: `TOKEN${n}=${TOKEN}\n` };
      }),
    },
    [[], [1]],
  );
  await rig.start({ ...RUN, check: null });
  await rig.wait(() => rig.job(1).question);
  expect(rig.job(1)).toMatchObject({ landed: null, returns: [{ by: 'inspection' }] });
  await rig.judge(1, { is: 'accept' });
  const { jobs, report } = await rig.ended();
  expect(jobs.map(kindsOf)).toEqual([['secret'], ['tests-removed']]);
  expect(JSON.stringify(rig.latest()) + rig.text(report!)).not.toContain(TOKEN);
});

test("an agent's objection to a test reaches the user as a question", async () => {
  const works = worker(() => BROKEN);
  const rig = await project({
    script: async (turn) =>
      void (await (turn.news.includes('The check failed')
        ? turn.vis('question ask', 'Is the test wrong?', { todo: '1' })
        : works(turn))),
  });
  await rig.start(RUN);
  await rig.wait(() => rig.run().status === 'waiting');
  expect(rig.agents.get('fake-1')!.heard.join()).toContain('--set todo=1');
  expect(rig.needs().map(({ text }) => text)).toEqual(['Is the test wrong?']);
});

test('a check that fails once is flaky, and no agent is blamed', async () => {
  const rig = await project({});
  const mark = join(rig.home, 'failed');
  await rig.start({
    ...RUN,
    check: `test ! -e 1.txt || test -e ${mark} || { touch ${mark}; false; }`,
  });
  const { jobs } = await rig.ended();
  expect([jobs[0].returns, kindsOf(jobs[0]), rig.latest().jobs[0].used.checks]).toEqual([
    [],
    ['flaky'],
    2,
  ]);
});

test('a check that hangs is noticed, stopped at its limit and sent back', async () => {
  const script = worker((_, { news }) => ({ state: news.includes('may hang') ? 'ok' : 'hang' }));
  const rig = await project({ script, config: { runs: { check_minutes: 0.04 } } });
  await rig.start({ ...RUN, check: '! grep -q hang state || sleep 600' });
  await rig.wait(() => /is stopped at 2 s/.test(rig.job(1).why ?? ''));
  expect((await rig.ended()).jobs[0]).toMatchObject({
    check: 'passed',
    returns: [{ by: 'check' }],
  });
});

test('an untrusted vis.yml names more tests, and work that changes nothing says so', async () => {
  const script = worker((n): Record<string, string> =>
    n === 1 ? { 'out.txt': '2', 'golden/out.txt': '2' } : {},
  );
  const files = { 'vis.yml': 'tests: golden/**\n', 'out.txt': '1', 'golden/out.txt': '1' };
  const rig = await project({ script }, [[], []], files);
  await rig.start({ ...RUN, check: 'cmp out.txt golden/out.txt' });
  expect((await rig.ended()).jobs.map(kindsOf)).toEqual([['tests-changed'], ['no-change']]);
});

test('weakened tests are still held after other work has landed and the fork has caught up', async () => {
  const script = worker(async (n) => {
    if (n === 1) return { 'honest.txt': '' };
    await rig.reaches(1, 'landed');
    return SKIPPED;
  });
  const rig = await project({ script }, [[], []]);
  await rig.start(RUN);
  await rig.wait(() => rig.job(2).question || rig.job(2).landed);
  expect([rig.job(2).stage, kindsOf(rig.job(2))]).toEqual(['parked', ['tests-removed']]);
});

test("a secret in an agent's own words reaches no commit and no report", async () => {
  const rig = await project({
    async script({ agent, news, tool, vis }) {
      if (!todoIn(news)) return;
      await tool(() => writeFiles(agent.launch.cwd, { 'a.txt': '' }));
      await vis('todo done 1', `Tried it with ${TOKEN}`);
    },
  });
  await rig.start(RUN);
  const { branch } = await rig.ended();
  const texts = [
    git(rig.root, 'log', '-1', branch!),
    rig.environment().read('report/1').body,
    rig.show('todo/1').outcome,
  ];
  for (const text of texts) expect(text).toContain('Tried it with [secret]');
});
