import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { FAKE } from '../../support/fake-agent';
import { fakeRig, todoIn, worker } from '../../support/fake-rig';
import { git, writeFiles } from '../../support/scratch';

test('each to-do is one commit on a branch, and can be taken back unless later work is in the way', async () => {
  const rig = await fakeRig({
    script: worker((n) => ({ [n === 3 ? 'other.txt' : 'shared.txt']: `${n}\n` })),
  });
  writeFiles(rig.root, { 'README.md': 'The user is editing.\n' });
  await rig.plan([[], [1], [2]]);
  await rig.start({ land: null });
  const { branch, notes } = await rig.ended();
  expect(notes.join()).toContain('uncommitted');
  expect(git(rig.root, 'log', '--format=%an: %s', branch!)).toBe(
    'Test: Step 3\nTest: Step 2\nTest: Step 1\nTest: Begin',
  );
  expect(git(rig.root, 'log', '-1', '--format=%b', branch!)).toBe(
    `did 3\n\nVis-Todo: ${rig.job(3).todo}\nVis-Agent: fake`,
  );
  expect(rig.status()).toBe(' M README.md');
  expect((await rig.visAsync(['todo', 'diff', '2'])).stdout).toMatch(/\n-1\n\+2\n$/);

  expect((await rig.visAsync(['todo', 'undo', '1'])).stderr).toContain('todo 2');
  expect((await rig.visAsync(['todo', 'undo', '3'])).ok).toBe(true);
  expect(git(rig.root, 'ls-tree', '--name-only', branch!)).toBe('README.md\nshared.txt');
  expect([1, 3].map((n) => rig.show(`todo/${n}`).completed !== null)).toEqual([true, false]);
  expect((await rig.visAsync(['todo', 'undo', '3'])).ok).toBe(false);
});

test('a reviewer sends work back, then lets it land, and its own edits go nowhere', async () => {
  const requests: string[] = [];
  const writes = worker((_, { news }) => ({
    'a.txt': news.includes('Be polite') ? 'please\n' : 'now\n',
  }));
  const rig = await fakeRig({
    script: async (turn) => {
      const { news, agent, tool } = turn;
      if (!agent.launch.seat.startsWith('critic')) return writes(turn);
      requests.push(news);
      await tool(() => writeFiles(agent.launch.cwd, { 'scribble.txt': '' }));
      const verdict =
        readFileSync(join(agent.launch.cwd, 'a.txt'), 'utf8') === 'please\n'
          ? ['accept', '1', '--note', 'No thanks']
          : ['send-back', '1', 'Be polite'];
      await tool(() =>
        rig.visAsync(['todo', ...verdict], { env: { VIS_SEAT: agent.launch.seat } }),
      );
    },
  });
  await rig.plan([[]]);
  await rig.user('todo update 1', undefined, {}, { brief: '- [ ] It asks nicely' });
  await rig.start({ reviewer: { ...FAKE, name: 'critic' } });
  expect((await rig.ended()).jobs).toMatchObject([
    { stage: 'landed', returns: [{ by: 'reviewer', summary: 'Be polite' }] },
  ]);
  expect(requests).toEqual(
    Array(2).fill(
      expect.stringMatching(/\(1\) It asks nicely[^]*worker's claims[^]*did 1[^]*a\.txt \+1 -0/),
    ),
  );
  expect([rig.status(), rig.file('a.txt')]).toEqual(['?? a.txt', 'please\n']);
  expect(rig.show('report/1').brief).toMatch(/It asks nicely[^]*Note from the reviewer: No thanks/);
  // The feedback is the author's next prompt, with no reminder before it.
  expect(rig.agents.get('fake-1')!.heard.join()).not.toContain('You have work open');
});

test('a to-do runs with no plan, and a run for a pull request pushes and gives the text to paste', async () => {
  const rig = await fakeRig();
  const remote = join(rig.home, 'remote.git');
  git(rig.home, 'init', '-q', '--bare', remote);
  git(rig.root, 'remote', 'add', 'origin', remote);
  await rig.user('todo add', 'Fix the door');
  await rig.start({ plan: null, todos: [rig.show('todo/1').ref], land: 'pr' });
  const { branch, pullRequest } = await rig.ended();
  expect(pullRequest).toMatchObject({ pushed: true });
  expect(git(remote, 'log', '-1', '--format=%s', branch!)).toBe('Fix the door');
  expect(rig.show('report/1').brief).not.toContain(rig.home);
  expect(existsSync(join(rig.root, '1.txt'))).toBe(false);
});

test('a second window sees the run, acts through the first, and takes over when that closes', async () => {
  const rig = await fakeRig();
  await rig.plan([[], [1]]);
  const id = await rig.start({ review: true });
  const first = rig.engine;
  rig.engine = await rig.openWindow();
  await rig.reaches(1, 'review');
  expect(await rig.start({ review: true })).toBe(id);
  await rig.judge(1, { is: 'accept' });
  await rig.reaches(2, 'working');
  await rig.closeWindow(first);
  await rig.reaches(2, 'review');
  await rig.judge(2, { is: 'accept' });
  expect(await rig.ended()).toMatchObject({ done: 2 });
  expect([...rig.agents.keys()]).toEqual(['fake-1', 'fake-2']);
});

test('what was ticked for work that is undone or dropped is open again, and earlier ticks stay', async () => {
  const rig = await fakeRig({
    async script({ news, agent, tool }) {
      const n = todoIn(news);
      if (!n) return;
      await tool(() => writeFiles(agent.launch.cwd, { [`${n}.txt`]: '' }));
      await tool(() => rig.typed(`todo done ${n} did --tick all`, '', agent.launch.seat));
    },
  });
  const brief = '- [x] It is designed\n- [ ] It is built';
  const briefs = () => [1, 2].map((n) => rig.environment().read(n, 'todo').body.trim());
  await rig.plan([[], []]);
  for (const n of [1, 2]) await rig.user(`todo update ${n}`, undefined, {}, { brief });
  await rig.start({ land: 'branch', review: true });
  for (const n of [1, 2]) await rig.reaches(n, 'review');
  await rig.judge(1, { is: 'accept' });
  await rig.judge(2, { is: 'skip' });
  await rig.ended();
  expect(briefs()).toEqual(['- [x] It is designed\n- [x] It is built', brief]);
  expect((await rig.visAsync(['todo', 'undo', '1'])).ok).toBe(true);
  expect(briefs()).toEqual([brief, brief]);
});

test('a stop leaves the user’s own ticks, also one that reads as an agent’s does', async () => {
  const rig = await fakeRig({
    async script({ news, agent, tool }) {
      if (todoIn(news))
        await tool(() => rig.typed('todo done 1 did --tick 2', '', agent.launch.seat));
    },
  });
  const brief = '- [x] Tests pass\n- [ ] Tests pass\n- [ ] It is signed off';
  await rig.plan([[]]);
  await rig.user('todo update 1', undefined, {}, { brief });
  await rig.start({ review: true });
  await rig.reaches(1, 'review');
  expect((await rig.visAsync(['todo', 'update', '1', '--tick', '3'])).ok).toBe(true);
  expect(rig.show('todo/1').brief).not.toContain('[ ]');
  await rig.engine.ask('stopRun', rig.run().id);
  await rig.ended();
  expect(rig.show('todo/1').brief).toBe(brief.replace('[ ] It', '[x] It'));
});

test('under review, a to-do that changed nothing is not done until the user says so', async () => {
  const rig = await fakeRig({ script: worker(() => ({})) });
  await rig.plan([[]]);
  await rig.start({ review: true });
  await rig.reaches(1, 'review');
  expect(rig.needs()).toMatchObject([{ kind: 'review' }]);
  expect((await rig.visAsync(['todo', 'diff', '1'])).stderr).toContain('It changes no file.');
  expect((await rig.visAsync(['todo', 'accept', '1'])).ok).toBe(true);
  expect((await rig.ended()).jobs).toMatchObject([{ stage: 'landed' }]);
});
