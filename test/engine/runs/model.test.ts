import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isOpenAttempt } from '../../../src/engine/runs/model/attempt';
import { warningsOf } from '../../../src/engine/runs/model/evidence';
import { LIMITS, maxUnderWay } from '../../../src/engine/runs/model/limits';
import { reduce } from '../../../src/engine/runs/model/reduce';
import { isOver } from '../../../src/engine/runs/model/job';
import {
  AGENT,
  type Move,
  play,
  type Setting,
  settle,
  type Simulation,
  started,
  STRONG,
} from './simulation';

const SEEDED = { seed: 1, numRuns: 300 };

const settings: fc.Arbitrary<Setting> = fc.record({
  after: fc
    .array(fc.option(fc.nat(), { freq: 2 }), { minLength: 1, maxLength: 8 })
    .map((all) => all.map((earlier, n) => (earlier === null || n === 0 ? null : earlier % n))),
  options: fc.record({
    atOnce: fc.integer({ min: 1, max: 3 }),
    attempts: fc.constantFrom(1, 1, 2, 3),
    check: fc.constantFrom('test', 'test', null),
    reviewer: fc.constantFrom(null, AGENT),
    escalate: fc.constantFrom(null, null, STRONG),
    review: fc.boolean(),
    budget: fc.constantFrom(null, 4),
    preflight: fc.boolean(),
  }),
  checkEach: fc.constantFrom(false, false, true),
});

const UNATTENDED = [...Array(12).fill('finish'), ...Array(6).fill('turn'), 'crash', 'disturb'];
const BY_USER = [
  'accept',
  'accept',
  'retry',
  'send-back',
  'skip',
  'answer',
  'answer',
  'pick',
  'try-several',
];
const movesOf = (kinds: string[], luck = fc.nat(9)): fc.Arbitrary<Move[]> =>
  fc.array(fc.tuple(fc.constantFrom(...kinds), fc.nat(50), luck), {
    minLength: 50,
    maxLength: 600,
    size: 'max',
  });

function assertWithinLimits({ run, begun, busy, violations }: Simulation) {
  const most = {
    'start-agent': LIMITS.starts,
    'start-reviewer': LIMITS.reviews,
    prompt: LIMITS.prompts,
    check: LIMITS.checks,
  };
  const problems = [...violations];
  for (const [todo, effects] of begun)
    for (const [effect, limit] of Object.entries(most))
      if (effects.filter((each) => each === effect).length > limit)
        problems.push(`${todo}: ${effect}`);
  const merging = [...busy.values()].filter((each) => ['check', 'land'].includes(each.do));
  if (merging.length > 1) problems.push('two jobs hold the merge lock');
  const open = run.jobs
    .filter(({ todo }) => !run.fixes.includes(todo))
    .filter(({ attempts }) => attempts.some(isOpenAttempt));
  if (open.length > maxUnderWay(run.options.atOnce, true)) problems.push('too many are under way');
  if (problems.length > 0) throw new Error(problems.join('; '));
}

test('under any order of events, agent starts, prompts and checks stay within their limits', () =>
  fc.assert(
    fc.property(settings, movesOf([...UNATTENDED, ...BY_USER]), (setting, moves) => {
      const world = started(setting);
      for (const move of moves) {
        play(world, move);
        assertWithinLimits(world);
      }
    }),
    SEEDED,
  ));

test.each([
  ['crashes', { effect: 0, turn: 9 }, 'has ended'],
  ['does nothing', { effect: 0, turn: 7 }, `after ${LIMITS.prompts} prompts`],
  ['deletes its fork', { effect: 0, turn: 6 }, 'fork deleted'],
  ['fails the check', { effect: 6, turn: 0 }, 'failed its check, after 4 tries'],
  ['weakens the tests', { effect: 0, propose: 7, turn: 0 }, 'weakens its tests'],
])('an agent that always %s ends in one question', (_, luck, text) => {
  const world = started({ after: [null], options: {} });
  settle(world, luck, () => assertWithinLimits(world));
  expect(world.progress).toMatchObject({ status: 'waiting', question: null });
  expect(world.run.jobs[0].attempts.at(-1)!.question!.text).toContain(text);
});

test('a job that has landed says that only its fork is left to remove', () => {
  const world = started({ after: [null], options: {} });
  const said = new Set<string | undefined>();
  settle(world, { effect: 0, turn: 0 }, () => {
    const [job] = world.run.jobs;
    if (job.landed && !isOver(job)) said.add(world.progress.jobs.get(job.todo)?.why?.kind);
  });
  expect([...said]).toEqual(['cleanup']);
});

test('whatever is not moving needs the user, and goes on to its end with their answers', () =>
  fc.assert(
    fc.property(settings, movesOf([...UNATTENDED, ...BY_USER]), (setting, moves) => {
      const world = started(setting);
      for (const move of moves) play(world, move);
      for (let answers = 0; ; answers++) {
        settle(world, { effect: 0, turn: 0 });
        if (world.run.ended !== null) return;
        expect([world.progress.status, answers < 100]).toEqual(['waiting', true]);
        const decides = (_: unknown, at: number) =>
          world.decideJob(at, 'accept') ||
          [1, 2, 3].some((attempt) => world.decideJob(at, 'accept', { attempt })) ||
          world.decideJob(at, 'retry');
        expect(world.answerRun(0) || world.run.jobs.some(decides)).toBe(true);
        world.tick();
      }
    }),
    SEEDED,
  ));

test('whenever a run is stopped, work has landed once or is kept, and the run says which', () =>
  fc.assert(
    fc.property(settings, movesOf([...UNATTENDED, ...BY_USER]), (setting, moves) => {
      const world = started(setting);
      for (const move of moves) play(world, move);
      const unlanded = [...world.forks].filter(([, { work }]) => work > 0).map(([id]) => id);
      if (world.run.ended === null) world.apply({ type: 'RunDecided', decision: { is: 'stop' } });
      world.tick();
      settle(world, { effect: 0, turn: 0 });

      const { run, landings, forks, seats, violations } = world;
      expect([run.ended, run.jobs.every(isOver), forks.size, violations]).toEqual([1, true, 0, []]);
      expect([...seats.values()].filter((seat) => 'halt' in seat)).toEqual([]);
      const landed = run.jobs.filter(({ end }) => end === 'landed').map(({ todo }) => todo);
      expect(landings.map(({ todo }) => todo).sort()).toEqual(landed.sort());
      for (const { fork, phase, kept } of run.jobs.flatMap(({ attempts }) => attempts)) {
        const hasLanded = 'result' in phase && phase.result === 'landed';
        if (unlanded.includes(fork) && !hasLanded) expect(kept).toBe(`refs/vis/${fork}`);
      }
    }),
    SEEDED,
  ));

test('with no user, only work that passed the check lands, and a run ends at a tree that passed', () =>
  fc.assert(
    fc.property(settings, movesOf(UNATTENDED), ({ options, ...setting }, moves) => {
      const world = started({ ...setting, options: { ...options, check: 'test', review: false } });
      const hasPassed = (tree: string) =>
        [...world.passedTrees].some(
          (passed) => passed === tree || (!setting.checkEach && passed.startsWith(`${tree}+`)),
        );
      for (const move of moves) play(world, move);
      settle(world, { effect: 0, turn: 0 });
      expect(world.landings.filter(({ tree }) => !hasPassed(tree))).toEqual([]);
      const last = world.landings.at(-1)?.tree;
      if (last === undefined || world.run.preflight.state.is === 'failed') return;
      if (last === world.target) expect(world.passedTrees).toContain(last);
      for (const { landed } of world.run.jobs) if (landed) expect(landed.check).toBe('passed');
    }),
    SEEDED,
  ));

test('work with a secret or a weakened test lands only by the user, and with a warning', () =>
  fc.assert(
    fc.property(settings, movesOf([...UNATTENDED, ...BY_USER]), (setting, moves) => {
      const world = started(setting);
      for (const move of moves) play(world, move);
      for (const { todo, attempts, landed } of world.run.jobs) {
        const attempt = attempts.at(-1);
        if (!landed || !attempt) continue;
        const kinds = warningsOf(attempt, landed.check, landed.check !== null).map(
          ({ kind }) => kind,
        );
        const hasSecret = world.unsound.has(`secret ${attempt.inspected}`);
        const isWeakened = world.unsound.has(`weakened ${attempt.inspected}`);
        expect([kinds.includes('secret'), kinds.includes('tests-removed')]).toEqual([
          hasSecret,
          isWeakened,
        ]);
        const wasAccepted = world.log.some(
          (event) =>
            event.type === 'JobDecided' && event.todo === todo && event.decision.is === 'accept',
        );
        if (hasSecret || (isWeakened && landed.check !== null)) expect(wasAccepted).toBe(true);
      }
    }),
    SEEDED,
  ));

test('a run is what its stored events make of it', () =>
  fc.assert(
    fc.property(settings, movesOf([...UNATTENDED, ...BY_USER]), (setting, moves) => {
      const world = started(setting);
      for (const move of moves) play(world, move);
      const stored = JSON.parse(JSON.stringify(world.log));
      expect(stored.reduce(reduce, JSON.parse(JSON.stringify(world.first)))).toEqual(world.run);
    }),
    { ...SEEDED, numRuns: 50 },
  ));

test('a check that fails on the base starts no agent, and is one question', () => {
  const world = started({ after: [null, null, null], options: {} });
  settle(world, { effect: 7, turn: 0 });
  expect([world.seats.size, world.forks.size]).toEqual([0, 0]);
  expect(world.progress).toMatchObject({ status: 'waiting', question: { kind: 'preflight' } });
});

test('the result of a check that the user has overtaken is dropped', () => {
  const world = started({ after: [null], options: {} });
  const running = () => [...world.busy.values()][0];
  while (running()?.do !== 'check') play(world, running() ? ['finish', 0, 0] : ['turn', 0, 0]);
  world.decideJob(0, 'send-back');
  world.finish(running(), 6);
  expect(world.run.jobs[0].attempts[0]).toMatchObject({ check: null, returns: [{ by: 'user' }] });
});

test('a new check does not inherit the time limit of the old one', () => {
  const world = started({ after: [null], options: {} });
  play(world, ['finish', 0, 0]);
  expect(world.run.preflight.checkMs).toBe(1);
  world.apply({ type: 'RunDecided', decision: { is: 'change', chosen: { check: 'slow' } } });
  expect(world.run.preflight.checkMs).toBeNull();
});

test('an agent that has used nothing yet does not make the cost unknown', () => {
  const world = started({ after: [null], options: { budget: 5 } });
  while (world.seats.size === 0) play(world, ['finish', 0, 0]);
  const [{ fork, version, sessions }] = world.run.jobs[0].attempts;
  const session = { ...sessions[0], usage: { tokens: 0, cost: null } };
  world.apply({ type: 'SessionChanged', todo: 'todo/0', fork, version, session });
  settle(world, { effect: 0, turn: 0 });
  expect(world.progress.status).toBe('done');
});

test('a job that is tried again no longer asks to be, so its step is not cut short for ever', () => {
  const world = started({ after: [null], options: {} });
  play(world, ['finish', 0, 0]);
  const [{ fork, version }] = world.run.jobs[0].attempts;
  const delay = { kind: 'git', text: 'The workspace is on another branch.' } as const;
  world.apply({ type: 'Delayed', todo: 'todo/0', fork, version, delay });
  expect([world.decideJob(0, 'retry'), world.decideJob(0, 'retry')]).toEqual([true, false]);
});
