import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { trackRecords } from '../../../src/engine/runs/view';
import { FAKE } from '../../support/fake-agent';
import { fakeRig, worker } from '../../support/fake-rig';
import { git } from '../../support/scratch';
import { settle, started, STRONG } from './simulation';

const HAPPY = { effect: 0, turn: 0 };

test('a to-do goes to the agent that it names, which gets no other', () => {
  const names = [null, 'strong', null];
  const world = started({ after: [null, null, null], names, options: { named: [STRONG] } });
  settle(world, HAPPY);
  expect(world.run.jobs.map(({ attempts }) => attempts[0].agent.name)).toEqual([
    'fake',
    'strong',
    'fake',
  ]);
});

test('a to-do that names an agent which the run lacks is parked, and the others go on', () => {
  const world = started({ after: [null, null], names: ['strong', null], options: {} });
  settle(world, HAPPY);
  expect([world.progress.status, ...world.progress.jobs.values()]).toMatchObject([
    'waiting',
    {
      stage: 'parked',
      why: { text: expect.stringContaining('"strong", which this run does not have') },
    },
    { stage: 'landed' },
  ]);
});

test('work that the second agent fails at too ends in one question', () => {
  const world = started({ after: [null], options: { escalate: STRONG } });
  settle(world, { effect: 6, turn: 0 });
  expect(world.run.jobs[0].attempts).toMatchObject([
    { agent: { name: 'fake' }, phase: { result: 'escalated' }, kept: expect.any(String) },
    { agent: { name: 'strong' }, question: { kind: 'returns' } },
  ]);
});

test('a run refuses to start for a to-do that names an unknown agent', async () => {
  const rig = await fakeRig();
  await rig.plan([[]]);
  await rig.user('todo update 1', undefined, { agent: 'codx' });
  await expect(rig.start()).rejects.toThrow(/todo 1 names its agent.*codx.*codex/);
});

test('after two failed tries another agent starts afresh, and is told what failed', async () => {
  const hadDraft: boolean[] = [];
  const script = worker((_, { agent }) => {
    if (agent.launch.seat.startsWith('fake')) return { 'draft.txt': `${Math.random()}` };
    hadDraft.push(existsSync(join(agent.launch.cwd, 'draft.txt')));
    return { 'right.txt': '' };
  });
  const rig = await fakeRig({ script });
  await rig.plan([[]]);
  const check = 'if test -f draft.txt; then echo only a draft; false; fi';
  await rig.start({ check, land: 'branch', escalate: { ...FAKE, name: 'strong' } });

  const { jobs, branch } = await rig.ended();
  expect(jobs[0].attempts).toEqual([
    { agent: 'fake', result: 'escalated' },
    { agent: 'strong', result: 'landed' },
  ]);
  expect(trackRecords(rig.engine.workspace.state)).toMatchObject([
    { agent: 'fake', tried: 1, firstTry: 0, costPerLanded: null },
    { agent: 'strong', tried: 1, firstTry: 1 },
  ]);
  expect(hadDraft).toEqual([false]);
  const heard = [...rig.agents].find(([seat]) => seat.startsWith('strong'))![1].heard.join();
  expect(heard).toMatch(/went back 2 times[^]*did 1[^]*only a draft/);
  expect(git(rig.root, 'ls-tree', '--name-only', branch!)).toBe('README.md\nright.txt');
});
