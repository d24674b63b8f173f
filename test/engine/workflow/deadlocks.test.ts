import { expect, test } from 'vitest';
import { triage } from '../../../src/engine/overview/triage';
import { cycleProblems } from '../../../src/engine/workflow/deadlocks';
import { scratchRecord } from '../../support/record';
import { writeFiles } from '../../support/scratch';

const USER = { actor: 'user', seat: null } as const;
const file = (fields: object) => `---\n${JSON.stringify(fields)}\n---\n`;

/** To-dos from 1, in two plans that are at their first phase. */
function withTodos(...todos: object[]) {
  const files = todos.map((fields, at) => [`todo/00${at + 1}.md`, file(fields)]);
  return scratchRecord({
    'plan/001.md': '# One',
    'plan/002.md': '# Two',
    ...Object.fromEntries(files),
  });
}

const first = { plan: 1, phase: 1 };
const second = { plan: 1, phase: 2 };
const closed = { completed: '2026-01-01' };

test.each([
  ['moving to a later phase', [first, { ...first, after: [1] }], 'todo update 1', { phase: 2 }],
  [
    'moving to an earlier phase',
    [second, { ...second, after: [1] }],
    'todo update 2',
    { phase: 1 },
  ],
  ['coming after a later phase', [first, second], 'todo update 1', { after: '2' }],
  ['adding such a to-do', [second], 'todo add', { ...first, after: '1' }],
  ['joining the plan', [{ after: [2] }, second], 'todo update 1', { plan: 1 }],
  ['reopening', [{ ...first, ...closed, after: [2] }, second], 'todo reopen 1', undefined],
  [
    'restoring',
    [{ ...first, deleted: '2026-01-01', after: [2] }, second],
    'todo restore 1',
    undefined,
  ],
  ['a to-do in no plan', [{ ...first, after: [3] }, second, {}], 'todo update 3', { after: '2' }],
  [
    'another plan',
    [{ ...first, after: [4] }, second, { plan: 2 }, { plan: 2, phase: 2 }],
    'todo update 3',
    { after: '2' },
  ],
])('a deadlock by %s is refused, whoever asks', async (_, todos, words, set) => {
  const { user, agent, open, files } = withTodos(...todos);
  const before = files();
  const [type, action, n] = words.split(' ');
  const text = n ? undefined : 'New';
  const system = open().controller({ actor: 'system', seat: null });
  await expect(user(words, text, set)).rejects.toThrow(/cycle.*whose phase 2 comes after/);
  await expect(agent()(words, text, set)).rejects.toThrow('cycle');
  await expect(system.run({ type, action, n, text, set })).rejects.toThrow('cycle');
  expect(files()).toEqual(before);
});

test('only the end of a change counts, so two to-dos can change phase together', async () => {
  const { open, show } = withTodos(first, { ...first, after: [1] });
  await triage(open().controller(USER), ['todo/001', 'todo/002'], { phase: 2 });
  expect(show('todo/2').data.phase).toBe(2);
});

test('a phase that the plan has reached holds nothing', async () => {
  const { user, write, environment } = withTodos(first, second);
  write({ 'plan/001.md': file({ phase: 2 }) });
  await user('todo update 1', undefined, { after: '2' });
  expect(cycleProblems(environment())).toEqual([]);
});

test('an outline that would deadlock is refused with its line', async () => {
  const outline = '# Plan\n\n## One\n\n- [ ] A {after #b}\n\n## Two\n\n- [ ] B {#b}\n';
  await expect(scratchRecord().typed('plan write', outline)).rejects.toThrow(/Line 5: .*cycle/);
});

test('a deadlock from a merge is named by status and doctor, and holds up no other change', async () => {
  const { user, vis, environment } = withTodos({ ...first, after: [2, 3] }, second, second, {});
  const named = 'None of these can start: todo 1 after todo 2, whose phase 2 comes after todo 1.';
  for (const command of ['status', 'doctor']) expect(vis([command]).stdout).toContain(named);
  await user('todo update 4', undefined, { after: '1' });
  await user('todo update 1', undefined, { after: '3' });
  expect(cycleProblems(environment())).toHaveLength(1);
  await user('todo update 3', undefined, { phase: 1 });
  expect(cycleProblems(environment())).toEqual([]);
});

const task = (n: number, after: number) =>
  `---\nid: task-${n}\ntitle: Task ${n}\nstatus: To Do\ndependencies: [task-${after}]\n---\n`;

test.each([
  [
    'tasks',
    ['tasks.md', '--anyway'],
    { 'tasks.md': '# P\n\n## One\n\n- [ ] T001 A (depends on T002)\n\n## Two\n\n- [ ] T002 B\n' },
  ],
  [
    'backlog',
    ['.'],
    { 'backlog/tasks/task-1 - A.md': task(1, 2), 'backlog/tasks/task-2 - B.md': task(2, 1) },
  ],
])(
  'an import of %s leaves out the link that would deadlock, and says so',
  (format, args, files) => {
    const { root, vis, environment } = scratchRecord();
    writeFiles(root, files);
    const { status, stdout, stderr } = vis(['import', format, ...args]);
    expect([status, stdout + stderr]).toEqual([0, expect.stringContaining('It only refers to it')]);
    expect([environment().all('todo').length, cycleProblems(environment())]).toEqual([2, []]);
  },
);
