import { existsSync, readdirSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { type FakeRig, fakeRig, worker } from '../../support/fake-rig';
import { git, writeFiles } from '../../support/scratch';

const NO_BUGS = '! grep -rn BUG --include=*.txt .';

/** A check that goes on only once the test opens it. */
function gatedCheck({ home, wait }: FakeRig) {
  const [began, open] = [join(home, 'began'), join(home, 'open')];
  return {
    check: `test -e 1.txt || exit 0; touch ${began}; until test -e ${open}; do sleep 0.02; done`,
    begins: () => wait(() => existsSync(began)),
    open: () => writeFileSync(open, ''),
  };
}

const forkOf = (rig: FakeRig, n: number) => rig.agents.get(rig.job(n).seat!)!.launch.cwd;

test('a plan lands in its order, and a run’s to-dos go to no other seat', async () => {
  const told: string[] = [];
  const rig = await fakeRig({
    script: worker((n, { news }) => {
      told.push(news);
      return { [`${n}.txt`]: n === 1 && !news.includes('The check failed') ? 'BUG\n' : 'fine\n' };
    }),
  });
  await rig.plan([[], [], [2], [3]]);
  await rig.start({ atOnce: 1, check: NO_BUGS });
  const ordinary = await rig.seat();
  await rig.engine.setAuto(true);
  expect(await rig.ended()).toMatchObject({ status: 'done', done: 4 });

  // Two has the longest chain behind it.
  expect(told[0]).toContain('todo 2: Step 2');
  expect(told.find((news) => news.includes('todo 3: Step 3'))).toContain(
    'todo 2, Step 2: did 2 (2.txt)',
  );
  expect(told.find((news) => news.includes('The check failed'))).toMatch(
    /whole log is in .*\.log\n[^]*1\.txt:1:BUG/,
  );
  expect(ordinary.heard.join()).not.toContain('vis todo done');
  expect(rig.status()).toBe('?? 1.txt\n?? 2.txt\n?? 3.txt\n?? 4.txt');
  expect([rig.show('plan/1').data.status, rig.show('todo/1').outcome]).toEqual(['done', 'did 1']);
  expect(rig.show('report/1').brief).toContain('| To-do | Result | Agent | Change | Check |');
  expect(rig.show('report/1').brief).toMatch(
    /todo 1: Step 1 \| landed, sent back once \| fake \| 1 file, \+1 −0 \| passed/,
  );
});

test('a review holds the work across a reload, and a verdict is of the diff that was shown', async () => {
  const rig = await fakeRig({
    script: worker((n, { news }) =>
      n === 2 ? {} : { 'a.txt': news.includes('Be polite') ? 'please\n' : 'now\n' },
    ),
  });
  await rig.plan([[], [1]]);
  await rig.start({ review: true });
  await rig.reaches(1, 'review');
  expect(rig.needs()).toMatchObject([{ kind: 'review', ref: rig.job(1).todo, seat: 'fake-1' }]);
  expect(rig.json(['todo', 'show', '1']).data.landing).toBe('review');
  expect(rig.text(rig.job(1).todo)).not.toContain('landing');
  await expect(rig.user('todo done 1')).rejects.toThrow(/vis todo accept 1.*vis todo skip 1/);
  await rig.reload();
  expect((await rig.visAsync(['todo', 'diff', '1'])).stdout).toContain('+now');
  await rig.judge(1, { is: 'send-back', words: 'Be polite' });
  await rig.reaches(1, 'review');
  expect((await rig.visAsync(['todo', 'accept', '1'])).ok).toBe(false);

  writeFiles(forkOf(rig, 1), { 'late.txt': 'written in review\n' });
  await expect(rig.judge(1, { is: 'accept' })).rejects.toThrow('has changed since it was checked');
  await rig.reaches(1, 'review');
  expect((await rig.visAsync(['todo', 'diff', '1'])).stdout).toContain('+written in review');
  expect(rig.status()).toBe('');
  expect((await rig.visAsync(['todo', 'accept', '1'])).ok).toBe(true);
  await rig.reaches(2, 'review');
  await rig.judge(2, { is: 'accept' });
  await rig.ended();
  expect([rig.file('a.txt'), rig.file('late.txt')]).toEqual(['please\n', 'written in review\n']);
});

test('a conflict with the user goes back to the seat, whose fork then holds both sides', async () => {
  let marked = '';
  const rig = await fakeRig({
    script: worker((_, { news, agent }) => {
      if (!news.includes('conflicts with')) {
        writeFiles(rig.root, { 'README.md': 'user\n' });
        return { 'README.md': 'agent\n' };
      }
      marked = rig.file(relative(rig.root, join(agent.launch.cwd, 'README.md')));
      return { 'README.md': marked.replace(/^[<=>]{7}.*\n/gm, '') };
    }),
  });
  await rig.plan([[]]);
  await rig.start();
  expect((await rig.ended()).jobs[0].returns).toEqual([
    { by: 'conflict', summary: 'a conflict in README.md' },
  ]);
  expect(marked).toMatch(/^<{7} .*\nuser\n={7}\nagent\n>{7} /);
  expect(rig.file('README.md')).toBe('user\nagent\n');
});

test('a check that keeps failing becomes one question, which stays out of the record', async () => {
  let tries = 0;
  const rig = await fakeRig({ script: worker(() => ({ 'a.txt': `BUG ${++tries}\n` })) });
  await rig.plan([[]]);
  await rig.start({ check: NO_BUGS });
  await rig.wait(() => rig.run().status === 'waiting');
  const text = 'todo 1 failed its check, after 4 tries. What now?';
  const cause = expect.stringContaining('a.txt:1:BUG 4');
  expect(rig.needs()).toMatchObject([{ kind: 'question', text, cause, seat: 'fake-1' }]);
  expect([rig.status(), git(rig.root, 'grep', '--untracked', '-L', 'BUG 4', '.vis')]).toEqual([
    '',
    git(rig.root, 'ls-files', '--others', '--exclude-standard', '.vis'),
  ]);
  await rig.judge(1, { is: 'accept' });
  expect((await rig.ended()).jobs[0].check).toBe('waived');
  expect([tries, rig.status()]).toEqual([4, '?? a.txt']);
});

test('what is written in a fork during its check is checked too, and a reload runs the check again', async () => {
  const rig = await fakeRig();
  const { check, begins, open } = gatedCheck(rig);
  await rig.plan([[]]);
  await rig.start({ check: `${check}; ls *.txt >> ${rig.home}/checked` });
  await begins();
  await rig.reload();
  rmSync(join(rig.home, 'began'));
  rmSync(join(rig.root, '.vis/runtime'), { recursive: true });
  await rig.wait(() => rig.job(1).stage === 'checking');
  writeFiles(forkOf(rig, 1), { 'late.txt': 'late\n' });
  open();
  await rig.ended();
  expect(rig.file('../home/checked')).toMatch(/1\.txt\nlate\.txt\n$/);
  expect([rig.file('late.txt'), rig.show('todo/1').outcome]).toEqual(['late\n', 'did 1']);
});

test.each([
  ['pause', 'continue'],
  ['reject', 'approve'],
])('after a %s in mid-check nothing lands, until the user says %s', async (hold, release) => {
  const rig = await fakeRig();
  const { check, begins, open } = gatedCheck(rig);
  await rig.plan([[]]);
  await rig.start({ check });
  await begins();
  await rig.user(`plan ${hold} 1`, hold === 'reject' ? 'No' : undefined);
  open();
  await rig.wait(() => rig.run().status === 'waiting');
  expect([rig.job(1).stage, rig.status(), rig.needs().length]).toEqual(['parked', '', 1]);
  await rig.user(`plan ${release} 1`);
  await rig.ended();
  expect(rig.status()).toBe('?? 1.txt');
});

test('a plan that is abandoned in mid-check stops its run, and the work is kept under a ref', async () => {
  const rig = await fakeRig();
  const { check, begins } = gatedCheck(rig);
  await rig.plan([[]]);
  await rig.start({ check });
  await begins();
  await rig.user('plan abandon 1');
  const { status, jobs } = await rig.ended();
  expect([status, jobs[0].stage, rig.status()]).toEqual(['stopped', 'skipped', '']);
  expect(JSON.stringify([rig.show('todo/1'), rig.show('report/1')])).not.toContain('refs/vis');
  expect((await rig.visAsync(['todo', 'diff', '1'])).stderr).toContain(
    `git cherry-pick -n ${jobs[0].kept}`,
  );
  expect(git(rig.root, 'show', `${jobs[0].kept}:1.txt`)).toBe('1');
});

test.each([
  ['a stash', ['stash', '-u'], ['stash', 'pop']],
  ['another branch', ['switch', 'bare'], ['switch', 'main']],
])(
  'behind %s the run waits, Vis writes nothing in git’s way, and all goes on afterwards',
  async (_, away, back) => {
    const rig = await fakeRig();
    const { check, begins, open } = gatedCheck(rig);
    git(rig.root, 'branch', 'bare');
    await rig.plan([[], [1]]);
    if (away[0] === 'switch')
      for (const args of [
        ['add', '-A'],
        ['commit', '-qm', 'Plan'],
      ])
        git(rig.root, ...args);
    await rig.start({ check });
    await begins();
    git(rig.root, ...away);
    open();
    await rig.wait(() => rig.run().status === 'waiting');
    expect([rig.status(), ...rig.needs().map(({ text }) => text)]).toEqual([
      '',
      expect.stringContaining('The run of plan 1 waits'),
    ]);
    git(rig.root, ...back);
    expect(await rig.ended()).toMatchObject({ status: 'done', done: 2 });
    expect(rig.show('plan/1').data.status).toBe('done');
  },
);

test('outside git the to-dos share the folder, one at a time, across a reload', async () => {
  const rig = await fakeRig({ git: false });
  const { check, begins, open } = gatedCheck(rig);
  await rig.plan([[], []]);
  await rig.start({ check, land: null });
  await begins();
  expect([rig.run().atOnce, rig.job(2).stage]).toEqual([1, 'queued']);
  await rig.reload();
  open();
  await rig.ended();
  expect(rig.file('1.txt') + rig.file('2.txt')).toBe('1\n2\n');
});

test('Stop ends a run whose forks cannot be kept in git, and leaves their files to the user', async () => {
  const rig = await fakeRig({ script() {}, timing: { nudgeGaps: [600_000] } });
  await rig.plan([[], []]);
  const id = await rig.start();
  await rig.wait(() => rig.agents.size === 2);
  const [huge, gone] = [1, 2].map((n) => forkOf(rig, n));
  writeFiles(huge, { 'data.bin': '' });
  truncateSync(join(huge, 'data.bin'), 2 ** 31);
  await rig.engine.ask('stopRun', id);
  rmSync(gone, { recursive: true, force: true });
  await rig.wait(() => rig.run().ended);
  expect(JSON.stringify(rig.show('todo/1').comments)).toContain('over 1 GB');
  await rig.reload();
  await rig.engine.owner!.runs.sweep();
  expect(readdirSync(join(rig.home, '.vis/forks'))).toEqual([basename(huge)]);
  expect(existsSync(join(huge, 'data.bin'))).toBe(true);
});

test('a run that cannot start says why, and a set-up that fails is put to the user', async () => {
  const rig = await fakeRig({ config: { forks: { setup: 'echo no network; exit 1' } } });
  await rig.plan([[]]);
  await expect(rig.start({ atOnce: 99 })).rejects.toThrow('from 1 to 8');
  await rig.user('plan pause 1');
  await expect(rig.start()).rejects.toThrow('it is not approved');
  await rig.user('plan continue 1');
  writeFileSync(join(rig.root, '.git/MERGE_HEAD'), git(rig.root, 'rev-parse', 'HEAD'));
  await expect(rig.start()).rejects.toThrow('A merge is in progress');
  git(rig.root, 'merge', '--quit');

  const [first, second] = await Promise.all([rig.start(), rig.start()]);
  expect(second).toBe(first);
  await rig.wait(() => rig.needs().length > 0);
  expect(rig.needs()).toMatchObject([{ cause: expect.stringContaining('no network') }]);
  await rig.answer('stop');
  await rig.ended();
  expect(rig.show('todo/1').completed).toBeNull();
});
