import { expect, test } from 'vitest';
import { runProgress } from '../../../src/engine/runs/view';
import { FAKE } from '../../support/fake-agent';
import { fakeRig, worker } from '../../support/fake-rig';

const writes = worker((n) => ({ [`${n}.txt`]: `${n}\n` }));

test('every word sent back is heard, though its seat cannot take it or dies', async () => {
  const rig = await fakeRig();
  await rig.plan([[]]);
  await rig.start({ review: true });
  const sendBack = async (words: string) => {
    await rig.judge(1, { is: 'send-back', words });
    await rig.wait(() =>
      rig
        .environment()
        .all('nudge')
        .some(({ ref }) => rig.text(ref).includes(words)),
    );
  };
  await rig.reaches(1, 'review');
  const first = rig.agents.get('fake-1')!;
  first.set({ obstacle: 'a draft' });
  await sendBack('Use euros');
  await sendBack('Add tests');
  first.set({ obstacle: null });
  await rig.reaches(1, 'review');
  expect(first.heard.join().match(/Use euros|Add tests/g)).toEqual(['Use euros', 'Add tests']);

  first.set({ obstacle: 'a draft' });
  await sendBack('Round down');
  first.end('It exited with code 1.');
  await rig.reaches(1, 'review');
  expect(
    rig.agents
      .get('fake-2')!
      .heard.join()
      .match(/Use euros|Round down/g),
  ).toEqual(['Round down']);
});

test('a fork that changes during every check goes back to its seat', async () => {
  const rig = await fakeRig({
    script: worker((_, { news }) => ({
      'a.txt': news.includes('keep changing') ? 'stopped' : 'running',
    })),
  });
  await rig.plan([[]]);
  await rig.start({
    check: `test ! -e a.txt || grep stopped a.txt || echo line >> $(ls -d ${rig.home}/.vis/forks/todo-1-*/git/todo-1-*)/server.log`,
  });
  const { jobs } = await rig.ended();
  expect(jobs[0].returns).toEqual([{ by: 'process', summary: 'server.log' }]);
  expect(rig.file('server.log')).toBe('line\n'.repeat(3));
});

test('words for a blocked job unblock it, and no agent can end what a run holds', async () => {
  const rig = await fakeRig({
    script: async ({ vis }) => void (await vis('todo block 1', 'I need a key')),
  });
  await rig.plan([[]]);
  await rig.start({ check: 'test ! -e 1.txt' });
  await rig.reaches(1, 'parked');
  rig.world.script = writes;
  await rig.judge(1, { is: 'send-back', words: 'It is in .env' });
  await rig.wait(() => rig.job(1).question);
  expect(rig.vis(['status']).stdout).toMatch(
    /\$ test ! -e 1.txt\n[^]*vis todo retry 1\n.*accept 1\n.*send-back 1 "…"\n.*skip 1/,
  );
  for (const words of ['todo delete 1', 'plan abandon 1', 'plan delete 1'])
    await expect(rig.agent('fake-1')(words)).rejects.toThrow('belongs to a run');
  await rig.judge(1, { is: 'skip' });
  expect((await rig.ended()).jobs[0].stage).toBe('skipped');
});

test('a hung seat is replaced when the user tries again', async () => {
  const rig = await fakeRig({
    timing: { silence: 500, slowTick: 100 },
    script: () => new Promise(() => {}),
  });
  await rig.plan([[]]);
  await rig.start();
  await rig.wait(() => rig.job(1).why?.includes('no sign of life'));
  rig.world.script = writes;
  await rig.judge(1, { is: 'retry' });
  const { jobs } = await rig.ended();
  expect([jobs[0].stage, jobs[0].sessions.length, rig.environment().all('question')]).toEqual([
    'landed',
    2,
    [],
  ]);
});

test('a reviewer’s limit holds no new job back', async () => {
  const rig = await fakeRig({
    script: async (turn) => (turn.agent.launch.seat.startsWith('critic') ? 'limit' : writes(turn)),
  });
  await rig.plan([[]]);
  await rig.start({ reviewer: { ...FAKE, name: 'critic' } });
  await rig.reaches(1, 'parked');
  await rig.user('todo add', 'Another', { plan: '1' });
  expect(await rig.wait(() => rig.job(2)?.outcome)).toBe('did 2');
});

test('a sum that lacks a part is not given as the cost, and a budget asks', async () => {
  const rig = await fakeRig({
    script: worker(
      (n, { agent }) => (
        n === 1 && agent.set({ usage: { tokens: 1000, cost: 0.5 } }),
        { [`${n}.txt`]: '' }
      ),
    ),
  });
  await rig.plan([[], [1], [2]]);
  await rig.start({ budget: 1 });
  await rig.wait(() => rig.needs().some(({ text }) => text.includes('is not known')));
  await rig.answer('no-budget');
  expect((await rig.ended()).cost).toBeNull();
  expect(rig.show('report/1').brief).toContain('for at least $0.50');
});

test('a spent budget asks nothing about a turn whose end the run has not read yet', async () => {
  let beforeEnd: ReturnType<typeof rig.latest> | undefined;
  const rig = await fakeRig({
    script: worker(async (_, { agent }) => {
      agent.set({ usage: { tokens: 1000, cost: 2 } });
      await rig.wait(() => rig.run().cost === 2);
      beforeEnd = rig.latest();
      return { 'a.txt': '' };
    }),
  });
  await rig.plan([[]]);
  await rig.start({ budget: 1, review: true });
  await rig.reaches(1, 'review');
  await rig.wait(() => rig.engine.seats()[0].state === 'idle');
  expect(runProgress(beforeEnd!, rig.engine.environment)).toMatchObject({
    status: 'running',
    question: null,
  });
});

test('a model with no price is named, with how to add one, and the rest is a lower bound', async () => {
  const usage = { tokens: 1000, cost: null, knownCost: 0.5, unpricedModels: ['new-model'] };
  const rig = await fakeRig({
    script: worker((n, { agent }) => (agent.set({ usage }), { [`${n}.txt`]: '' })),
  });
  await rig.plan([[], [1]]);
  await rig.start({ budget: 5 });
  await rig.wait(() => rig.needs().some(({ cause }) => cause?.includes('no price for new-model')));
  await rig.answer('no-budget');
  await rig.ended();
  expect(rig.show('report/1').brief).toMatch(/for at least \$1\.00[^]*no price for new-model/);
});
