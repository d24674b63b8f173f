import { expect, test } from 'vitest';
import { scratchRecord } from '../../support/record';

function piping() {
  const record = scratchRecord();
  const pipe = (input: string) => {
    const { stdout, stderr } = record.vis(['import', 'tasks', '-'], { input });
    return stdout + stderr;
  };
  const todos = () =>
    record
      .environment()
      .all('todo')
      .map(
        ({ title, data }) => `${title} ${/\d+/.exec(data.plan as string)![0]} ${data.phase ?? 1}`,
      );
  return { ...record, pipe, todos };
}

test('two lists that are piped in are two plans, and braces that are no marks are kept', () => {
  const { pipe, todos, show } = piping();
  pipe('# One\n- [ ] Test\n- [ ] Colour {#fff, bold}\n');
  pipe('# Two\n- [ ] Test {#123}\n  - [-] wip\n');
  expect(todos()).toEqual(['Test 001 1', 'Colour {#fff, bold} 001 1', 'Test 002 1']);
  expect(show('todo/3')).toMatchObject({
    brief: '- [-] wip',
    data: { tasks_name: expect.anything() },
  });
});

test('a later task joins the phase of its heading, and the user is told where it cannot', () => {
  const { pipe, todos } = piping();
  pipe('# P\n## Phase 1: Setup\n- [ ] A\n## Phase 2: Build\n- [ ] B\n');
  expect(
    pipe('# P\n## Phase 1: Research\n- [ ] R\n## Phase 2: Setup\n- [ ] A\n- [ ] C\n'),
  ).toContain('has no section "## Phase 1: Research"');
  expect(todos().slice(2)).toEqual(['R 001 3', 'C 001 1']);
  pipe('# Done\n- [x] D\n');
  expect(pipe('# Done\n- [x] D\n- [ ] E\n')).toContain('vis plan reopen 2');
});
