import { expect, test } from 'vitest';
import type { Update } from '../../src/engine/overview/page-data';
import { Feed } from '../../src/extension/panels/feed';

test('a page gets what can be read and why the rest cannot, and is told when that is over', async () => {
  const posted: Update[] = [];
  const feed = new Feed((update) => posted.push(update));
  const unticked = () => [['todo/001', ['A test']] as const];
  const runs = () => Promise.reject(new Error('The log is damaged.'));

  await expect(feed.sendAll({ runs, unticked })).rejects.toThrow('damaged');
  expect(posted.splice(0)).toEqual([
    { kind: 'unticked', entries: unticked() },
    { kind: 'loaded', failure: 'The log is damaged.' },
  ]);
  await feed.sendAll({ runs: () => [], unticked });
  await feed.sendAll({ runs: () => [], unticked });
  expect(posted).toEqual([{ kind: 'loaded', failure: null }]);
});
