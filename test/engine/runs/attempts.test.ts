import { expect, test } from 'vitest';
import { needCards } from '../../../src/engine/overview/need-cards';
import { rivalsOf } from '../../../src/engine/runs/view';
import { FAKE, type FakeScript, type FakeTurn } from '../../support/fake-agent';
import { fakeRig, todoIn, worker } from '../../support/fake-rig';
import { git, writeFiles } from '../../support/scratch';
import { AGENT, play, settle, type Simulation, started, STRONG } from './simulation';

const HAPPY = { effect: 0, turn: 0 };
const OTHER = { ...FAKE, name: 'other' };

const resultsOf = ({ run }: Simulation) =>
  rivalsOf(run.jobs[0]).map(
    ({ phase, rival }) => rival.pickedBy ?? ('result' in phase ? phase.result : phase.is),
  );
const isOther = ({ agent }: FakeTurn) => agent.launch.seat.startsWith('other');

test('the agents take turns at the attempts, which start together', () => {
  const world = started({
    after: [null],
    options: { agents: [AGENT, STRONG], attempts: 3, atOnce: 3 },
  });
  play(world, ['finish', 0, 0]);
  expect(world.attempts.map(({ agent }) => agent.name)).toEqual(['fake', 'strong', 'fake']);
  expect([...world.busy.values()].map((effect) => effect.do)).toEqual(['fork', 'fork', 'fork']);
});

test('with fewer slots than attempts, every attempt is still made and checked before the pick', () => {
  const world = started({ after: [null], options: { attempts: 3, atOnce: 1 } });
  settle(world, HAPPY);
  expect(resultsOf(world)).toEqual(['rule', 'not-picked', 'not-picked']);
  expect([world.progress.status, world.checked.length, world.landings.length]).toEqual([
    'done',
    3,
    1,
  ]);
  expect(world.attempts.filter(({ kept }) => kept)).toHaveLength(2);
});

test('an attempt that keeps failing uses its own tries, and the one that passes lands with no question', () => {
  let bad = '?';
  const world = started({
    after: [null],
    options: { attempts: 2 },
    fails: (tree) => tree.includes(bad),
  });
  play(world, ['finish', 0, 0]);
  bad = world.attempts[0].fork;
  settle(world, HAPPY);
  expect([world.progress.status, ...resultsOf(world)]).toEqual(['done', 'not-picked', 'default']);
  expect(rivalsOf(world.run.jobs[0]).map(({ returns }) => returns.length)).toEqual([4, 0]);
});

test('the rule prefers work that passed at the first try', () => {
  let bad = '?';
  const world = started({
    after: [null],
    options: { attempts: 2 },
    fails: (tree) => tree.includes(bad),
  });
  play(world, ['finish', 0, 0]);
  bad = `${world.attempts[0].fork}@1`;
  settle(world, HAPPY);
  expect(resultsOf(world)).toEqual(['not-picked', 'rule']);
});

test('one reviewer reads all the attempts, and what it picks needs no second review', () => {
  const world = started({ after: [null], options: { attempts: 3, reviewer: AGENT } });
  settle(world, HAPPY);
  expect([world.progress.status, ...resultsOf(world)]).toEqual([
    'done',
    'not-picked',
    'not-picked',
    'reviewer',
  ]);
  expect(
    world.attempts.flatMap(({ sessions }) => sessions).filter(({ reviews }) => reviews),
  ).toHaveLength(1);
});

test('a reviewer that keeps crashing parks the job, and nothing is picked in its place', () => {
  const world = started({ after: [null], options: { attempts: 2, reviewer: AGENT } });
  while (!world.attempts.some(({ reviewer }) => reviewer))
    play(world, [world.busy.size > 0 ? 'finish' : 'turn', 0, 0]);
  settle(world, { effect: 0, turn: 9 });
  expect([world.progress.status, ...resultsOf(world)]).toEqual(['waiting', 'proposed', 'proposed']);
});

test('the second agent takes over only once every attempt has failed twice', () => {
  const world = started({ after: [null], options: { attempts: 2, escalate: STRONG } });
  settle(world, { effect: 6, turn: 0 });
  expect(world.attempts.map(({ agent }) => agent.name)).toEqual(['fake', 'fake', 'strong']);
});

test('the user sees the attempts side by side and picks one, whose ticks alone reach the to-do', async () => {
  const script: FakeScript = async (turn) => {
    if (!todoIn(turn.news)) return;
    const name = isOther(turn) ? 'other' : 'fake';
    await turn.tool(() => writeFiles(turn.agent.launch.cwd, { [`${name}.txt`]: 'x\n' }));
    const done = ['todo', 'done', '1', `by ${name}`, '--tick', isOther(turn) ? '2' : 'all'];
    await turn.tool(() => rig.typed(done, undefined, turn.agent.launch.seat));
  };
  const rig = await fakeRig({ script });
  await rig.user('todo add', 'Step', {}, { brief: '- [ ] First\n- [ ] Second' });
  const agents = [FAKE, OTHER];
  await rig.start({
    plan: null,
    todos: ['1'],
    agents,
    attempts: 2,
    review: true,
    check: 'true',
    land: 'branch',
  });

  await rig.reaches(1, 'review');
  const [need] = rig.needs();
  expect(need.cause).toMatch(
    /Agent +fake +other\n[^]*Check +passed +passed\n[^]*Ticked +2 +1\n[^]*Not ticked: First/,
  );
  expect(need.actions.map(({ command }) => command)).toContain('vis todo accept 1 --attempt 2');
  expect(needCards(rig.engine.environment, [need])[0].job!.rivals).toHaveLength(2);
  await expect(rig.judge(1, { is: 'accept' })).rejects.toThrow('Name one with --attempt');
  await expect(rig.judge(1, { is: 'accept', attempt: 3 })).rejects.toThrow('no attempt 3');
  await expect(rig.judge(1, { is: 'accept', attempt: 2, work: 'old' })).rejects.toThrow(
    'has changed',
  );
  const { stdout } = await rig.visAsync(['todo', 'diff', '1']);
  expect(stdout).toMatch(
    /Attempt 1 +Attempt 2\n[^]*Attempt 1, by fake[^]*fake.txt[^]*Attempt 2, by other[^]*other.txt/,
  );
  expect(await rig.visAsync(['todo', 'accept', '1', '--attempt', '2'])).toMatchObject({ ok: true });

  const { jobs, branch, report } = await rig.ended();
  const { environment } = rig.engine;
  expect(git(rig.root, 'ls-tree', '--name-only', branch!)).toBe('README.md\nother.txt');
  expect(git(rig.root, 'ls-tree', '--name-only', jobs[0].rivals[0].kept!)).toBe(
    'README.md\nfake.txt',
  );
  expect(environment.read('1', 'todo')).toMatchObject({
    outcome: 'by other',
    body: expect.stringContaining('- [ ] First\n- [x] Second'),
  });
  expect(environment.open('work')).toEqual([]);
  expect(environment.read(report!).body).toMatch(
    /Attempt 1, by fake: not picked.*\n- Attempt 2, by other: picked by the user/,
  );
  expect((await rig.visAsync(['todo', 'attempts', '1'])).stdout).toContain('refs/vis/');
});

test('a parked job is tried by several agents, who hear what failed, and the smallest change lands', async () => {
  let isParked = false;
  const script = worker((_, turn): Record<string, string> => {
    if (!isParked) return { 'draft.txt': `${Math.random()}` };
    return isOther(turn) ? { 'short.txt': '1\n' } : { 'long.txt': '1\n2\n3\n' };
  });
  const rig = await fakeRig({ script });
  await rig.plan([[]]);
  await rig.start({ agents: [FAKE, OTHER], check: '! test -f draft.txt' });
  await rig.reaches(1, 'parked');
  expect(rig.needs()[0].actions.map(({ command }) => command)).toContain(
    'vis todo retry 1 --attempts 3',
  );
  isParked = true;
  await rig.judge(1, { is: 'retry', attempts: 2 });

  const { jobs } = await rig.ended();
  expect(jobs[0].attempts.map(({ result }) => result)).toEqual([
    'replaced',
    'not-picked',
    'landed',
  ]);
  expect(rig.status()).toBe('?? short.txt');
  expect([...rig.agents.values()].at(-1)!.heard.join()).toContain('went back 4 times');
});

test('the reviewer has to name the attempt that it picks', async () => {
  const rig = await fakeRig({
    script: worker((_, { agent }) => ({ [`${agent.launch.seat}.txt`]: 'x\n' })),
  });
  await rig.plan([[]]);
  await rig.start({ agents: [FAKE, OTHER], attempts: 2, reviewer: { ...FAKE, name: 'judge' } });
  const [seat, reviewer] = (await rig.wait(() =>
    [...rig.agents].find(([, { heard }]) => heard.join().includes('Pick the best')),
  ))!;
  expect(reviewer.heard.join()).toMatch(/attempts 1, 2[^]*Agent +fake +other/);
  const accept = (...more: string[]) =>
    rig.visAsync(['todo', 'accept', '1', 'Neater', ...more], { env: { VIS_SEAT: seat } });
  expect((await accept()).stderr).toContain('--attempt 1 or 2');
  expect(await accept('--attempt', '2')).toMatchObject({ ok: true });

  const { jobs } = await rig.ended();
  expect(jobs[0]).toMatchObject({ agent: 'other', review: { words: 'Neater' } });
  expect(rig.status()).toMatch(/^\?\? other-\d.txt$/);
});
