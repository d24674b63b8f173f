import { expect, test } from 'vitest';
import {
  contextOf,
  holdsPlace,
  linesAt,
  locate,
} from '../../../src/engine/resources/comments/anchor';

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

const TWINS = 'a\nb\nc\nreturn;\nd\ne\nf\ng\nh\ni\nreturn;\nj\nk\nl\n';
const ON_FIRST = contextOf(TWINS, locate(TWINS, 'return;', 4)!);

test.each([
  ['it is rewritten', TWINS.replace('return;', 'throw error;'), null],
  ['it is deleted', TWINS.replace('return;\n', ''), null],
  ['its twin is rewritten', TWINS.replace('i\nreturn;', 'i\nthrow error;'), '4'],
  ['lines push it to where its twin was', `${'new\n'.repeat(7)}${TWINS}`, '11'],
  ['its neighbours all change', TWINS.replace(/[a-f]\n/g, 'new\n'), '4'],
])('a comment never goes to the twin of its line when %s', (_, text, lines) => {
  const span = locate(text, 'return;', 4, ON_FIRST);
  expect(span && linesAt(text, span)).toBe(lines);
});

test('a line with no twin is followed wherever it moves', () => {
  const context = contextOf(TWINS, locate(TWINS, 'g', 8)!);
  expect(locate('x\ng\ny', 'g', 8, context)).toEqual({ start: 2, end: 3 });
});

test('a moved file is known by the lines around the quote, and not by the quote alone', () => {
  expect(holdsPlace(`new\n${TWINS}`, 'return;', ON_FIRST)).toBe(true);
  expect(holdsPlace('x\nreturn;\ny\nreturn;\n', 'return;', ON_FIRST)).toBe(false);
});
