import { expect, test } from 'vitest';
import { isWakeLine } from '../../../src/engine/agents/agent';
import { hasInterrupt, hasKeys } from '../../../src/engine/agents/terminal/supervisor/keys';

test('what a terminal sends by itself is not the user typing', () => {
  const reports = [
    '\x1b[I',
    '\x1b[O',
    '\x1b[<35;10;4M',
    '\x1b[12;1R',
    '\x1b[?1;2c',
    '\x1b]11;rgb:00/00/00\x1b\\',
  ];
  expect(reports.filter(hasKeys)).toEqual([]);
  expect(['a', '\x1b[A', '\x1b', '\x1b[Ix'].every(hasKeys)).toBe(true);
});

test('Esc and Ctrl-C interrupt, and arrows and Shift+Enter do not', () => {
  expect(['\x1b', '\x03', '\x1b[27u', '\x1b[99;5u'].every(hasInterrupt)).toBe(true);
  expect(['\x1b[A', '\x1bOA', '\x1b\r', 'c', '\x1b]10;x\x1b\\'].filter(hasInterrupt)).toEqual([]);
});

test('nothing but fixed words and numbers can be typed as a wake line', () => {
  expect(isWakeLine('[vis] 2 new messages 5, 6; plan 2 approved')).toBe(true);
  const lines = ['!touch x', '[vis] @README', '[vis] a\r', '[vis] $x', '[vis] \x1b[201~', '[vis] '];
  expect(lines.filter(isWakeLine)).toEqual([]);
});
