import { expect, test } from 'vitest';
import { detailOf } from '../../../src/engine/overview/detail';
import { checkMove, moveTodos } from '../../../src/engine/overview/moves';
import { awaitingVerdict, submitReview } from '../../../src/engine/overview/review';
import { states } from '../../../src/engine/overview/states';
import { locate } from '../../../src/engine/resources/comments/anchor';
import { matching } from '../../../webview/viewer/filter';
import { scratchRecord } from '../../support/record';
import { writeFiles } from '../../support/scratch';

const USER = { actor: 'user', seat: null } as const;

test.each([
  ['a done card that waits for another', 2, 'done', 'doing', 'comes after todo 1'],
  ['a blocked card that waits for another', 3, 'held', 'doing', 'comes after todo 1'],
  ['a card with an open question', 1, 'needs-you', 'held', 'waits for an answer'],
  ['a card that was closed meanwhile', 2, 'doing', 'held', 'closed meanwhile'],
] as const)('moving %s is refused, and changes nothing', async (_, n, from, lane, why) => {
  const { open, files } = scratchRecord({
    'todo/001.md': '# Asked',
    'todo/002.md': '---\nafter: 1\ncompleted: 2026-01-01\noutcome: Mine\n---\n',
    'todo/003.md': '---\nafter: 1\nblocked: Mine\n---\n',
    'question/001.md': '---\ntodo: 1\n---\n',
  });
  const [before, controller] = [files(), open().controller(USER)];
  const move = { ref: `todo/00${n}`, from, lane };
  await expect(checkMove(controller, [move])).rejects.toThrow(why);
  await expect(moveTodos(controller, [move], 'Why')).rejects.toThrow(why);
  await checkMove(controller, [{ ref: 'todo/003', from: 'held', lane: 'done' }]);
  expect(files()).toEqual(before);
});

test('a verdict is on one plan, as it was shown, and a review is whole or nothing', async () => {
  const { open, agent, show, files } = scratchRecord({
    'plan/001.md': '# A',
    'plan/002.md': '# B',
  });
  const controller = open().controller(USER);
  const { environment } = controller;
  const pending = [
    ['001', 'First'],
    ['001', ' '],
    ['002', 'Third'],
  ].map(([stem, text]) => ({
    id: text,
    text,
    place: { parent: `plan/${stem}` },
  }));
  const plans = awaitingVerdict(environment, pending, 'approve');
  const [a, b] = plans.map((plan) => ({ ref: plan.ref, seen: environment.version(plan) }));
  await agent()('plan propose 1');
  await agent()('plan update 2', undefined, {}, { brief: 'Drop the database.' });

  const [review, before] = [{ pending, verdict: 'approve', words: '' } as const, files()];
  await expect(submitReview(controller, { ...review, on: b })).rejects.toThrow(
    'plan 2 has changed',
  );
  expect(files()).toEqual(before);
  await submitReview(controller, { ...review, on: a });
  expect([show('plan/1'), show('plan/2')]).toMatchObject([
    { approval: 'approved', comments: [{ title: 'First' }] },
    { approval: 'none', comments: [{ title: 'Third' }] },
  ]);
});

test('a comment follows its own of two equal lines, and says where that is now', async () => {
  const { user, root, show } = scratchRecord();
  const text = 'if (a)\n  return;\nif (b)\n  return;\nend();\n';
  writeFiles(root, { 'a.ts': text });
  await user('comment create', 'Why?', { file: 'a.ts', lines: '4' });
  writeFiles(root, { 'a.ts': `1\n2\n3\n4\n${text}` });
  expect(show('comment/1')).toMatchObject({ data: { lines: '4' }, lines_now: '8' });
  writeFiles(root, { 'a.ts': 'end();\n' });
  expect(show('comment/1').lines_now).toBeNull();
});

test('a comment on a header is not outdated, and one that was answered says so', async () => {
  const { user, agent, environment: open } = scratchRecord();
  const { path } = await user('doc create', 'Tokens', {}, { brief: 'Words' });
  await user('comment create', 'Why?', { parent: 'doc/1', file: path, lines: '2' });
  const detail = () => {
    const environment = open();
    const delivered = () => () => ({ state: 'delivered', why: null }) as const;
    return detailOf(
      environment,
      'doc/1',
      states(environment, delivered, () => []),
      true,
    );
  };
  const { header, bodyLine, comments } = detail();
  expect(locate(header, `${comments[0].resource.data.quote}`, 1)).toEqual({ start: 4, end: 17 });
  expect([bodyLine, comments[0].state.name]).toEqual([7, 'delivered']);
  await agent()('comment reply 1', 'Because.');
  expect(detail().comments[0].state.name).toBe('answered');
});

test('a filter takes a type or a field with its number as one word', () => {
  const { environment } = scratchRecord({
    'todo/001.md': '---\ntitle: Step 1\nplan: plan/002-b-k3f1\nphase: 1\n---\n',
    'todo/002.md': '---\ntitle: Cafe\u0301\nplan: plan/001-a-k3f9\nphase: 2\n---\n',
    'todo/003.md': '---\ntitle: By hand\nplan: 1\n---\n',
    'todo/004.md': '---\ntitle: Other\nplan: plan/011-c-k3f8\n---\n',
  });
  const state = { lane: 'ready', name: '' } as const;
  const rows = environment()
    .all('todo')
    .map((resource) => ({ resource, state }));
  const found = (filter: string) =>
    rows.filter(matching(filter, environment().types)).map(({ resource }) => resource.n);
  const filters = ['plan 1', 'Plan #1 hand', 'to-do 4', 'phase 2', 'caf\u00e9', 'step 1'];
  expect(filters.map(found)).toEqual([[2, 3], [3], [4], [2], [2], [1]]);
  const fielded = ['plan:1', 'plan:1 phase:2', 'is:ready plan:1 hand', 'is:done', 'label:bug'];
  expect(fielded.map(found)).toEqual([[2, 3], [2], [3], [], []]);
});
