import { expect, test } from 'vitest';
import { tourStepsDone } from '../../../src/engine/overview/tour';
import { costText, inEditorWords, nameOf, titled } from '../../../src/engine/overview/labels';

test('a to-do has one name in the editor', () => {
  const name = nameOf({ type: 'todo', n: 8, ref: 'todo/008' });
  expect([name, titled(name), titled('todos 1, 2')]).toEqual(['to-do 8', 'To-do 8', 'To-dos 1, 2']);
});

test.each([
  ['todo 2 comes after todo 1.', 'To-do 2 comes after to-do 1.'],
  ['The run of todos 1, 2 waits. todo 1 is held', 'The run of to-dos 1, 2 waits. To-do 1 is held'],
  ['todo 4: Show todo 2. plan 9 later', 'To-do 4: Show todo 2. plan 9 later'],
  ['These wait:\n- todo 4: A todo 2', 'These wait:\n- to-do 4: A todo 2'],
  ['It conflicts in todo 1.md.', null],
  ['Run `vis todo done 4`, or fix .vis/todo 1.md', null],
])('the editor says the engine’s sentence in its own words: %s', (text, shown) => {
  expect(inEditorWords(text)).toBe(shown ?? text);
});

test.each([
  [0.01, '$0.01'],
  [0.015, '$0.015'],
  [0.0045, '$0.0045'],
  [0.09999, '$0.10'],
  [0, '$0.00'],
  [12.5, '$12.50'],
])('a cost of %d reads %s', (cost, shown) => {
  expect(costText({ cost, tokens: 1 })).toBe(shown);
});

test('the tour ticks the steps that lead up to what the user has done', () => {
  const none = { hadSeat: false, hadRun: false, events: [] };
  const approved = { type: 'plan', action: 'approved', actor: 'user' } as const;
  const all = [none, { ...none, events: [approved] }, { ...none, hadRun: true }];
  expect(all.map(tourStepsDone)).toEqual([
    [],
    ['ask', 'approve'],
    ['agent', 'ask', 'approve', 'run'],
  ]);
});
