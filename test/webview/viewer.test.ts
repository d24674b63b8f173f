import { expect, test } from 'vitest';
import type { PageRow } from '../../src/engine/overview/page-data';
import { BUILT_IN_TYPES } from '../../src/engine/resources/types/built-in-types';
import { verbOf } from '../../webview/viewer/activity/activity-entries';
import { inLanes } from '../../webview/viewer/board/lanes';
import { asksForClosed, matching } from '../../webview/viewer/filter';
import { nextCurrent, visibleMarks } from '../../webview/viewer/marks';
import { withoutEmptySections } from '../../webview/viewer/plan/empty-sections';
import { layOut } from '../../webview/viewer/plan/graph';
import { anchorOf } from '../../webview/viewer/resource/quote-selection';

function row(n: number, data: object = {}, state: object = {}) {
  const resource = { type: 'todo', n, ref: `todo/${n}`, title: 'Work', refs: [], data };
  return {
    resource: { ...resource, completed: null, deleted: null },
    state: { lane: 'ready', name: 'ready', ...state },
  } as unknown as PageRow;
}
const numbers = (rows: PageRow[]) => rows.map(({ resource }) => resource.n);

test.each([
  ['#12', [12]],
  ['#1 #12', [1, 12]],
  ['is:blocked', [12]],
  ['is:needs-review', [120]],
  ['is:"needs review"', [120]],
  ['until', [1]],
  ['#12 is:ready', []],
])('the filter %s finds what the cards show', (filter, found) => {
  const rows = [
    row(1, {}, { lane: 'held', name: 'held', why: 'until you approve' }),
    row(12, { blocked: 'No key' }, { lane: 'held', name: 'held' }),
    row(120, {}, { lane: 'needs-you', name: 'needs review' }),
  ];
  expect(numbers(rows.filter(matching(filter, BUILT_IN_TYPES)))).toEqual(found);
});

test('a list shows closed rows for a filter that names them', () => {
  expect(['#12', 'is:ready,done', 'is:ready'].map(asksForClosed)).toEqual([true, true, false]);
});

test('the board has a plan’s to-dos in the order of its outline', () => {
  const rows = [row(1), row(2, { plan: 'p', order: 2 }), row(3, { plan: 'p', order: 1 }), row(4)];
  expect(numbers(inLanes(rows, []).ready)).toEqual([1, 3, 2, 4]);
});

test('a mark ends when its card goes to another lane or out of sight', () => {
  const marks = new Map(['a', 'b', 'c'].map((ref) => [ref, 'ready']));
  const shown = [
    { ref: 'a', list: 'ready' },
    { ref: 'b', list: 'done' },
  ];
  expect([...visibleMarks(marks, shown).keys()]).toEqual(['a']);
});

test.each([
  ['b', ['b', 'c'], 'd'],
  ['d', ['c', 'd'], 'b'],
  ['a', ['c'], 'a'],
  ['a', ['a', 'b', 'c', 'd'], null],
])('from %s, closing %s puts the keyboard on %s', (current, gone, next) => {
  expect(nextCurrent(['a', 'b', 'c', 'd'], current, gone)).toBe(next);
});

test('a selection is anchored at the copy that was selected', () => {
  const file = '---\n---\n```\nretry();\nwait();\nretry();\n```\n';
  const block = { text: 'retry();', from: 2, to: 7 };
  const first = anchorOf(file, { ...block, before: '', after: '\nwait();\nretry();\n' });
  const second = anchorOf(file, { ...block, before: 'retry();\nwait();\n', after: '\n' });
  expect([first.lines, second.lines, second.quote]).toEqual(['4', '6', 'retry();']);
});

test('a selection that markup makes ambiguous quotes its whole block', () => {
  const file = 'See [here](docs)\nand the docs.\n';
  const selection = { text: 'docs', from: 0, to: 2, before: 'See here\nand the ', after: '.' };
  expect(anchorOf(file, selection)).toMatchObject({ lines: '1-2', quote: file.trim() });
});

test('a plan’s page leaves out the headings that have nothing under them, and moves no line', () => {
  const body = '## Phase 1\n\n### Tests\n\n## Notes\n\n### Risks\n\nNone.\n\n## Phase 2\n';
  expect(withoutEmptySections(body)).toBe('\n\n\n\n## Notes\n\n### Risks\n\nNone.\n\n\n');
});

test.each([300, 860])(
  'the graph fits a width of %d, with each phase below the one before',
  (width) => {
    const wide = Array.from({ length: 12 }, (_, at) => ({ ...row(at + 1), after: [] }));
    const members = [
      { ...row(20, { phase: 2 }), after: [] },
      { ...row(13), after: [wide[0].resource] },
      ...wide,
    ];
    const { nodes, nodeWidth, bands, edges } = layOut(members, width);
    const top = (n: number) => nodes.find(({ member }) => member.resource.n === n)!.y;
    expect(Math.max(...nodes.map(({ x }) => x)) + nodeWidth).toBeLessThanOrEqual(width);
    expect(new Set(nodes.map(({ x, y }) => `${x} ${y}`)).size).toBe(members.length);
    const tops = [top(12), top(13), bands[1].top, top(20)];
    expect(tops).toEqual([...new Set(tops)].sort((a, b) => a - b));
    expect(edges).toMatchObject([{ ends: ['todo/1', 'todo/13'] }]);
  },
);

test('the activity says what was done in the past tense', () => {
  expect(['rewritten', 'approved'].map(verbOf)).toEqual(['rewrote', 'approved']);
});
