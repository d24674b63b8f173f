import { expect, test } from 'vitest';
import { scratchRecord } from '../../support/record';

async function withTodos(...sets: Record<string, string>[]) {
  const record = scratchRecord();
  for (const set of sets) await record.user('todo add', 'Step', set);
  return record;
}

test('next is the most urgent ready to-do, and of those the oldest', async () => {
  const { next, user, events } = await withTodos(
    { priority: 'low' },
    {},
    {},
    { priority: 'critical', after: '1,2' },
  );
  const order = [];
  for (let n = next(); n !== null; n = next()) order.push((await user(`todo done ${n}`)).n);
  expect(order).toEqual([2, 3, 1, 4]);
  expect(events()).toHaveLength(8);
});

test('a cycle is refused and named', async () => {
  const { user } = await withTodos({}, { after: '1' }, { after: '2' });
  const after = (n: string) => user('todo update 1', undefined, { after: n });
  await expect(after('3')).rejects.toThrow('todo 1 after todo 3 after todo 2 after todo 1');
  await expect(after('1')).rejects.toThrow('todo 1 after todo 1');
});

test('a broken to-do holds those after it, and one that is gone does not', async () => {
  const { next, write } = scratchRecord({ 'todo/002.md': '---\nafter: [1]\n---\n' });
  expect(next()).toBe(2);
  write({ 'todo/001.md': '---\n: [\n---\n' });
  expect(next()).toBeNull();
});

test('start claims a to-do and opens work, once; done ends that work', async () => {
  const { agent, next, environment } = await withTodos({}, {});
  await agent('a')('todo start 1');
  await agent('a')('todo start 1');
  expect(environment().all('work')).toMatchObject([{ data: { seat: 'a' }, completed: null }]);
  expect([next('a'), next('b')]).toEqual([1, 2]);
  await expect(agent('b')('todo start 1')).rejects.toThrow('claimed by a');
  await agent('a')('todo done 1', 'Fixed');
  expect(environment().all('work')).toMatchObject([{ outcome: 'Fixed' }]);
});

test('of several seats that start one to-do at once, one gets it', async () => {
  const { visAsync, environment } = await withTodos({});
  const start = (seat: string) => visAsync(['todo', 'start', '1'], { env: { VIS_SEAT: seat } });
  const results = await Promise.all([...'abcde'].map(start));
  expect(results.filter(({ ok }) => ok)).toHaveLength(1);
  expect(environment().all('work')).toHaveLength(1);
});

test('a block gives up the claim, and holds the to-do until it is lifted', async () => {
  const { agent, user, next, environment } = await withTodos({});
  await agent()('todo start 1');
  expect((await agent()('todo block 1', 'No key')).data.blocked).toBe('No key');
  expect([next(), environment().open('work')]).toEqual([null, []]);
  await expect(agent()('todo start 1')).rejects.toThrow('blocked (No key)');
  await user('todo unblock 1');
  expect(next()).toBe(1);
  await agent()('todo block 1', 'no');
  expect(next()).toBeNull();
});

test('a question holds its to-do, and the answer goes to the seat that asked', async () => {
  const { agent, user, next, events } = await withTodos({}, {});
  await agent('b')('question ask', 'Which?', { todo: '1', options: ['A, or so', 'B'] });
  expect(next()).toBe(2);
  expect(await user('question answer 1', 'B')).toMatchObject({
    outcome: 'B',
    data: { options: ['A, or so', 'B'] },
  });
  expect(events().at(-1)).toMatchObject({ type: 'question', to: 'b' });
  expect(next()).toBe(1);
});
