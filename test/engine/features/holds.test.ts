import { expect, test } from 'vitest';
import { scratchRecord } from '../../support/record';

test.each([
  ['todo done 2', undefined, {}, 'comes after todo 1'],
  ['todo done 3', undefined, {}, 'which is a draft'],
  ['todo update 3', undefined, { plan: '' }, 'Only the user may release it'],
  ['todo start 3', undefined, { plan: '' }, 'which is a draft'],
  ['question reopen 1', undefined, {}, 'Only the user'],
  ['question update 1', undefined, { outcome: 'Yes' }, 'may not set "outcome"'],
  ['message update 1', 'Other words', {}, "the user's own words"],
])('an agent is refused %s %s %j, and the user is not', async (words, text, set, why) => {
  const { agent, user } = scratchRecord({
    'plan/001.md': '# Plan',
    'todo/001.md': '# First',
    'todo/002.md': '---\nafter: 1\n---\n',
    'todo/003.md': '---\nplan: 1\n---\n',
    'question/001.md': '---\ncompleted: 2026-01-01\noutcome: No\n---\n',
    'message/001.md': '---\nauthor: user\n---\nMine',
  });
  await expect(agent()(words, text, set)).rejects.toThrow(why);
  if (words !== 'todo start 3') await user(words, text, set);
});

test('an agent finishes what it had started, and may sort drafts', async () => {
  const { agent, user, show } = scratchRecord({ 'plan/001.md': '# A', 'plan/002.md': '# B' });
  for (const title of ['One', 'Two']) await agent()('todo add', title, { plan: 2 });
  await agent()('todo update 1', undefined, { plan: 1 });
  await user('plan approve 1');
  await agent()('todo start 1');
  await user('plan pause 1');
  await agent()('todo done 1', 'Built');
  expect(show('todo/1').outcome).toBe('Built');
});

test('a plan goes on to a to-do that joins a later phase, even once it has finished', async () => {
  const { user, next, show } = scratchRecord({ 'plan/001.md': '# Plan' });
  await user('plan approve 1');
  await user('todo add', 'Late', { plan: 1, phase: 2 });
  expect(next()).toBe(1);
  await user('todo done 1');
  await user('todo add', 'Later', { plan: 1, phase: 3 });
  expect(next()).toBe(2);
  await user('todo done 2');
  await user('todo add', 'Loose');
  expect(show('plan/1').data.status).toBe('done');
  await user('todo update 3', undefined, { plan: 1, phase: 4 });
  expect([next(), show('plan/1').data]).toMatchObject([3, { status: 'approved', phase: 4 }]);
});

test.each(['x---', ' ---', '---x', 'x\n---', '-x--', '--', 'some words---'])(
  'a blocked to-do whose header opens with %j is broken, and not ready',
  (opening) => {
    const { environment, next } = scratchRecord({
      'todo/001.md': `${opening}\ntitle: A\nblocked: Not yet\n---\nWords\n`,
      'doc/001.md': 'Notes\n---\nTodo: this\n\nMore\n---\n',
      'doc/002.md': '# Headers\n---\ntitle: An example\n---\n',
    });
    const problem = { path: expect.stringContaining('todo/001'), line: 1, broken: true };
    expect([next(), environment().problems()]).toMatchObject([null, [problem]]);
  },
);
