import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { FAKE, type FakeScript } from '../../support/fake-agent';
import { fakeRig, todoIn, worker } from '../../support/fake-rig';

const writes = worker((n) => ({ [`${n}.txt`]: `${n}\n` }));
const OTHER = { ...FAKE, name: 'other' };

/** The agent of to-do 1 follows `stuck` until `fix` is called. The others do their work. */
function firstIs(stuck: FakeScript) {
  let fixed = false;
  const script: FakeScript = async (turn) => {
    if (!turn.agent.launch.seat.endsWith('-1')) return writes(turn);
    if (!fixed) return stuck(turn);
    await turn.vis('todo done 1', 'at last');
  };
  return { script, fix: () => (fixed = true) };
}

test.each<[string, FakeScript, RegExp]>([
  ['an API error that does not pass', async () => 'passing', /fake-1 failed/],
  ['an agent that does nothing', () => {}, /fake-1 is paused: 3 nudges/],
  ['a limit with no known end', async () => 'limit', /fake-1 has reached a usage limit/],
  ['Esc', ({ agent }) => agent.interrupt(), /fake-1 was interrupted/],
])('after %s a job is parked, frees its place, and can be retried', async (_, stuck, why) => {
  const { script, fix } = firstIs(stuck);
  const rig = await fakeRig({ script });
  await rig.plan([[], []]);
  await rig.start({ atOnce: 1, agents: [FAKE, OTHER] });
  await rig.reaches(2, 'landed');
  await rig.wait(() => rig.run().status === 'waiting');
  expect(rig.job(1)).toMatchObject({ stage: 'parked', why: expect.stringMatching(why) });
  expect(rig.needs()).toMatchObject([{ kind: 'parked', seat: 'fake-1', ref: rig.job(1).todo }]);
  fix();
  await rig.judge(1, { is: 'retry' });
  expect(await rig.ended()).toMatchObject({ status: 'done', done: 2 });
  expect(rig.needs()).toEqual([]);
});

test('a seat with no sign of life is parked, and goes on by itself when it stirs', async () => {
  let resolve!: () => void;
  const promise = new Promise<void>((own) => (resolve = own));
  const rig = await fakeRig({
    timing: { silence: 300, slowTick: 100 },
    script: worker(async () => (await promise, { 'a.txt': 'a\n' })),
  });
  await rig.plan([[]]);
  await rig.start();
  expect((await rig.reaches(1, 'parked')).why).toContain('no sign of life');
  resolve();
  expect(await rig.ended()).toMatchObject({ done: 1 });
});

test('at a limit the other agent takes the new to-dos, and the job goes on when it ends', async () => {
  let limitEnds = Infinity;
  const rig = await fakeRig({
    script: async (turn) => {
      if (turn.agent.launch.seat !== 'fake-1') return writes(turn);
      if (Date.now() >= limitEnds) return void (await turn.vis('todo done 1', 'at last'));
      expect(limitEnds).toBe(Infinity);
      turn.agent.set({ limitEnds: (limitEnds = Date.now() + 6000) });
      return 'limit';
    },
  });
  await rig.plan([[], [], []]);
  await rig.start({ atOnce: 1, agents: [FAKE, OTHER] });
  await rig.reaches(1, 'parked');
  expect(rig.needs()).toEqual([]);
  const { jobs } = await rig.ended();
  expect(jobs.map(({ agent, stage }) => `${agent} ${stage}`)).toEqual([
    'fake landed',
    'other landed',
    'other landed',
  ]);
});

test('an outage is retried past the quick retries with no need, and its agent gets no new job', async () => {
  const { script, fix } = firstIs(async () => 'unavailable');
  const rig = await fakeRig({
    script,
    timing: { retryGaps: [], outageGaps: Array(25).fill(2000) },
  });
  await rig.plan([[], []]);
  await rig.start({ atOnce: 1 });
  await rig.wait(
    () =>
      rig.job(1).why?.includes('is waiting for its provider') &&
      rig.job(2).why === 'every agent is at a limit',
  );
  expect(rig.needs()).toEqual([]);
  fix();
  expect(await rig.ended()).toMatchObject({ done: 2 });
});

test('an agent’s question parks its job, and the answer reaches that seat', async () => {
  const rig = await fakeRig({
    script: async (turn) => {
      if (turn.news.includes('Blue')) await turn.vis('todo done 1', 'blue');
      else if (todoIn(turn.news) === 1) await turn.vis('question ask', 'Colour?', { todo: '1' });
      else await writes(turn);
    },
  });
  await rig.plan([[], []]);
  await rig.start({ atOnce: 1 });
  await rig.reaches(2, 'landed');
  expect(rig.needs()).toMatchObject([{ kind: 'question', text: 'Colour?', seat: 'fake-1' }]);
  await rig.user('question answer 1', 'Blue');
  await rig.ended();
  expect(rig.show('todo/1').outcome).toBe('blue');
});

test('a spent budget starts nothing new, and an amount is the next budget', async () => {
  const rig = await fakeRig({
    script: worker((n, { agent }) => {
      agent.set({ usage: { tokens: 1000, cost: 2 } });
      return { [`${n}.txt`]: '' };
    }),
  });
  await rig.plan([[], [1], [2]]);
  await rig.start({ budget: 3 });
  await rig.wait(() => rig.run().status === 'waiting' && rig.needs().length > 0);
  expect(rig.needs()).toMatchObject([
    { text: expect.stringContaining('budget of $3.00 is spent') },
  ]);
  expect(rig.agents.size).toBe(2);
  await rig.answer('budget', '$10');
  expect(await rig.ended()).toMatchObject({ done: 3, cost: 6, tokens: 3000 });
  expect(rig.show('report/1').brief).toContain('$6.00');
});

test('past the limit, what agents add waits for the user, and the report marks it', async () => {
  const rig = await fakeRig({
    config: { runs: { max_added: 1 } },
    script: worker(async (n, { vis }) => {
      if (n === 1) for (const title of ['A', 'B']) await vis('todo add', title, { plan: '1' });
      return { [`${n}.txt`]: '' };
    }),
  });
  await rig.plan([[]]);
  await rig.start();
  await rig.wait(() => rig.run().done === 2 && rig.run().status === 'waiting');
  expect(rig.needs()).toMatchObject([{ cause: 'todo 3: B' }]);
  await rig.answer('skip-added');
  expect((await rig.ended()).jobs.map(({ stage }) => stage)).toEqual([
    'landed',
    'landed',
    'skipped',
  ]);
  expect(rig.show('report/1').brief).toMatch(/todo 2: A.*added/);
});

test('a permission is answered from a terminal, never by an agent, and once for the run', async () => {
  const verdicts: unknown[] = [];
  const rig = await fakeRig({
    script: worker(async (n, { agent }) => {
      const subject = n === 3 ? 'npm test; rm -r src' : 'npm test';
      verdicts.push(await agent.ask({ kind: 'command', tool: 'Bash', subject }));
      return {};
    }),
  });
  const asks = async (seat: string) =>
    (await rig.wait(() => rig.needs().find((need) => need.permission && need.seat === seat)))!.id;
  await rig.plan([[], [1], [2]]);
  await rig.start();
  const id = await asks('fake-1');
  const byAgent = await rig.visAsync(['seats', 'allow', id], { env: { VIS_SEAT: 'fake-1' } });
  expect([byAgent.ok, verdicts]).toEqual([false, []]);
  await rig.visAsync(['seats', 'allow', id, '--for-run']);
  await rig.visAsync(['seats', 'deny', await asks('fake-3'), 'Not that']);
  await rig.ended();
  expect(verdicts).toMatchObject([
    { allowed: true },
    { allowed: true },
    { allowed: false, text: 'Not that' },
  ]);
});

test('the notify command gets what needs the user, and the end, as its input alone', async () => {
  const FAILS_ONCE = 'mkdir ../home/tried && exit 1';
  const rig = await fakeRig({ config: { notify: `${FAILS_ONCE}; cat >> ../home/notices` } });
  const path = join(rig.home, 'notices');
  const notices = () => (existsSync(path) ? readFileSync(path, 'utf8') : '');
  await rig.plan([[]]);
  await rig.user('todo update 1', '$(touch pwned)');
  await rig.start({ review: true });
  await rig.wait(() => notices().includes('$(touch pwned)'));
  await rig.judge(1, { is: 'accept' });
  await rig.ended();
  await rig.wait(() => /plan 1.*done/.test(notices()));
  expect(notices().match(/pwned/g)).toHaveLength(1);
  expect(rig.status()).toBe('?? 1.txt');
});

test('a notify command that keeps failing is given up, and the status says so', async () => {
  const rig = await fakeRig({ config: { notify: 'echo No network; exit 6' } });
  await rig.plan([[]]);
  await rig.start();
  await rig.wait(() => rig.errors.length > 0);
  expect(rig.errors.splice(0)).toEqual(['The notify command failed 3 times: No network (exit 6)']);
  expect(rig.vis(['status']).stdout).toContain('Your notify command failed when it last ran');
});

test('a run waits when its slots are full of jobs behind an agent that cannot start', async () => {
  const rig = await fakeRig();
  const { start } = rig.provider;
  rig.provider.start = () => Promise.reject(new Error('Log in first.'));
  await rig.plan([[], [], [], []]);
  await rig.start({ atOnce: 2 });
  await rig.wait(() => rig.run().status === 'waiting');
  expect(rig.needs()).toMatchObject([{ cause: 'Log in first.' }]);
  rig.provider.start = start;
  await rig.judge(1, { is: 'retry' });
  expect((await rig.ended()).done).toBe(4);
});
