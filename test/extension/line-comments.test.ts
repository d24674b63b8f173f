import { expect, test } from 'vitest';
import { LineComments } from '../../src/extension/runs/line-comments';

const todo = { root: '/one', env: 'main', ref: 'todo/001' };
const remark = { file: 'a.js', lines: '3', quote: 'let a', text: 'Use const.' };

function setUp() {
  const stored = new Map();
  const state = {
    get: (key, otherwise) => stored.get(key) ?? otherwise,
    update: async (key, value) => void stored.set(key, JSON.parse(JSON.stringify(value))),
  };
  const authors = new Map<number | undefined, string | null | undefined>();
  return { authors, comments: new LineComments(state, ({ attempt }) => authors.get(attempt)) };
}

test('a comment on one of several attempts stays with that attempt', async () => {
  const { authors, comments } = setUp();
  authors.set(1, 'run fork-1').set(2, 'run fork-2');
  await comments.add({ ...todo, attempt: 2 }, remark);
  expect(comments.on({ ...todo, attempt: 2 })).toMatchObject([remark]);
  expect(comments.on({ ...todo, attempt: 1 })).toEqual([]);
});

test('a comment waits while its folder is closed, and ends when another agent has the job', async () => {
  const { authors, comments } = setUp();
  authors.set(undefined, 'run fork-1');
  await comments.add(todo, remark);
  authors.set(undefined, undefined);
  expect(comments.on(todo)).toHaveLength(1);
  authors.set(undefined, 'run fork-2');
  expect(comments.on(todo)).toEqual([]);
});

test('no comment is kept for a job that no agent has', async () => {
  const { authors, comments } = setUp();
  authors.set(undefined, null);
  expect(await comments.add(todo, remark)).toBe(false);
  expect(comments.on(todo)).toEqual([]);
});
