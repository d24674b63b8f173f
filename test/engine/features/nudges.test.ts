import { expect, test } from 'vitest';
import { BatchFiles } from '../../../src/engine/agents/hook/batch-files';
import { SeatHook } from '../../../src/engine/agents/hook/seat-hook';
import { seatFolder } from '../../../src/engine/agents/hook/seat-folder';
import { readText } from '../../../src/engine/system/files';
import type { FakeAgent } from '../../support/fake-agent';
import { fakeRig } from '../../support/fake-rig';

test('an agent that does nothing gets three nudges, then a pause that survives a reload', async () => {
  const rig = await fakeRig({ git: false, script() {} });
  const nudges = () => rig.environment().all('nudge').length;
  await rig.engine.setAuto(true);
  const agent = await rig.seat();
  await rig.user('todo add', 'Never done');
  await rig.wait(() => rig.needs().some(({ kind }) => kind === 'parked'));
  expect(agent.woken).toEqual([
    '[vis] todo 1 is ready',
    ...Array(3).fill('[vis] todo 1 is still open'),
  ]);

  await rig.reload();
  rig.engine.owner!.seats.poke();
  await rig.wait(() => rig.engine.seats()[0].decision.startsWith('paused: 3 nudges'));
  expect(nudges()).toBe(4);
  await rig.user('todo comment 1', 'Please do it');
  await rig.wait(() => nudges() > 4);
});

test.each([2, 3, 4, 5, 6, 7])(
  'a turn that fails within a tick, at look %i, gets all three retries and no early halt',
  async (look) => {
    const rig = await fakeRig({
      git: false,
      timing: { wakeGap: 150, retryGaps: [0, 0, 0] },
      script: async ({ agent }) => (agent.woken.length > 1 ? 'passing' : new Promise(() => {})),
    });
    await rig.engine.setAuto(true);
    const agent = await rig.seat();
    await rig.user('message create', 'Hello');
    await rig.wait(() => agent.heard.some((text) => text.includes('Hello')));
    const status = agent.status.bind(agent);
    const halts = new Set<string>();
    let looks = 0;
    // An agent in another process can fail between any two looks at it.
    agent.status = () => {
      const { halt, decision } = rig.engine.seats()[0];
      if (halt) halts.add(decision);
      if (++looks === look) {
        new SeatHook(agent.launch.folder, {}).handle({ what: 'turn-failed', error: 'busy' });
        agent.set({ state: 'failed', failure: 'passing', why: 'busy' });
      }
      return status();
    };
    await rig.wait(() => (agent.set({}), halts.has('gave up after 3 retries')));
    expect(agent.woken.filter((line) => line.includes('after the error'))).toHaveLength(3);
    expect([...halts]).toEqual(['gave up after 3 retries']);
  },
);

test('a reminder starts no turn, and rides with the next prompt', async () => {
  const rig = await fakeRig({ git: false, script() {} });
  const agent = await rig.seat();
  await rig.user('reminder create', 'Run the linter');
  await agent.prompt();
  await rig.wait(() => rig.environment().open('nudge').length === 1 && isOffered(agent));
  await agent.prompt();
  expect(agent.heard.at(-1)).toContain('Standing reminders:\n- Run the linter');
  expect(agent.woken).toEqual([]);
});

test('a trigger from the settings fires by tool uses, inside the turn', async () => {
  const heard: string[] = [];
  const rig = await fakeRig({
    git: false,
    async script({ agent, tool }) {
      heard.push(await tool(), await tool());
      await rig.wait(() => isOffered(agent));
      heard.push(await tool());
    },
  });
  rig.write({
    'settings.json': JSON.stringify({ triggers: { reminders: { every: 2, unit: 'uses' } } }),
  });
  await rig.user('reminder create', 'Small steps');
  await rig.wait(() => rig.engine.environment.settings.triggers.reminders);
  await (await rig.seat()).prompt();
  expect(heard.map((text) => text.includes('Standing reminders'))).toEqual([false, false, true]);
});

test('a claim is released when its seat ends', async () => {
  const rig = await fakeRig({ git: false, script: () => new Promise(() => {}) });
  await rig.user('todo add', 'Claimed');
  const agent = await rig.seat();
  await rig.agent(agent.launch.seat)('todo start 1');
  expect(rig.next()).toBeNull();
  agent.end('it was killed');
  expect(await rig.wait(() => rig.next())).toBe(1);
});

/** Whether the reminders wait for the agent's next hook. */
function isOffered({ launch }: FakeAgent) {
  const batches = new BatchFiles(seatFolder(launch.folder).batches);
  return batches
    .list('ready')
    .some((id) => readText(batches.path(id, 'ready'))?.includes('Standing reminders'));
}

test('a seat is not reminded of its approved plan once that is abandoned', async () => {
  const rig = await fakeRig({
    git: false,
    script: async () => void (await rig.user('plan abandon 1')),
  });
  const agent = await rig.seat();
  await rig.plan([[]]);
  await rig.wait(() => rig.show('plan/1').data.status === 'abandoned');
  await rig.wait(() => rig.engine.seats()[0].decision === 'idle');
  expect([agent.woken.length, rig.environment().all('nudge')]).toEqual([1, []]);
});
