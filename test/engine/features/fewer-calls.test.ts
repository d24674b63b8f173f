import { expect, test } from 'vitest';
import { setAuto } from '../../../src/engine/resources/settings/auto';
import { fakeRig, todoIn } from '../../support/fake-rig';
import { scratchRecord } from '../../support/record';

const OUTLINE = '# Cart\n\n- [ ] Sum\n  - [ ] In cents\n- [ ] Show\n';

test('edits, new to-dos, rules and pins wake nobody, and ride along with what changed', async () => {
  const rig = await fakeRig({ git: false, script: ({ say }) => say('Noted.') });
  const agent = await rig.seat();
  await rig.user('todo add', 'Fix login');
  await rig.user('todo update 1', undefined, { priority: 'low' });
  await rig.user('todo update 1', undefined, { priority: 'high' });
  await rig.user('todo update 1', undefined, { labels: 'ui' });
  for (const type of ['rule', 'pin', 'doc']) await rig.user(`${type} create`, `A ${type}`);
  await rig.user('plan create', 'Cart');
  await rig.wait(() => rig.engine.seats()[0].decision === 'idle');
  await rig.user('message send', 'Hello');
  await rig.wait(() => rig.show('message/1').completed);

  expect(agent.woken).toEqual(['[vis] new message 1']);
  const news = agent.heard.join('\n');
  for (const part of ['priority is now high', 'labels is now ui', 'A rule', 'A pin', 'A doc'])
    expect(news).toContain(part);
  expect(news).not.toContain('twice');
  expect(rig.show('message/1').comments).toMatchObject([
    { title: 'Noted.', data: { author: 'agent' } },
  ]);
});

test('last words are no second reply, and none to a message that came in mid-turn', async () => {
  const rig = await fakeRig({
    git: false,
    async script({ news, vis, tool, say }) {
      if (!news.includes('First')) return;
      await vis('message reply 1', 'By hand');
      await rig.user('message send', 'Second');
      while (!(await tool()).includes('Second'));
      say('Done with the first.');
    },
  });
  const agent = await rig.seat();
  await rig.user('message send', 'First');
  await rig.wait(() => agent.woken.includes('[vis] message 2 is unprocessed'));
  expect([1, 2].map((n) => rig.show(`message/${n}`).comments.map(({ title }) => title))).toEqual([
    ['By hand'],
    [],
  ]);
});

test('only a batch whose turn died is marked as a repeat', async () => {
  let turns = 0;
  const rig = await fakeRig({
    git: false,
    script: async ({ say }) => (turns++ === 0 ? 'lasting' : say('Here.')),
  });
  const agent = await rig.seat();
  await rig.user('message send', 'Hello');
  await rig.wait(() => rig.engine.seats()[0].state === 'failed');
  await rig.user('message send', 'Again');
  await rig.wait(() => rig.show('message/1').completed);
  const batches = agent.heard.filter((text) => text.includes('Hello'));
  expect(batches.map((text) => text.includes('do not act on it twice'))).toEqual([false, true]);
});

test('each verdict and answer gives the next step', async () => {
  const rig = await fakeRig({ git: false, script() {} });
  const agent = await rig.seat();
  const hears = (text: string) => rig.wait(() => agent.heard.some((each) => each.includes(text)));
  await rig.typed('plan write --propose', OUTLINE, agent.launch.seat);
  await rig.user('plan reject 1', 'Shorter');
  await hears('Shorter\nTo revise it, give the whole outline to `vis plan write 1 --propose`');
  await rig.user('plan approve 1');
  await hears('`vis todo start 1`:\n- todo 1: Sum\n- todo 2: Show');
  await rig.agent(agent.launch.seat)('question ask', 'Which?', { todo: '2' });
  await rig.user('question answer 1', 'Both');
  await hears(
    'The user answered question 1: Which?\nAnswer: Both\nReady, to begin with `vis todo start 2`',
  );
});

test('under auto each to-do takes one call, the plan goes first, and its last words reach the Inbox', async () => {
  const calls: number[] = [];
  const rig = await fakeRig({
    git: false,
    async script({ agent, news, tool, say }) {
      for (let n = todoIn(news), reply = ''; n; n = todoIn(reply)) {
        calls.push(n);
        expect(rig.environment().open('work')).toMatchObject([
          { data: { todo: rig.show(`todo/${n}`).ref } },
        ]);
        await tool(
          async () =>
            (reply = await rig.typed(`todo done ${n} Done --tick all`, '', agent.launch.seat)),
        );
      }
      say('The cart sums.');
    },
  });
  await rig.user('todo add', 'Old and urgent', { priority: 'critical' });
  await rig.typed('plan write', OUTLINE);
  await rig.user('plan approve 1', undefined, {}, { note: { quiet: true } });
  await rig.engine.setAuto(true);
  const agent = await rig.seat();
  const [message] = (await rig.wait(
    () => rig.environment().all('message').length > 0 && rig.environment().all('message'),
  )) as never[];

  expect(calls).toEqual([2, 3, 1]);
  expect(agent.woken).toEqual(['[vis] todo 2 is ready']);
  expect(agent.heard.join()).toContain('- [ ] (1) In cents');
  expect(message).toMatchObject({
    title: 'The cart sums.',
    refs: [rig.show('plan/1').ref],
    data: { author: 'agent' },
  });
});

test('auto that is limited to a plan leaves the backlog, and without auto nothing is started', async () => {
  const { typed, user, environment, show } = scratchRecord();
  await typed('plan write', `${OUTLINE}- [ ] Pay\n`);
  await user('plan approve 1');
  await user('todo add', 'Backlog');
  expect(await typed('todo done 1', '', 'a')).toContain('Ready, and not started: todo 2');
  await setAuto(environment(), true, show('plan/1').ref);
  expect(await typed('todo done 2', '', 'a')).toContain('started already, is todo 3');
  await typed('todo done 3', '', 'a');
  expect(environment().open('work')).toEqual([]);
});
