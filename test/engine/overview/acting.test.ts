import { expect, test } from 'vitest';
import { detailOf } from '../../../src/engine/overview/detail';
import { followRename } from '../../../src/engine/overview/moved-comments';
import { moveTodos } from '../../../src/engine/overview/moves';
import { triage, undoTriage } from '../../../src/engine/overview/triage';
import { Readiness } from '../../../src/engine/workflow/readiness';
import { scratchRecord } from '../../support/record';
import { writeFiles } from '../../support/scratch';

const USER = { actor: 'user', seat: null } as const;
const LANES = ['ready', 'held', 'doing', 'done'] as const;
const MOVES = LANES.flatMap((from) => LANES.flatMap((to) => (from === to ? [] : [[from, to]])));

test.each(MOVES)('a move of two cards from %s to %s is undone', async (from, lane) => {
  const { open, environment } = scratchRecord({ 'todo/001.md': '# A', 'todo/002.md': '# B' });
  const controller = open().controller(USER);
  const refs = ['todo/001', 'todo/002'];
  const move = (from: (typeof LANES)[number], lane: (typeof LANES)[number], why: string) =>
    moveTodos(
      controller,
      refs.map((ref) => ({ ref, from, lane })),
      why,
    );
  const holds = (now = environment()) => refs.map((ref) => new Readiness(now).hold(now.read(ref)));
  await move('ready', from, 'The first reason');
  const before = holds();
  const moved = await move(from, lane, 'Another');
  expect(holds()[1]).not.toEqual(before[1]);
  await undoTriage(controller, moved);
  expect(holds()).toEqual(before);
});

test('a move that takes a to-do from an agent cannot be undone', async () => {
  const { open, agent } = scratchRecord({ 'todo/001.md': '# A' });
  await agent()('todo start 1');
  const move = { ref: 'todo/001', from: 'doing', lane: 'ready' } as const;
  expect((await moveTodos(open().controller(USER), [move], '')).steps).toEqual([]);
});

test('resources of several types are deleted and restored together', async () => {
  const { open, show } = scratchRecord({ 'todo/001.md': '# A', 'doc/001.md': '# B' });
  const controller = open().controller(USER);
  const removed = await triage(controller, ['todo/001', 'doc/001'], { remove: true });
  expect([removed.did, show('doc/1').deleted]).toEqual(['Removed 2 items', expect.any(String)]);
  await undoTriage(controller, removed);
  expect([show('todo/1').deleted, show('doc/1').deleted]).toEqual([null, null]);
});

test('a plan’s page has its to-dos in the outline’s order, with the comments on them', async () => {
  const { typed, user, environment } = scratchRecord();
  await typed('plan write', '# Plan\n\n- [ ] A\n- [ ] B\n  - [ ] Soon\n');
  await user('comment create', 'When?', { parent: 'todo/2', quote: 'Soon' });
  const members = () =>
    detailOf(environment(), 'plan/1', () => ({ lane: 'ready', name: '' }), true).members.map(
      ({ resource, comments }) => [resource.title, ...comments.map((each) => each.isOutdated)],
    );
  expect(members()).toEqual([['A'], ['B', false]]);
  await typed('plan write 1', '# Plan\n\n- [ ] B\n  - [ ] Today\n- [ ] A\n');
  expect(members()).toEqual([['B', true], ['A']]);
});

test('a comment follows its folder to a new name, and one on a to-do’s diff is looked for in its file', async () => {
  const { root, user, open, show } = scratchRecord({ 'todo/001.md': '# A' });
  writeFiles(root, {
    'src/a.js': 'one\ntwo\n',
    'src2/a.js': 'one\n',
    'lib/a.js': 'new\none\ntwo\n',
  });
  await user('comment create', 'Why?', { parent: 'todo/1', file: 'src/a.js', lines: '2' });
  await user('comment create', 'And here?', { file: 'src2/a.js', lines: '1' });
  await followRename(open().controller(USER), 'src', 'lib');
  expect([show('comment/1'), show('comment/2')]).toMatchObject([
    { data: { file: 'lib/a.js' }, lines_now: '3' },
    { data: { file: 'src2/a.js' } },
  ]);
});
