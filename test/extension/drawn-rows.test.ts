import { expect, test } from 'vitest';
import { DrawnRows } from '../../src/extension/trees/drawn-rows';

interface Row {
  item: { id: string; label?: string };
}

/** A tree that VS Code has read, except for what is under `closed`. */
function drawnTree() {
  const ids: Record<string, string[]> = {
    root: ['plan', 'closed'],
    plan: ['a', 'b'],
    closed: ['c'],
  };
  const labels: Record<string, string> = {};
  const drawn = new DrawnRows<Row>((parent) =>
    (ids[parent?.item.id ?? 'root'] ?? []).map((id) => ({ item: { id, label: labels[id] } })),
  );
  const [a] = drawn.read(drawn.read()[0]);
  return { ids, labels, a, redrawn: () => drawn.update().map((row) => row?.item.id ?? 'root') };
}

test('nothing is redrawn for a change that does not show', () => {
  const { labels, redrawn } = drawnTree();
  labels.c = 'Changed';
  expect(redrawn()).toEqual([]);
});

test('a changed row is redrawn alone and once, and the row that VS Code holds is current', () => {
  const { labels, a, redrawn } = drawnTree();
  labels.a = 'Changed';
  expect([redrawn(), redrawn(), a.item.label]).toEqual([['a'], [], 'Changed']);
});

test('rows that come, go or swap redraw only their parent', () => {
  const { ids, redrawn } = drawnTree();
  ids.plan.reverse();
  expect(redrawn()).toEqual(['plan']);
  ids.root.pop();
  expect(redrawn()).toEqual(['root']);
});
