import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { inbox } from '../../../src/engine/resources/comments/threads';
import { scratchRecord } from '../../support/record';
import { project } from '../../support/scratch';

// Written by Vis 0.1, and never to be regenerated: every later release must open it.
const FIXTURE = join(project, 'test/fixtures/record-0.1');

test('a record of release 0.1 opens, with its approvals, marks and events, and goes on', async () => {
  const { root, open, show, user, next, events, environment } = scratchRecord();
  cpSync(join(FIXTURE, 'vis'), join(root, '.vis'), { recursive: true });
  cpSync(join(FIXTURE, 'approvals'), join(open().state, 'approvals'), { recursive: true });

  expect(environment().problems()).toEqual([]);
  expect(show('plan/1')).toMatchObject({
    approval: 'approved',
    brief: 'Store tokens first.',
    sections: [{ title: 'Risks', body: '- [ ] Safari' }],
    data: { status: 'paused', phase: 2, checkpoints: [1] },
  });
  expect(show('todo/2')).toMatchObject({
    title: 'Fix: login fails on Safari',
    created: '2026-12-25T20:47:15Z',
    seen: ['agent'],
    data: { priority: 'high', after: [show('todo/1').ref], plan: show('plan/1').ref },
  });
  expect(show('doc/1')).toMatchObject({
    refs: [show('todo/2').ref],
    comments: [{ title: 'When?', comments: [{ title: 'Hourly.' }] }],
    reactions: [{ title: '👍' }],
  });
  expect(show('question/1').outcome).toBe('IndexedDB');
  expect(show('todo/3').data.blocked).toBe('No access');
  expect([show('bug/1').completed, show('report/1').deleted]).not.toContain(null);
  expect(inbox(environment())).toMatchObject([{ title: 'Why two?', data: { quote: 'two' } }]);

  const before = events().length;
  await user('plan continue 1');
  expect(next()).toBe(2);
  expect(events().at(-1)).toMatchObject({ id: before + 1, action: 'continued', to: 'claude-1' });
});
