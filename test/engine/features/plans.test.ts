import { expect, test } from 'vitest';
import { scratchRecord } from '../../support/record';

const BRIEF = 'Do it.\n\n- [ ] step';

/** A proposed plan, with one to-do for each of `phases`. */
async function proposed(phases: number[], checkpoints = '') {
  const record = scratchRecord();
  const agent = record.agent();
  const { ref } = await agent('plan create', 'Plan', { checkpoints }, { brief: BRIEF });
  for (const phase of phases) await agent('todo add', 'Step', { plan: 1, phase });
  await agent('plan propose 1');
  return {
    ...record,
    agent,
    plan: () => record.show(ref).data,
    edit: (from: string, to: string) =>
      record.write({ [`${ref}.md`]: record.text(ref).replace(from, to) }),
  };
}

test('an approved plan advances as its to-dos close, and the last one completes it', async () => {
  const { user, agent, next, plan, show, events } = await proposed([1, 1, 3]);
  expect(next()).toBeNull();
  await expect(agent('todo start 1')).rejects.toThrow('plan 1, which is proposed');
  await user('plan approve 1');
  expect(events().at(-1)).toMatchObject({ action: 'approved', actor: 'user', to: 'claude-1' });
  await agent('todo done 1');
  expect([next(), plan().phase]).toEqual([2, 1]);
  await expect(agent('todo start 3')).rejects.toThrow('still at phase 1');
  await user('todo delete 2');
  expect([next(), plan().phase]).toEqual([3, 3]);
  await agent('todo done 3');
  expect(show('plan/1')).toMatchObject({ completed: expect.any(String), data: { status: 'done' } });
  await user('todo reopen 3');
  expect([next(), plan().status]).toEqual([3, 'approved']);
});

test('each checkpoint waits for the user, the last too', async () => {
  const { user, agent, next, plan } = await proposed([1, 2], '1,2');
  await user('plan approve 1');
  await agent('todo done 1');
  expect([next(), plan().status]).toEqual([null, 'paused']);
  await user('plan continue 1');
  expect(next()).toBe(2);
  await agent('todo done 2');
  expect(plan().status).toBe('paused');
  await user('plan continue 1');
  expect(plan().status).toBe('done');
});

test('a rejection makes it a draft again, with the notes as a comment', async () => {
  const { user, show } = await proposed([1]);
  await expect(user('plan reject 1')).rejects.toThrow('text is missing');
  await user('plan reject 1', 'Too large');
  expect(show('plan/1')).toMatchObject({
    data: { status: 'draft' },
    comments: [{ title: 'Too large' }],
  });
  await expect(user('plan continue 1')).rejects.toThrow('it is draft');
});

test.each(['pause', 'abandon', 'delete'])('"%s" holds its to-dos', async (word) => {
  const { user, next } = await proposed([1]);
  await user('plan approve 1');
  await user(`plan ${word} 1`);
  expect(next()).toBeNull();
});

test('a rewrite needs a new approval, and a ticked checkbox does not', async () => {
  const { user, agent, next, edit, show } = await proposed([1], '1');
  await user('plan approve 1');
  edit('[ ]', '[x]');
  expect(next()).toBe(1);
  edit('Do it.', 'Do more.');
  expect([next(), show('plan/1').approval]).toEqual([null, 'changed']);
  await user('plan approve 1');
  expect(next()).toBe(1);
  await agent('plan update 1', undefined, { checkpoints: '' });
  expect(next()).toBeNull();
});

test('"status: approved" in the file is no approval', async () => {
  const { agent, edit } = await proposed([1]);
  edit('proposed', 'approved');
  await expect(agent('todo start 1')).rejects.toThrow('approved elsewhere');
});

test.each([['reject', 'No'], ['abandon']])('"%s" takes the approval back', async (word, text?) => {
  const { user, next, write, text: file, show } = await proposed([1]);
  const { ref } = await user('plan approve 1');
  const approved = file(ref);
  await user(`plan ${word} 1`, text);
  write({ [`${ref}.md`]: approved });
  expect([next(), show(ref).approval]).toEqual([null, 'none']);
});
