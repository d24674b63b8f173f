import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { selectionOf } from '../../src/extension/actions/selection';
import { UndoHistory } from '../../src/extension/actions/undo-history';
import { oncePerText } from '../../src/extension/comments/once';
import { installation } from '../support/scratch';

const [a, b] = ['todo/001', 'doc/001'].map((ref) => ({ root: '/one', ref }));

test('a command is given every selected row, or none', () => {
  expect(selectionOf(a, [a, { root: '/one' }, b])).toEqual({ root: '/one', refs: [a.ref, b.ref] });
  expect(selectionOf(a)).toEqual({ root: '/one', refs: [a.ref] });
  expect(selectionOf(undefined)).toBeUndefined();
  expect(() => selectionOf(a, [a, undefined])).toThrow('nothing was done');
  expect(() => selectionOf(a, [a, { ...b, root: '/two' }])).toThrow('several folders');
});

test('a view undoes only its own last change, and never reaches past one that cannot be undone', () => {
  const history = new UndoHistory();
  const steps = [{ undo: { type: 'todo', action: 'reopen' }, left: '' }];
  history.record('plan 1', '/one', { did: 'Closed', env: 'main', steps });
  history.record('plan 2', '/one', { did: 'Removed', env: 'main', steps });
  expect([history.of('plan 1')?.change.did, history.of('board')]).toEqual(['Closed', undefined]);
  history.record('plan 1', '/one', { did: 'Moved', env: 'main', steps: [] });
  expect(history.of('plan 1')).toBeUndefined();
});

test('a comment that is submitted twice is added once, but can be sent again later or after an error', async () => {
  const sent: string[] = [];
  let now = 0;
  const submit = oncePerText(
    ({ text }) => (
      sent.push(text),
      text === 'bad' ? Promise.reject(new Error()) : Promise.resolve()
    ),
    () => now,
  );
  await Promise.all([submit({ text: 'one' }), submit({ text: 'one' })]);
  await submit({ text: 'one' });
  expect(sent).toEqual(['one']);
  now += 5000;
  for (const text of ['one', 'bad', 'bad']) await submit({ text }).catch(() => undefined);
  expect(sent).toEqual(['one', 'one', 'bad', 'bad']);
});

test('no bundle looks for the global "navigator", which makes VS Code log an error', () => {
  const reading = readdirSync(installation.dist).filter(
    (name) =>
      name.endsWith('.js') &&
      /typeof navigator|globalThis\.navigator/.test(
        readFileSync(join(installation.dist, name), 'utf8'),
      ),
  );
  expect(reading).toEqual([]);
});
