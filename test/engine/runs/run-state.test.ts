// A run's state under what the machine, its agents and the user can do to it.
import { appendFileSync, existsSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { activeRunFiles } from '../../../src/engine/runs/view';
import { FAKE } from '../../support/fake-agent';
import { fakeRig, todoIn, worker } from '../../support/fake-rig';
import { MAIN } from '../../support/record';
import { git, writeFiles } from '../../support/scratch';

test('an agent that deletes its own fork gets a limit, and then one question', async () => {
  const rig = await fakeRig({
    script: ({ agent, tool }) => tool(() => rmSync(agent.launch.cwd, { recursive: true })).then(),
  });
  await rig.plan([[]]);
  await rig.start({ land: 'branch' });
  await rig.wait(() => rig.job(1).question);
  expect([rig.needs(), rig.agents.size]).toMatchObject([[{ text: /fork deleted 3 times/ }], 3]);
  expect(rig.job(1).attempts.map(({ result }) => result)).toEqual([
    ...Array(3).fill('fork-lost'),
    null,
  ]);
  rig.world.script = worker(() => ({ '1.txt': '' }));
  await rig.judge(1, { is: 'retry' });
  expect((await rig.ended()).done).toBe(1);
});

test('once the budget is spent, an agent gets neither feedback nor a reminder', async () => {
  const rig = await fakeRig({
    async script({ news, agent, tool, vis }) {
      agent.set({ usage: { tokens: 1, cost: 2 } });
      await tool(() => writeFiles(agent.launch.cwd, { bug: '' }));
      if (todoIn(news) === 1) await vis('todo done 1', 'did');
    },
  });
  await rig.plan([[], []]);
  await rig.start({ land: 'branch', budget: 3, check: 'test ! -e bug' });
  await rig.wait(() => rig.job(1).returns.length > 0 && rig.run().status === 'waiting');
  expect(rig.needs()).toMatchObject([{ text: 'Run of plan 1: the budget of $3.00 is spent' }]);
  expect(rig.agents.get(rig.job(1).seat!)!.woken).toHaveLength(1);
});

test('a line that a power cut tore is dropped, and a log that is lost deletes no work', async () => {
  const rig = await fakeRig();
  await rig.plan([[], [1]]);
  await rig.start({ land: 'branch', review: true });
  await rig.reaches(1, 'review');
  await rig.closeWindow();
  const [log] = activeRunFiles(rig.open().state);
  appendFileSync(log, '[{"type":"JobDecided","todo":"to');
  rig.engine = await rig.openWindow();
  await rig.judge(1, { is: 'accept' });
  await rig.reaches(2, 'review');

  await rig.closeWindow();
  const fork = rig.agents.get('fake-2')!.launch.cwd;
  writeFileSync(log, '');
  rig.engine = await rig.openWindow();
  await rig.engine.owner!.runs.sweep();
  expect([rig.vis(['status']).stdout, existsSync(join(fork, '2.txt'))]).toEqual([
    expect.stringContaining(`${log} cannot be read`),
    true,
  ]);
  rmSync(log);
  await rig.reload();
  await rig.engine.owner!.runs.sweep();
  const kept = git(rig.root, 'for-each-ref', '--format=%(refname)', 'refs/vis');
  expect(git(rig.root, 'show', `${kept}:2.txt`)).toBe('2');
  expect(rig.engine.seats().filter(({ vacated }) => !vacated)).toEqual([]);
});

test('work that is reset off the branch in mid-run is reported, and put back', async () => {
  const rig = await fakeRig();
  await rig.plan([[], [1], [2]]);
  await rig.user('todo block 3', 'Not yet');
  await rig.start({ land: 'branch' });
  await rig.reaches(2, 'landed');
  git(rig.root, 'branch', '-f', 'vis/build-it', 'main');
  await rig.user('todo unblock 3');
  await rig.wait(() => rig.needs().some(({ cause }) => cause === 'todo 1: Step 1\ntodo 2: Step 2'));
  await rig.answer('restore');
  const { jobs } = await rig.ended();
  const commits = git(rig.root, 'log', '--reverse', '--format=%H %s', 'main..vis/build-it');
  expect(commits).toBe(jobs.map(({ landed, title }) => `${landed!.commit} ${title}`).join('\n'));
});

test('work that the user drops from the branch does not count as landed', async () => {
  const rig = await fakeRig();
  await rig.plan([[], []]);
  await rig.user('todo block 2', 'Not yet');
  await rig.start({ land: 'branch' });
  await rig.reaches(1, 'landed');
  git(rig.root, 'branch', '-f', 'vis/build-it', 'main');
  await rig.answer('forget');
  await rig.user('todo unblock 2');
  expect([(await rig.ended()).done, rig.show('todo/1').completed]).toEqual([1, null]);
});

test('an edit that is saved during the check is checked too', async () => {
  const rig = await fakeRig();
  await rig.plan([[]]);
  const saves = `test -e 1.txt && echo edit > ${rig.root}/edit.txt`;
  await rig.start({ check: `${saves}; ls *.txt >> ${rig.home}/checked; true` });
  expect((await rig.ended()).jobs).toMatchObject([{ check: 'passed', warnings: [] }]);
  expect(rig.file('../home/checked')).toBe('1.txt\n1.txt\nedit.txt\n');
});

test('files that change during every check starve no job, and the result says so', async () => {
  const rig = await fakeRig();
  await rig.plan([[], []]);
  const user = `cd ${rig.root} && echo more >> README.md && git commit -qm More README.md`;
  await rig.start({ check: `echo ran >> ${rig.home}/checks; ${user}` });
  const { jobs } = await rig.ended();
  expect(jobs).toMatchObject(
    Array(2).fill({ check: 'outdated', warnings: [{ kind: 'check-outdated' }] }),
  );
  expect(rig.file('../home/checks').length / 4).toBeLessThanOrEqual(8);
});

test('a to-do that is deleted for good leaves its run, and the last one ends it as done', async () => {
  const rig = await fakeRig();
  await rig.plan([[], [], []]);
  await rig.user('todo block 3', 'Not yet');
  await rig.start({ land: 'branch', check: 'test ! -e 2.txt' });
  await rig.wait(() => rig.job(1).stage === 'landed' && rig.job(2).question);
  await rig.user('todo force-delete 2');
  await rig.reaches(2, 'skipped');
  await rig.user('todo delete 3');
  expect(await rig.ended()).toMatchObject({ status: 'done', done: 1 });
});

test('with the feature todos switched off, a run waits and its agent cannot close a to-do', async () => {
  const settings = (todos: boolean) =>
    writeFiles(rig.root, { [`${MAIN}/settings.json`]: JSON.stringify({ features: { todos } }) });
  const rig = await fakeRig({ script: worker(() => (settings(false), { '1.txt': '' })) });
  await rig.plan([[]]);
  await rig.start({ land: 'branch' });
  await rig.wait(
    () => rig.job(1).outcome && rig.needs().some(({ text }) => text.includes('"todos" is off')),
  );
  expect(rig.show('todo/1').completed).toBeNull();
  settings(true);
  expect((await rig.ended()).done).toBe(1);
});

test('a job’s time is what has elapsed, though two agents were at it', async () => {
  const writes = worker(() => ({ '1.txt': '' }));
  const rig = await fakeRig({
    script: async (turn) =>
      turn.agent.launch.seat === 'fake-1'
        ? writes(turn)
        : void (await turn.tool(() =>
            rig.visAsync(['todo', 'accept', '1'], { env: { VIS_SEAT: 'fake-2' } }),
          )),
  });
  await rig.plan([[]]);
  await rig.start({ reviewer: FAKE });
  const { started, ended, jobs } = await rig.ended();
  const [{ time, sessions }] = jobs;
  expect([sessions.length, time!.from >= started, time!.to! <= ended!]).toEqual([2, true, true]);
});

test('stopping a run of many to-dos appends a few short lines', async () => {
  const rig = await fakeRig();
  await rig.plan(Array(60).fill([]));
  const id = await rig.start({ check: 'false' });
  await rig.wait(() => rig.run().status === 'waiting');
  const [log] = activeRunFiles(rig.engine.workspace.state);
  const { size } = statSync(log);
  rig.engine.owner!.runs.stop(id);
  expect(readFileSync(log, 'utf8').slice(size)).toBe(
    '[{"type":"RunDecided","decision":{"is":"stop"}}]\n',
  );
  expect((await rig.ended()).jobs.filter(({ stage }) => stage === 'skipped')).toHaveLength(60);
});

test('a prefix that is allowed for the run covers plain commands, and never a chained one', async () => {
  const commands = ['pnpm vitest a', 'pnpm vitest run b', 'pnpm vitest a && rm -r src'];
  const verdicts: unknown[] = [];
  const rig = await fakeRig({
    script: worker(async (_, { agent }) => {
      for (const subject of commands)
        verdicts.push((await agent.ask({ kind: 'command', tool: 'Bash', subject }))?.allowed);
      return {};
    }),
  });
  const asks = async (subject: string) =>
    (await rig.wait(() => rig.needs().find((need) => need.permission?.subject === subject)))!;
  await rig.plan([[]]);
  await rig.start();
  const first = await asks(commands[0]);
  expect(first.actions.map(({ label }) => label)).toContain('Allow “pnpm vitest …” for This Run');
  await rig.visAsync(['seats', 'allow', first.id, '--prefix']);
  const { id } = await asks(commands[2]);
  expect((await rig.visAsync(['seats', 'allow', id, '--prefix'])).stderr).toContain('--for-run');
  await rig.visAsync(['seats', 'deny', id]);
  await rig.ended();
  expect(verdicts).toEqual([true, true, false]);
});

test('a run whose report cannot be written says so, and ends once it can', async () => {
  const rig = await fakeRig();
  await rig.plan([[]]);
  const reports = join(rig.root, '.vis/environments/main/report');
  writeFileSync(reports, 'A file in the way of the folder');
  await rig.start({ land: 'branch' });
  await rig.wait(() =>
    rig.needs().some(({ text }) => text.includes('cannot go on, and keeps trying')),
  );
  rmSync(reports);
  expect((await rig.ended()).status).toBe('done');
});
