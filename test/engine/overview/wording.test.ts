import { expect, test } from 'vitest';
import { tourStepsDone } from '../../../src/engine/overview/tour';
import {
  costText,
  headlineOf,
  inEditorWords,
  nameOf,
  titled,
} from '../../../src/engine/overview/labels';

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

test('the tour ticks only the steps that the user has taken', () => {
  const none = { hadSeat: false, hasRunEnded: false, events: [] };
  const after = (type: string, action: string, actor: 'user' | 'agent') =>
    tourStepsDone({ ...none, events: [{ type, action, actor }] });
  expect(after('plan', 'approved', 'user')).toEqual(['approve']);
  expect(after('plan', 'proposed', 'agent')).toEqual(['ask']);
  expect(after('message', 'created', 'user')).toEqual(['ask']);
  expect(after('message', 'created', 'agent')).toEqual([]);
  expect(tourStepsDone({ ...none, hadSeat: true })).toEqual(['agent']);
  expect(tourStepsDone({ ...none, hasRunEnded: true })).toEqual(['run']);
});

test.each([
  ['todo 12', 'running', 'To-do 12 is running'],
  ['todos 12, 13', 'running', 'To-dos 12, 13 are running'],
  ['todos 12, 13', 'done', 'To-dos 12, 13 have ended'],
])('the headline of a run of %s that is %s is grammatical', (label, status, shown) => {
  expect(headlineOf({ label, status, done: 0, total: 2 })).toBe(shown);
});
