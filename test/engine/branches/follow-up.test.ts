import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { authorOf } from '../../../src/engine/overview/detail';
import { takeAction } from '../../../src/engine/overview/take-action';
import { fakeRig } from '../../support/fake-rig';
import { scratch } from '../../support/fixtures';
import { recordAt } from '../../support/record';
import { git, writeFiles } from '../../support/scratch';

test('a comment on landed work reaches no other job, and becomes a follow-up on the same branch', async () => {
  const rig = await fakeRig();
  await rig.plan([[], []]);
  await rig.start({ land: 'branch', review: true });
  await rig.reaches(1, 'review');
  await rig.judge(1, { is: 'accept' });
  await rig.reaches(1, 'landed');
  await rig.reaches(2, 'review');
  const parent = rig.show('todo/1').ref;
  await rig.user('comment create', 'Spell it out', {
    parent,
    file: '1.txt',
    lines: '1',
    quote: '1',
  });
  const need = await rig.wait(() => rig.needs().find(({ id }) => id === 'follow-up-1'));
  await takeAction(need, need.actions[0], null, rig.engine);
  await rig.reaches(3, 'review');
  await rig.judge(3, { is: 'accept' });
  await rig.reaches(3, 'landed');
  await rig.engine.ask('judge', 'main', rig.show('todo/2').ref, { is: 'accept' });
  await rig.wait(() => rig.engine.runs().length === 0);

  const told = [...rig.agents.values()]
    .map(({ heard }) => heard.join())
    .filter((news) => news.includes('Spell it out'));
  expect(told).toEqual([expect.stringMatching(/todo 3[^]*On 1\.txt:1/)]);
  expect(told[0]).toContain('did 1');
  expect(git(rig.root, 'ls-tree', '--name-only', 'vis/build-it')).toContain('1.txt\n2.txt\n3.txt');
  expect([rig.needs(), rig.environment().all('report').length]).toEqual([[], 1]);
});

test('work is tried in a copy with its dependencies and ports, and nothing done there lasts', async () => {
  const rig = await fakeRig({ config: { forks: { try: 'cat 1.txt 2.txt; exit 3' } } });
  writeFiles(rig.root, { '.git/info/exclude': 'node_modules\n', 'node_modules/a/index.js': 'a\n' });
  await rig.plan([[], [1]]);
  await rig.start({ land: 'branch', review: true });
  await rig.reaches(1, 'review');
  const script =
    'cat 1.txt node_modules/a/index.js; echo $PORT; pwd; echo no > 1.txt; git branch mine';
  const { stdout } = await rig.visAsync(['todo', 'try', '1', '--', 'sh', '-c', script]);
  expect(stdout).toMatch(/^1\na\n\d{4,5}\n/);
  expect(existsSync(stdout.split('\n')[3])).toBe(false);
  for (const n of [1, 2]) {
    await rig.reaches(n, 'review');
    await rig.judge(n, { is: 'accept' });
  }
  await rig.ended();
  expect(await rig.visAsync(['plan', 'try', '1'])).toMatchObject({ ok: false, stdout: '1\n2\n' });
  expect(git(rig.root, 'branch', '--list', 'mine')).toBe('');
});

test('a teammate’s clone finds a to-do’s diff, and sees who wrote a comment', async () => {
  const rig = await fakeRig();
  await rig.plan([[], []]);
  await rig.start({ land: 'branch' });
  await rig.ended();
  await rig.user('todo comment 2', 'Looks right');
  expect((await rig.visAsync(['plan', 'merge', '1'])).stdout).toContain('vis commit');
  writeFiles(rig.root, { 'staged.txt': '' });
  git(rig.root, 'add', 'staged.txt');
  expect((await rig.visAsync(['commit'])).ok).toBe(true);
  expect(git(rig.root, 'status', '--short')).toBe('A  staged.txt');

  const clone = scratch();
  git(clone, 'clone', '-q', rig.root, '.');
  const teammate = recordAt(clone, scratch());
  expect(teammate.json(['todo', 'diff', '2']).files).toMatchObject([{ path: '2.txt' }]);
  expect(teammate.json(['plan', 'diff', '1']).files).toHaveLength(2);
  expect(teammate.vis(['todo', 'try', '2', '--', 'cat', '2.txt']).stdout).toBe('2\n');
  const writers = [rig, teammate].map((each) =>
    authorOf(each.environment(), each.show('comment/1')),
  );
  expect(writers).toEqual(['You', 'Test']);
});
