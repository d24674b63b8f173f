import { cpSync, readdirSync, readFileSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { importFrom } from '../../../src/engine/import/import';
import { scratch } from '../../support/fixtures';
import { scratchRecord } from '../../support/record';
import { project, writeFiles } from '../../support/scratch';

// Made with the `backlog` command: task 1 with version 1.27, the rest with 1.52.
const SAMPLE = join(project, 'test/fixtures/backlog-1.52');

const task = (id: string, title: string, ...lines: string[]) =>
  `---\nid: ${id}\ntitle: ${title}\n${lines.map((line) => `${line}\n`).join('')}---\nProse.\n`;

function mover(files: Record<string, string> = {}) {
  const record = scratchRecord(files);
  const run = (folder: string) =>
    importFrom(record.open(), {
      format: 'backlog',
      path: folder,
      env: 'main',
      dryRun: false,
      progress() {},
    });
  const titled = (title: string, type = 'todo') =>
    record.show(
      record
        .environment()
        .all(type)
        .find((each) => each.title === title)!.ref,
    );
  return { ...record, run, titled };
}

test('a real backlog arrives with its fields, its links and every byte of prose', async () => {
  const { run, show, titled, text, next, environment, events } = mover();
  const { imported, leftOut, warnings } = await run(SAMPLE);
  expect([imported.length, leftOut.map(({ file }) => file), warnings]).toEqual([
    13,
    ['config.yml'],
    [],
  ]);
  for (const { file, ref } of imported) {
    const prose = readFileSync(join(SAMPLE, file), 'utf8').replace(/^---\n.*?\n---\n/s, '');
    expect(text(ref).replace(/^---\n.*?\n---\n/s, '')).toBe(prose);
  }
  expect(show('todo/2')).toMatchObject({
    title: 'Fix: login fails on Safari',
    created: '2026-12-25T20:51:00Z',
    updated: '2026-12-25T20:51:00Z',
    completed: null,
    data: {
      priority: 'high',
      labels: ['auth', 'web'],
      after: [show('todo/1').ref],
      plan: titled('Release 1', 'plan').ref,
      assignee: ['@ada'],
      due_date: '2027-01-15',
      backlog_type: 'bug',
      imported: 'Shop/TASK-2',
    },
  });
  const subtask = titled('Add the token store');
  expect(subtask).toMatchObject({
    refs: [show('todo/2').ref],
    data: { priority: 'normal', backlog_status: 'In Progress' },
  });
  expect(show('todo/6').data.after).toEqual([show('todo/3').ref, subtask.ref]);
  expect(
    environment()
      .open('todo')
      .map(({ title }) => title),
  ).toEqual([
    ...['Old style: cart', 'Fix: login fails on Safari', 'Uses done'],
    ...['Maybe dark mode', 'Add the token store'],
  ]);
  expect(show('todo/5').outcome).toBe('Archived in Backlog.md');
  expect(titled('Maybe dark mode').data.blocked).toContain('draft');
  expect(titled('Adopt IndexedDB', 'doc').data).toMatchObject({
    kind: 'decision',
    backlog_status: 'accepted',
  });
  expect([next(), environment().problems()]).toEqual([subtask.n, []]);
  expect(events().filter(({ actor }) => actor === 'system')).toHaveLength(13);
});

test('the command has a dry run, shows progress, and adds nothing the second time', () => {
  const { vis, json, root } = scratchRecord();
  const folder = scratch();
  cpSync(SAMPLE, join(folder, 'backlog'), { recursive: true });
  expect(vis(['import', 'backlog', folder, '--dry-run']).stdout).toMatch(
    /task-6 - Uses-done.md -> todo 6\n.*left out: config.yml.*Would import 13/s,
  );
  expect(readdirSync(root)).toEqual([]);
  expect(vis(['import', 'backlog', folder])).toMatchObject({
    status: 0,
    stderr: 'Importing: 13 of 13\n',
  });
  expect(json(['import', 'backlog', join(folder, 'backlog')])).toMatchObject({
    imported: [],
    present: { length: 13 },
  });
  expect(vis(['import', 'backlog', root])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('no Backlog.md folder'),
  });
  expect(vis(['import', 'jira', folder]).status).toBe(2);
});

test('a task that was moved or renamed since is known again, and a new one links to it', async () => {
  const { run, titled, user } = mover();
  const folder = scratch({
    'tasks/task-1 - A.md': task('task-1', 'A', 'created_date: 2025-06-01'),
    'completed/.keep': '',
  });
  await run(folder);
  await user('todo update 1', 'Renamed here');
  renameSync(join(folder, 'tasks/task-1 - A.md'), join(folder, 'completed/task-1 - A.md'));
  writeFiles(folder, { 'tasks/task-2 - B.md': task('task-2', 'B', 'dependencies: [task-1]') });
  expect((await run(folder)).imported).toMatchObject([{ n: 2 }]);
  expect(titled('B').data.after).toEqual([titled('Renamed here').ref]);
});

test('a promoted draft is known again, and neither its id’s next owner nor a namesake is lost', async () => {
  const { run } = mover();
  const date = 'created_date: 2025-06-01';
  const before = {
    'drafts/draft-1 - A.md': task('draft-1', 'A', date),
    'tasks/task-2 - C.md': task('task-2', 'C', date),
  };
  const folder = scratch(before);
  await run(folder);
  for (const file of Object.keys(before)) rmSync(join(folder, file));
  writeFiles(folder, {
    'drafts/draft-1 - B.md': task('draft-1', 'B', date),
    'tasks/task-7 - A.md': task('task-7', 'A', 'created_date: 2025-07-01'),
    'tasks/task-8 - A.md': task('task-8', 'A', date),
    'tasks/task-9 - C.md': task('task-9', 'C', date),
  });
  const { imported, present } = await run(folder);
  expect(present).toMatchObject([{ file: 'tasks/task-8 - A.md' }]);
  expect(imported).toHaveLength(3);
  expect((await run(folder)).imported).toEqual([]);
});

test('a run that was cut short is finished by the next, with its references whole', async () => {
  const { run, root, show } = mover();
  await run(SAMPLE);
  rmSync(join(root, show('todo/1').path));
  expect((await run(SAMPLE)).imported).toHaveLength(1);
  expect(show('todo/2').data.after).toEqual([show('todo/1').ref]);
});

test('files of older versions, repeated ids and numbers that are taken all arrive', async () => {
  const { run, titled } = mover({ 'todo/001.md': '# Mine' });
  const { warnings } = await run(
    scratch({
      '.backlog/config.yml': '\uFEFFproject_name: Old\r\nstatuses:\r\n  - Open\r\n  - Shipped\r\n',
      '.backlog/tasks/a.md': task(
        'BACK-001',
        'Names',
        'assignee: [@ada, "@sam"]',
        'reporter: @bo',
        'created_date: 03-06-25',
      ),
      '.backlog/tasks/b.md':
        `\uFEFF${task('back-2', '010', 'status: Shipped', 'updated_date: 2025-06-09')}`.replaceAll(
          '\n',
          '\r\n',
        ),
      '.backlog/tasks/c.md': task('back-2', 'Twin', 'created_date: soon', 'priority: Urgent'),
      '.backlog/tasks/d.md': task(
        'back-3',
        'Linked',
        'dependencies: [task-1, 2, back-9]',
        'milestone: M1',
      ),
      '.backlog/tasks/e.md': task('back-3.10', 'Tenth'),
      '.backlog/tasks/f.md': task('back-4', 'After tenth', 'dependencies: [3.10]'),
      '.backlog/archive/tasks/g.md': task('back-3', 'Archived twin'),
    }),
  );
  expect(titled('Names')).toMatchObject({
    n: 5,
    created: '2025-06-03T00:00:00Z',
    data: { assignee: ['@ada', '@sam'], reporter: '@bo' },
  });
  expect(titled('010')).toMatchObject({ n: 2, completed: '2025-06-09T00:00:00Z', brief: 'Prose.' });
  expect(titled('Twin').data).toMatchObject({ created_date: 'soon', backlog_priority: 'Urgent' });
  expect(titled('Linked')).toMatchObject({
    n: 3,
    data: { after: ['Names', '010', 'Twin'].map((title) => titled(title).ref), milestone: 'M1' },
  });
  expect(titled('After tenth').data.after).toEqual([titled('Tenth').ref]);
  expect(warnings.map(({ why }) => why).join('\n')).toMatch(
    /"soon".*2 is the id of several.*back-9 was not.*M1 was not/s,
  );
});

test('every file that is left out is named, with the cause', async () => {
  const folder = scratch({
    'tasks/task-1 - Good.md': 'No header, but a name.',
    'tasks/task-2 - Bad.md': task('task-2', 'a: b'),
    'tasks/task-3 - Latin.md': Buffer.from(task('task-3', 'café'), 'latin1'),
    'tasks/readme.md': '# Tasks',
    'assets/shot.png': '',
    'notes.md': '',
  });
  symlinkSync('notes.md', join(folder, 'link.md'));
  const { imported, leftOut } = await mover().run(folder);
  expect(imported).toMatchObject([{ ref: expect.stringMatching(/^todo\/001-good-/) }]);
  expect(leftOut.map(({ file, why }) => `${file}: ${why}`)).toEqual([
    'link.md: it is a link, or no regular file',
    'assets/shot.png: it is no markdown file',
    expect.stringMatching(/^notes.md: it lies in no folder/),
    'tasks/readme.md: it has no id',
    expect.stringMatching(/Bad.md: line 3: bad YAML/),
    expect.stringMatching(/Latin.md: line 3: it is not UTF-8/),
  ]);
});
