import { expect, test } from 'vitest';
import { unfoldedIn, unfoldedKeys } from '../../webview/viewer/inbox/room';
import { byUrgency } from '../../webview/viewer/needs/urgency';

test('the need that holds up the most comes first', () => {
  const none = { run: null, seat: null, todo: null };
  const job = { run: 'r', seat: 'claude-1', todo: 'todo/001' };
  const wanted = [
    { ...none, kind: 'parked' },
    { ...job, kind: 'permission' },
    { ...none, kind: 'question', run: 'r' },
    { ...job, kind: 'parked' },
    { ...job, kind: 'review' },
    { ...none, kind: 'plan' },
    { ...none, kind: 'question' },
  ] as const;
  expect(byUrgency(wanted.toReversed())).toEqual(wanted);
});

test.each([
  [400, 5, 3, { needs: 1, branches: 0 }],
  [100, 2, 1, { needs: 1, branches: 0 }],
  [100, 0, 2, { needs: 0, branches: 1 }],
  [400, 2, 0, { needs: 2, branches: 0 }],
  [400, 1, 1, { needs: 1, branches: 1 }],
  [1400, 5, 3, { needs: 5, branches: 3 }],
])(
  'at %d pixels, of %d needs and %d branches these start unfolded',
  (height, needs, branches, open) => {
    expect(unfoldedIn(height, { needs, branches })).toEqual(open);
  },
);

test('the need that the user is dealing with stays open when a more urgent one arrives', () => {
  expect(unfoldedKeys(['new', 'a', 'b'], 1, 'a')).toEqual(['a']);
  expect(unfoldedKeys(['new', 'a', 'b'], 2, 'b')).toEqual(['b', 'new']);
  expect(unfoldedKeys(['new', 'b'], 1, 'a')).toEqual(['new']);
});
