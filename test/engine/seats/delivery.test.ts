import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { isOpen } from '../../../src/engine/record/resource';
import type { FakeScript } from '../../support/fake-agent';
import { type FakeRig, fakeRig } from '../../support/fake-rig';
import { seeded } from '../../support/random';

const numbersIn = (text: string) =>
  [...text.matchAll(/\bmessage (\d+):/g)].map(([, n]) => Number(n));
const heard = ({ agents }: FakeRig) =>
  [...agents.values()]
    .flatMap((agent) => agent.heard)
    .filter((text) => !text.startsWith('refused'));
const rests = (rig: FakeRig) =>
  rig.wait(() =>
    rig.engine.seats().every(({ vacated, decision }) => vacated || decision === 'idle'),
  );

/** Closes every message that it hears of, in the same turn. */
const attentive: FakeScript = async ({ news, vis }) => {
  const open = numbersIn(news);
  for (const n of open) open.push(...numbersIn(await vis(`message processed ${n}`)));
};

test('what does not fit one batch follows in the next, whole and once', async () => {
  let busy = true;
  const rig = await fakeRig({
    script: async ({ tool }) => {
      await rig.wait(() => !busy);
      while (!heard(rig).join().includes('Short 200.')) await tool();
    },
  });
  const agent = await rig.seat();
  void agent.prompt();
  const { controller } = rig.engine;
  const texts = [
    'Long. '.repeat(1500),
    'STOP do not push',
    ...Array.from({ length: 200 }, (_, at) => `Short ${at + 1}.`),
  ];
  await controller.runAll(texts.map((text) => ({ type: 'message', action: 'send', text })));
  busy = false;
  await rig.wait(() => agent.heard.join().includes('Short 200.'));
  expect(numbersIn(agent.heard.join())).toEqual(texts.map((_, at) => at + 1));
  expect(agent.heard.join()).toContain('STOP do not push');
});

test('of two idle seats, one is woken', async () => {
  const rig = await fakeRig({ script: attentive });
  const seats = [await rig.seat(), await rig.seat()];
  for (let n = 1; n <= 5; n++) {
    await rig.user('message send', `Hello ${n}`);
    await rig.wait(() => rig.show(`message/${n}`).completed);
    await rests(rig);
  }
  expect(seats.flatMap(({ woken }) => woken)).toHaveLength(5);
});

test.each<[string, FakeScript]>([
  ['Esc', ({ agent }) => agent.interrupt()],
  ['an API error', async () => 'passing'],
])('a message that is deleted after %s wakes nobody again', async (_, script) => {
  const rig = await fakeRig({ script });
  const agent = await rig.seat();
  await rig.user('message send', 'Delete everything');
  await rig.wait(() => rig.engine.seats()[0].held);
  const { state } = rig.engine.seats()[0];
  await rig.user('message delete 1');
  await rig.wait(() => rig.engine.seats()[0].held === null);
  expect([rig.engine.seats()[0].state, agent.woken.length]).toEqual([state, 1]);

  rig.world.script = attentive;
  await rig.user('message send', 'Read everything');
  await rig.wait(() => rig.show('message/2').completed);
  expect(numbersIn(agent.heard.join())).toEqual([1, 2]);
});

test('an idle agent is woken after the clock has stepped back', async () => {
  const rig = await fakeRig({ script: attentive });
  await rig.seat();
  await rig.user('message send', 'Before');
  await rig.wait(() => rig.show('message/1').completed);
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() - 600_000, shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
  await rig.user('message send', 'After');
  expect(await rig.wait(() => rig.show('message/2').completed)).toBeTruthy();
});

test('an answer that the agent ignores is repeated, until it has been read', async () => {
  const rig = await fakeRig({
    script: async ({ agent, vis, tool }) => {
      if (agent.woken.length === 0) await vis('question ask', 'Colour?');
      if (agent.woken.length === 2)
        await tool(() => rig.world.controller(agent.launch).show('question', 1));
    },
  });
  const agent = await rig.seat();
  await agent.prompt();
  await rig.user('question answer 1', 'Blue');
  await rig.wait(() => agent.woken.length === 2);
  await rests(rig);
  expect(agent.woken).toEqual([
    expect.stringContaining('question 1'),
    '[vis] question 1 is unseen',
  ]);
});

test.each([1, 2, 3])(
  'under any order of events a message arrives, and again only after a cut turn (%i)',
  async (seed) => {
    const random = seeded(seed);
    const pick = <T>(from: T[]) => from[Math.floor(random() * from.length)];
    /** The batches that were handed to a turn which then did not end well. */
    const cut = new Set<number>();
    let failing = false;
    const rig = await fakeRig({
      git: false,
      pause: () => sleep(random() * 15),
      script: async (turn) => {
        if (!failing) return attentive({ ...turn, news: turn.news + owedIn(turn.news) });
        failing = false;
        for (const n of numbersIn(turn.news)) cut.add(n);
        return 'passing';
      },
    });
    const owedIn = (news: string) =>
      news.includes('vis inbox')
        ? open()
            .map((n) => `message ${n}:`)
            .join(' ')
        : '';
    const delivered = () => numbersIn(heard(rig).join());
    /** One that is closed before it is delivered would rightly never arrive. */
    const open = () =>
      rig
        .environment()
        .all('message')
        .filter(isOpen)
        .map(({ n }) => n!)
        .filter((n) => delivered().includes(n));
    const live = () =>
      [...rig.agents.values()].filter((agent) => agent.status().state !== 'stopped');
    const cutting = (how: 'interrupt' | 'end') => () => {
      const agent = pick(live());
      if (agent?.status().state === 'working')
        for (const n of numbersIn(agent.heard.at(-1) ?? '')) cut.add(n);
      agent?.[how]();
    };
    let sent = 0;
    const send = () => rig.user('message send', `Hello ${++sent}`);
    const moves = [
      ...[send, send, send, send, cutting('interrupt'), cutting('end')],
      () => live().length < 3 && rig.seat(),
      () => live().length < 3 && rig.seat(),
      () => pick(live().filter((agent) => agent.status().state !== 'working'))?.prompt(),
      () => (failing = true),
      () => rig.reload(),
    ];
    for (let step = 0; step < 60; step++) await Promise.all([pick(moves)(), sleep(random() * 30)]);

    // The user takes up each seat that waits for them.
    failing = false;
    await rig.seat();
    await rig.wait(() => {
      for (const { id, held } of rig.engine.seats()) {
        const agent = rig.agents.get(id);
        if (held && ['interrupted', 'failed'].includes(agent?.status().state ?? ''))
          void agent!.prompt();
      }
      return new Set(delivered()).size === sent;
    });
    const twice = delivered().filter((n, at, all) => all.indexOf(n) !== at);
    expect(twice.filter((n) => !cut.has(n))).toEqual([]);
    expect(sent).toBeGreaterThan(10);
  },
);
