import { expect, test } from 'vitest';
import { locate } from '../../../src/engine/resources/comments/anchor';

function found(text: string, quote: string, line = 1) {
  const span = locate(text, quote, line);
  return span && [text.slice(0, span.start).split('\n').length, text.slice(span.start, span.end)];
}

test('a quote is found after lines were inserted and its paragraph rewrapped', () => {
  expect(found('new\r\n\r\nThe quick\r\nbrown fox jumps', 'quick brown\nfox')).toEqual([
    3,
    'quick\r\nbrown fox',
  ]);
  expect(found('// one two\n// three four', '// one\n// two three')).toEqual([
    1,
    'one two\n// three',
  ]);
});

test('of several places, the nearest to where it was is taken', () => {
  const text = ['return;', 'a', 'b', 'c', 'd', 'e', 'f', 'g', 'h', 'i', 'return;'].join('\n');
  expect([found(text, 'return;', 2), found(text, 'return;', 10)]).toEqual([
    [1, 'return;'],
    [11, 'return;'],
  ]);
});

test('a quote whose text has changed is not found', () => {
  expect(found('total = a - b', 'total = a + b')).toBeNull();
});
