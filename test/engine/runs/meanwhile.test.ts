// What the user does with git, and with the record, while a run goes on.
import { execFileSync } from 'node:child_process';
import { existsSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { withoutLocalPaths } from '../../../src/engine/runs/views/local-paths';
import { FAKE } from '../../support/fake-agent';
import { type FakeRig, fakeRig, todoIn, worker } from '../../support/fake-rig';
import { git, writeFiles } from '../../support/scratch';

/** A git hook that waits until it is let go. */
function slowHook({ root, home, wait }: FakeRig, name: string) {
  const script = `#!/bin/sh\ngit diff --cached --quiet && test ${name} = pre-commit && exit 0\ntouch ${home}/began\nuntil test -e ${home}/go; do sleep 0.05; done\n`;
  writeFileSync(join(root, '.git/hooks', name), script, { mode: 0o755 });
  return {
    began: () => wait(() => existsSync(join(home, 'began'))),
    go: () => writeFileSync(join(home, 'go'), ''),
  };
}

test('a stopped plan that is run again goes on from its branch', async () => {
  const rig = await fakeRig();
  await rig.plan([[], [1]]);
  const id = await rig.start({ land: 'branch', review: true });
  await rig.reaches(1, 'review');
  await rig.judge(1, { is: 'accept' });
  await rig.reaches(1, 'landed');
  await rig.engine.ask('stopRun', id);
  await rig.ended();
  git(rig.root, 'branch', '-D', 'vis/build-it');
  const refusal = await rig.start({ land: 'branch' }).catch(String);
  git(rig.root, .../git (branch -f \S+ \w+)/.exec(refusal)![1].split(' '));
  await rig.start({ land: 'branch' });
  expect(await rig.ended()).toMatchObject({
    branch: 'vis/build-it',
    from: 'main',
    notes: expect.arrayContaining([expect.stringContaining('earlier work')]),
  });
  expect(git(rig.root, 'log', '--format=%s', 'main..vis/build-it')).toBe('Step 2\nStep 1');
});

test('after a squash, a plan goes on from HEAD, and an undo is made there', async () => {
  const rig = await fakeRig();
  await rig.plan([[], [1]]);
  await rig.start({ plan: null, todos: ['1'], land: 'branch' });
  const { branch } = await rig.ended();
  git(rig.root, 'merge', '--squash', branch!);
  git(rig.root, 'commit', '-qm', 'Squashed');
  await rig.start({ land: 'branch' });
  expect(await rig.ended()).toMatchObject({ branch: 'vis/build-it', notes: [] });
  expect(rig.vis(['status']).stdout).toContain(
    'Branch vis/build-it (plan 1): 1 of 1 to-do landed\n  To merge it: vis plan merge 1',
  );
  expect((await rig.visAsync(['todo', 'undo', '1'])).stdout).toMatch(/by commit \w+ on main/);
  expect(existsSync(join(rig.root, '1.txt'))).toBe(false);
});

test('a run that is started again at once has its own report, and the same terms and branch', async () => {
  const rig = await fakeRig();
  await rig.plan([[]]);
  await expect(rig.start({ land: 'pr' })).rejects.toThrow('no remote');
  await rig.engine.ask('stopRun', await rig.start({ land: 'branch', check: 'true', review: true }));
  await rig.ended();
  expect((await rig.visAsync(['plan', 'run', '1', '--detach'])).stdout).toContain(
    'once this passes: true',
  );
  await rig.reaches(1, 'review');
  await rig.visAsync(['todo', 'diff', '1']);
  rig.world.script = worker(() => ({ 'unread.txt': '' }));
  await rig.visAsync(['todo', 'send-back', '1', 'More']);
  await rig.wait(() => rig.job(1).returns.length === 1 && rig.job(1).stage === 'review');
  expect((await rig.visAsync(['todo', 'accept', '1'])).stderr).toContain(
    'changed since you looked',
  );
  await rig.judge(1, { is: 'accept' });
  const { report, branch } = await rig.ended();
  expect([rig.show(report!).n, branch]).toEqual([2, 'vis/build-it']);
});

test('a push that failed is made by the same command again', async () => {
  const rig = await fakeRig();
  const remote = join(rig.home, 'remote.git');
  git(rig.root, 'remote', 'add', 'origin', remote);
  await rig.plan([[]]);
  await rig.start({ land: 'pr' });
  await rig.answer('go-on');
  expect((await rig.ended()).pullRequest).toMatchObject({ pushed: false });
  git(rig.home, 'init', '-q', '--bare', remote);
  await rig.visAsync(['plan', 'run', '1']);
  expect(git(remote, 'log', '-1', '--format=%s', 'vis/build-it')).toBe('Step 1');
});

test('a plan or a log that goes missing takes no job out of its run, and is not read twice', async () => {
  const rig = await fakeRig();
  await rig.plan([[]]);
  await rig.start({ review: true });
  await rig.reaches(1, 'review');
  const away = ['environments/main/plan', 'runtime'].map((path, at) => [
    join(rig.root, '.vis', path),
    join(rig.home, `away-${at}`),
  ]);
  await rig.closeWindow();
  for (const [from, to] of away) renameSync(from, to);
  rig.engine = await rig.openWindow();
  await rig.wait(() => rig.run().why?.includes('plan 1 is missing'));
  await rig.closeWindow();
  for (const [to, from] of away) {
    rmSync(to, { recursive: true, force: true });
    renameSync(from, to);
  }
  rig.engine = await rig.openWindow();
  await rig.reaches(1, 'review');
  await rig.judge(1, { is: 'accept' });
  expect((await rig.ended()).jobs).toMatchObject([{ stage: 'landed', sessions: [{}] }]);
});

test('what landed behind a stash, before a stop, is not done again', async () => {
  const rig = await fakeRig();
  const hook = slowHook(rig, 'pre-commit');
  await rig.plan([[], [1]]);
  const id = await rig.start({ land: 'branch' });
  await hook.began();
  git(rig.root, 'stash', '-u');
  hook.go();
  await rig.wait(() => rig.job(1).landed);
  await rig.engine.ask('stopRun', id);
  await rig.ended();
  git(rig.root, 'stash', 'pop');
  await rig.start({ land: 'branch' });
  expect((await rig.ended()).jobs.map(({ n }) => n)).toEqual([2]);
  expect(rig.show('todo/1').outcome).toBe('did 1');
});

test('a landed job is not over until its to-do could be closed', async () => {
  const rig = await fakeRig();
  const hook = slowHook(rig, 'pre-commit');
  await rig.plan([[]]);
  await rig.start({ land: 'branch' });
  await hook.began();
  git(rig.root, 'stash', '-u');
  hook.go();
  await rig.wait(() => rig.job(1).landed && rig.run().status === 'waiting');
  git(rig.root, 'stash', 'pop');
  await rig.ended();
  expect(rig.show('todo/1').outcome).toBe('did 1');
});

test('a job waits while the work that it comes after is in a stash, or gone', async () => {
  const rig = await fakeRig();
  await rig.plan([[], [1]]);
  await rig.user('todo block 2', 'Not yet');
  await rig.start();
  await rig.reaches(1, 'landed');
  git(rig.root, 'stash', '-u', '--', '1.txt');
  await rig.user('todo unblock 2');
  await rig.wait(() => rig.needs().some(({ text }) => text.includes('todo 1 is in a stash')));
  expect(rig.agents.size).toBe(1);
  git(rig.root, 'stash', 'drop');
  await rig.wait(() =>
    rig.needs().some(({ cause }) => cause?.includes('vis todo diff 1 | git apply')),
  );
  execFileSync('git', ['apply'], { cwd: rig.root, input: rig.vis(['todo', 'diff', '1']).stdout });
  rig.world.script = worker(() => (rmSync(join(rig.root, '1.txt')), { '2.txt': '' }));
  await rig.judge(2, { is: 'retry' });
  expect((await rig.ended()).done).toBe(2);
  expect(rig.show('report/1').brief).toContain('The work of todo 1 is no longer in your files');
});

test('a stop ends a push, and what was undone meanwhile stays undone', async () => {
  const rig = await fakeRig();
  git(rig.home, 'init', '-q', '--bare', 'remote.git');
  git(rig.root, 'remote', 'add', 'origin', join(rig.home, 'remote.git'));
  const hook = slowHook(rig, 'pre-push');
  await rig.plan([[]]);
  const id = await rig.start({ land: 'pr' });
  await hook.began();
  await rig.engine.ask('undo', 'main', rig.job(1).todo, { PATH: process.env.PATH! });
  await rig.engine.ask('stopRun', id);
  expect(await rig.ended()).toMatchObject({ status: 'stopped', done: 0, pullRequest: null });
  expect(git(join(rig.home, 'remote.git'), 'for-each-ref')).toBe('');
});

test('a to-do that is reopened keeps its diff, and can still be taken back', async () => {
  const rig = await fakeRig();
  await rig.plan([[], []]);
  await rig.start({ land: 'branch', review: true });
  await rig.reaches(1, 'review');
  await rig.judge(1, { is: 'accept' });
  await rig.reaches(1, 'landed');
  await rig.user('todo reopen 1');
  await rig.wait(() => rig.job(1).sessions.length === 2 && rig.job(1).stage === 'review');
  await rig.judge(1, { is: 'accept' });
  await rig.reaches(1, 'landed');
  await rig.judge(2, { is: 'skip' });
  await rig.ended();
  expect((await rig.visAsync(['todo', 'diff', '1'])).stdout).toContain('+++ b/1.txt');
  expect((await rig.visAsync(['todo', 'undo', '1'])).stdout).toContain('taken back by commit');
  expect(git(rig.root, 'ls-tree', '--name-only', 'vis/build-it')).toBe('README.md');
});

test('no local path goes into a commit, and a long title names its branch by whole words', async () => {
  const rig = await fakeRig({
    async script({ news, agent: { launch }, tool, vis }) {
      if (!todoIn(news)) return;
      await tool(() => writeFiles(launch.cwd, { 'a.txt': 'a' }));
      await vis('todo done 1', `Wrote ${launch.cwd}/a.txt`);
    },
  });
  await rig.user('todo add', 'Small conveniences for Option and Argument');
  await rig.start({ plan: null, todos: ['1'], land: 'branch' });
  const { branch } = await rig.ended();
  expect(branch).toBe('vis/small-conveniences-for-option-and');
  expect(git(rig.root, 'log', '-1', '--format=%b', branch!)).toMatch(/^Wrote a\.txt\n/);
});

test('a short local path is taken out only where it is one', () => {
  const place = { root: '/app', state: '/root/.vis/state/app-1' };
  expect(
    withoutLocalPaths('/app/src/app/page.tsx, src/root/a, /apple, `/app` and /root/.npmrc', place),
  ).toBe('src/app/page.tsx, src/root/a, /apple, `.` and ~/.npmrc');
});

test('nothing lands while a stash holds earlier work, so that git can bring it back', async () => {
  const rig = await fakeRig({ script: worker((n) => ({ 'README.md': `By ${n}.\n` })) });
  await rig.plan([[], [1]]);
  await rig.start({ review: true });
  await rig.reaches(1, 'review');
  await rig.judge(1, { is: 'accept' });
  await rig.reaches(2, 'review');
  git(rig.root, 'stash');
  await rig.judge(2, { is: 'accept' });
  await rig.wait(() => rig.needs().some(({ text }) => text.includes('todo 1 is in a stash')));
  git(rig.root, 'stash', 'pop');
  expect((await rig.ended()).jobs).toMatchObject([{ returns: [] }, { returns: [] }]);
  expect(git(rig.root, 'diff')).toContain('+By 2.');
});

test('vis status names a job once, and not again for its plan, its work or its seats', async () => {
  const rig = await fakeRig({ timing: { nudgeGaps: [600_000] } });
  await rig.plan([[]]);
  await rig.start({ land: 'branch', reviewer: FAKE });
  await rig.wait(() => rig.job(1).seat === 'fake-2');
  expect(rig.vis(['status']).stdout.trim().split('\n').slice(2)).toEqual([
    'Run of plan 1: running, 0 of 1 landed on vis/build-it',
    '  todo 1  checking  Step 1  (fake-2 reviews it)',
  ]);
});

test('a closing that git wipes is made again, and one that a stash holds is left to come back', async () => {
  const rig = await fakeRig();
  await rig.plan([[], [], []]);
  git(rig.root, 'add', '-A');
  git(rig.root, 'commit', '-qm', 'Plan');
  const isClosed = (n: number) => /^completed:/m.test(rig.file(pathOf(n)));
  const pathOf = (n: number) => rig.environment().read(n, 'todo').path;
  const land = async (n: number) => {
    await rig.reaches(n, 'review');
    await rig.judge(n, { is: 'accept' });
    await rig.reaches(n, 'landed');
  };
  await rig.start({ land: 'branch', review: true });
  await land(1);
  git(rig.root, 'checkout', '--', pathOf(1));
  await rig.wait(() => isClosed(1));

  git(rig.root, 'stash');
  await land(2);
  expect(isClosed(1)).toBe(false);
  git(rig.root, 'stash', 'pop');
  await land(3);
  await rig.ended();
  expect([1, 2, 3].map(isClosed)).toEqual([true, true, true]);
});
