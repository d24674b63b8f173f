import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { RunOptions } from '../../../src/engine/runs/model/run';
import { fakeRig, worker } from '../../support/fake-rig';
import { git } from '../../support/scratch';
import { AGENT, play, type Setting, settle, type Simulation, started } from './simulation';

const HAPPY = { effect: 0, turn: 0 };

/** Whether the tree holds the first submission of this to-do. */
const holds = (tree: string, n: number) => new RegExp(`todo-${n}-\\w+@1\\b`).test(tree);

/** A run whose agents all submit at the same moment. */
function submitted(count: number, more: Partial<Setting> = {}, options: Partial<RunOptions> = {}) {
  const after = Array(count).fill(null);
  const world = started({ after, options: { atOnce: count, ...options }, ...more });
  world.apply({ type: 'AgentReady', agent: AGENT.name });
  while (world.busy.size > 0) play(world, ['finish', 0, 0]);
  for (const seat of world.promptable) world.turn(seat, 0);
  world.tick();
  return world;
}

function finishUntil(world: Simulation, isThere: () => boolean) {
  while (!isThere() && world.busy.size > 0) play(world, ['finish', 0, 0]);
}

const sentBack = ({ run }: Simulation) =>
  run.jobs.filter(({ attempts }) => attempts[0].returns.length > 0).map(({ n }) => n);

test.each([
  ['with no reviewer', {}],
  ['beside their reviews', { reviewer: AGENT }],
])('jobs that are ready together are checked once %s, and land one by one', (_, options) => {
  const world = submitted(6, {}, options);
  settle(world, HAPPY);
  expect([world.run.ended, world.landings.length]).toEqual([1, 6]);
  expect(world.checked).toEqual([world.target]);
});

test('with check_each, every commit is a tree that was checked', () => {
  const world = submitted(6, { checkEach: true });
  settle(world, HAPPY);
  expect(world.checked).toEqual(world.landings.map(({ tree }) => tree));
});

test.each([0, 1, 2, 3, 4, 5])(
  'of six, only the bad job %i goes back, in no more checks than one at a time',
  (bad) => {
    const [batched, each] = [false, true].map((checkEach) => {
      const world = submitted(6, { checkEach, fails: (tree) => holds(tree, bad) });
      settle(world, HAPPY);
      expect([world.run.ended, sentBack(world)]).toEqual([1, [bad]]);
      expect(world.landings.filter(({ tree }) => holds(tree, bad))).toEqual([]);
      return world.checked.length;
    });
    expect(batched).toBeLessThanOrEqual(each);
  },
);

test.each([3, 5])(
  'with %i of six jobs that never pass, batches cost at most six checks more',
  (bad) => {
    const [batched, each] = [false, true].map((checkEach) => {
      const world = submitted(6, {
        checkEach,
        fails: (tree) => new RegExp(`todo-[0-${bad - 1}]-`).test(tree),
      });
      settle(world, HAPPY);
      const questions = world.run.jobs.flatMap(({ attempts }) => attempts[0].question?.kind ?? []);
      expect(questions).toEqual(Array(bad).fill('returns'));
      return world.checked.length;
    });
    expect(batched).toBeLessThanOrEqual(each + 6);
  },
);

test('a batch that fails once, and then passes on the same files, is marked flaky', () => {
  let runs = 0;
  const world = submitted(2, { fails: (tree) => holds(tree, 1) && runs++ === 0 });
  settle(world, HAPPY);
  expect([sentBack(world), world.run.jobs[1].attempts[0].check!.flaky]).toEqual([[], true]);
});

test('dropping the check does not make a pass of a branch that failed it', () => {
  const world = submitted(2, {
    fails: (tree) => holds(tree, 0) && !holds(tree, 1) && world.run.options.check !== null,
  });
  finishUntil(world, () => world.landings.length > 0);
  world.decideJob(1, 'skip');
  world.tick();
  settle(world, HAPPY);
  world.apply({ type: 'RunDecided', decision: { is: 'change', chosen: { check: null } } });
  world.tick();
  settle(world, HAPPY);
  expect([world.run.ended, world.run.jobs[0].landed!.check]).toEqual([1, 'waived']);
});

test('of two jobs that fail only together, the first lands and the second goes back', () => {
  const world = submitted(6, { fails: (tree) => holds(tree, 1) && holds(tree, 4) });
  settle(world, HAPPY);
  expect([world.run.ended, sentBack(world)]).toEqual([1, [4]]);
});

test('nothing of a batch lands while a reviewer may still send part of it back', () => {
  const world = submitted(2, {}, { reviewer: AGENT });
  finishUntil(world, () => false);
  play(world, ['turn', 0, 0]);
  finishUntil(world, () => false);
  expect([world.checked.length, world.landings]).toEqual([1, []]);

  play(world, ['turn', 0, 5]);
  finishUntil(world, () => world.landings.length > 0);
  expect(world.passedTrees).toContain(world.landings[0].tree);
});

test.each([
  ['passes', () => false, 'done', 'passed'],
  ['fails', (tree: string) => holds(tree, 0) && !holds(tree, 1), 'waiting', 'unconfirmed'],
])(
  'a branch left with half of a batch is checked before the run ends, and %s',
  (_, fails, status, check) => {
    const world = submitted(2, { fails });
    finishUntil(world, () => world.landings.length > 0);
    world.decideJob(1, 'skip');
    world.tick();
    settle(world, HAPPY);
    expect([world.progress.status, world.run.jobs[0].landed!.check]).toEqual([status, check]);
    expect(world.progress.question?.kind).toBe(status === 'done' ? undefined : 'preflight');
  },
);

test('in git, a batch with one bad job lands a commit for each other, and only its agent hears', async () => {
  const script = worker((n, { news }) => ({
    [`${n}.txt`]: n === 3 && !news.includes('failed') ? 'bad' : 'good',
  }));
  const rig = await fakeRig({ script });
  await rig.plan([[], [], [], [], []]);
  // The first check waits for the gate, by when all the other jobs are ready.
  const gate = join(rig.home, 'gate');
  const check = `ls *.txt || exit 0; until test -f '${gate}'; do sleep 0.1; done; ! grep bad *.txt`;
  await rig.start({ check, land: 'branch', atOnce: 5 });
  await rig.wait(() =>
    rig.latest().jobs.every(({ attempts }) => attempts[0]?.phase.is === 'proposed'),
  );
  writeFileSync(gate, '');

  const { jobs, branch } = await rig.ended();
  expect(jobs.map(({ check, returns }) => [check, returns.length])).toEqual(
    [0, 0, 1, 0, 0].map((returns) => ['passed', returns]),
  );
  for (const { n, landed } of jobs)
    expect(git(rig.root, 'show', '--format=', '--name-only', landed!.commit!)).toBe(`${n}.txt`);
  expect(git(rig.root, 'log', '-p', branch!)).not.toMatch(/^\+bad/m);
  expect(jobs.some(({ checkedWith }) => checkedWith.length > 0)).toBe(true);
  expect(rig.environment().read('report/1').body).toContain('Checked together with: todo');
});
