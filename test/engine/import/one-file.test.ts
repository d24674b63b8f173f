import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { Format } from '../../../src/engine/import/formats';
import { importFrom } from '../../../src/engine/import/import';
import { scratchRecord } from '../../support/record';
import { writeFiles } from '../../support/scratch';

const SPEC_KIT = `# Tasks: Wish lists

**Input**: the design in specs/004

## Phase 1: Setup

- [X] T001 Lay out the folders
- [ ] T002 [P] Add the linter
- [ ] T003 [P] Add the formatter
- [ ] T004 Wire both into CI

## Phase 2: Save a wish (P1)

### Tests

<!--
- [ ] T000 A sample that the template leaves in
-->
- [ ] T005 [P] [US1] Test saving (depends on T002)

**Checkpoint**: a wish is saved
`;
const KIRO = `# Implementation Plan

- [-] 1. Store wishes
  - [x] 1.1 Make the table
    - _Requirements: 1.1_
  - [ ]* 1.2 Write a property test

- [ ]* 2. Polish
- [ ] 3. Show wishes
`;
const TASKMASTER = {
  master: {
    tasks: [
      { id: 4, title: 'Schema', status: 'done', priority: 'medium', dependencies: [] },
      {
        id: '7',
        title: 'API',
        description: 'Routes.',
        details: 'REST.',
        testStrategy: 'By curl.',
        status: 'pending',
        priority: 'high',
        dependencies: [4, 99],
        complexity: 6,
        subtasks: [
          { id: 1, title: 'Read', status: 'deferred' },
          { id: 2, title: 'Write', dependencies: [1] },
        ],
      },
    ],
  },
  search: {
    tasks: [
      { id: 4, title: 'Index', status: 'cancelled' },
      { id: 5, title: 'Query', dependencies: ['4'] },
    ],
    metadata: { description: 'Find wishes' },
  },
};
const depends = (id: string, type = 'blocks') => ({ depends_on_id: id, type });
const BEADS = [
  { id: 'shop-a1', title: 'Wishes', issue_type: 'epic', status: 'open', priority: 0 },
  { id: 'shop-a1.1', title: 'Stale', status: 'open', updated_at: '2026-03-01T10:00:00Z' },
  {
    id: 'shop-a1.1',
    title: 'Store',
    status: 'closed',
    close_reason: 'Shipped',
    updated_at: '2026-03-02T10:00:00.123456789-07:00',
    dependencies: [depends('shop-a1', 'parent-child')],
  },
  {
    id: 'shop-b2',
    title: 'Hen',
    notes: 'Cluck.',
    comments: [{ author: 'ops', text: 'Soon?' }],
    dependencies: [depends('shop-c3')],
  },
  { id: 'shop-c3', title: 'Egg', dependencies: [depends('shop-b2')] },
  { id: 'shop-d4', title: 'Gone', status: 'tombstone' },
]
  .map((each) => JSON.stringify(each))
  .join('\n');
const GITHUB = [
  {
    number: 12,
    title: 'Crash',
    body: 'On save.\r\n- [ ] Fixed',
    state: 'OPEN',
    labels: [{ name: 'bug' }, { name: 'priority: high' }],
    milestone: { title: 'v2' },
  },
  {
    number: 3,
    title: 'Dark mode',
    body: '',
    state: 'CLOSED',
    stateReason: 'NOT_PLANNED',
    closedAt: '2026-01-02T03:04:05Z',
  },
];
const SAMPLES = {
  tasks: SPEC_KIT,
  taskmaster: JSON.stringify(TASKMASTER),
  beads: BEADS,
  github: JSON.stringify(GITHUB),
};

function importer() {
  const record = scratchRecord();
  function run(format: Format, text: string, dryRun = false) {
    writeFiles(record.root, { given: text });
    return importFrom(record.open(), {
      format,
      path: join(record.root, 'given'),
      env: 'main',
      dryRun,
      progress() {},
    });
  }
  /** By title, with the titles of those that it comes after. */
  function todos() {
    const environment = record.environment();
    const after = (refs: unknown) =>
      (refs as string[]).map((ref) => environment.resolve(ref)!.title);
    expect(environment.problems()).toEqual([]);
    return Object.fromEntries(
      environment
        .all('todo')
        .map(({ ref, title, data }) => [
          title,
          { ...environment.read(ref), ...data, after: after(data.after) },
        ]),
    );
  }
  return { ...record, run, todos };
}

test('a spec-kit file becomes a proposed plan with its phases, order and prose', async () => {
  const { run, todos, show, typed } = importer();
  await run('tasks', SPEC_KIT);
  expect(show('plan/1')).toMatchObject({
    title: 'Tasks: Wish lists',
    data: { status: 'proposed' },
  });
  expect(Object.values(todos())).toMatchObject([
    { completed: expect.any(String), phase: 1 },
    { completed: null, after: ['T001 Lay out the folders'] },
    { after: ['T001 Lay out the folders'] },
    { after: ['T002 [P] Add the linter', 'T003 [P] Add the formatter'] },
    { phase: 2, labels: ['US1'], after: ['T002 [P] Add the linter'] },
  ]);
  const words = (text: string) =>
    text
      .replace(/ \{#.*/g, '')
      .toLowerCase()
      .split(/\s+/)
      .filter(Boolean);
  expect(words(await typed('plan show 1 --outline'))).toEqual(words(SPEC_KIT));
});

test('Kiro’s subtasks are criteria, and nothing waits for an optional task', async () => {
  const { run, todos } = importer();
  await run('tasks', KIRO);
  expect(Object.values(todos())).toMatchObject([
    {
      completed: null,
      brief:
        '- [x] 1.1 Make the table\n  - _Requirements: 1.1_\n- [ ] 1.2 Write a property test (optional)',
    },
    { labels: ['optional'] },
    { after: ['1. Store wishes'] },
  ]);
});

test('a plain list is a TODO.md too, and an empty checkbox is named', async () => {
  const plain = importer();
  await plain.run('tasks', '* ~~Old~~\n* New\n  with a note\n');
  expect(Object.values(plain.todos())).toMatchObject([
    { completed: expect.any(String) },
    { title: 'New', brief: 'with a note' },
  ]);
  expect((await importer().run('tasks', '- [ ] One\n- [ ]\n')).leftOut).toMatchObject([
    { file: 'given:2' },
  ]);
});

test('a second run adds a task that was put between others, and nothing else', async () => {
  const { run } = importer();
  await run('tasks', KIRO);
  const { imported, present } = await run(
    'tasks',
    KIRO.replace('3. Show', '3. Sort wishes\n- [x] 4. Show'),
  );
  expect([imported.length, present.length]).toEqual([1, 4]);
});

test('Task Master’s tags, subtasks and dependencies carry over', async () => {
  const { run, todos, show } = importer();
  const { warnings } = await run('taskmaster', SAMPLES.taskmaster);
  expect(warnings).toMatchObject([{ file: 'given: master 7', why: expect.stringContaining('99') }]);
  expect(todos()).toMatchObject({
    Schema: { n: 4, completed: expect.any(String), priority: 'normal' },
    API: {
      n: 7,
      after: ['Schema', 'Read', 'Write'],
      taskmaster_complexity: 6,
      body: 'Routes.\n\n## Details\n\nREST.\n\n## Test strategy\n\nBy curl.',
    },
    Read: {
      blocked: expect.stringContaining('deferred'),
      after: ['Schema'],
      refs: [show('todo/7').ref],
    },
    Write: { after: ['Read', 'Schema'], priority: 'high' },
    Index: { outcome: 'Cancelled in Task Master' },
    Query: { after: ['Index'], labels: ['search'], plan: show('plan/1').ref },
  });
});

test('Beads’ epics, dependencies and comments carry over, and what does not is named', async () => {
  const { run, todos } = importer();
  const { leftOut, warnings } = await run('beads', `${BEADS}\n{"id": "cut`);
  expect(leftOut.map(({ file }) => file).sort()).toEqual(['given:2', 'given:6', 'given:7']);
  expect(warnings).toMatchObject([{ why: expect.stringContaining('cycle') }]);
  expect(todos()).toMatchObject({
    Wishes: { priority: 'critical', after: ['Store'], beads_issue_type: 'epic' },
    Store: { outcome: 'Shipped', completed: '2026-03-02T17:00:00.123Z' },
    Hen: { after: ['Egg'], body: expect.stringMatching(/Cluck[^]*ops[^]*Soon\?/) },
    Egg: { after: [] },
  });
});

test('GitHub’s issues come on standard input, and keep their numbers', () => {
  const { json, todos } = importer();
  expect(json(['import', 'github'], { input: SAMPLES.github }).warnings).toEqual([]);
  expect(todos()).toMatchObject({
    Crash: {
      n: 12,
      labels: ['bug', 'priority: high'],
      priority: 'high',
      github_milestone: { title: 'v2' },
      completed: null,
    },
    'Dark mode': { n: 3, completed: '2026-01-02T03:04:05Z', outcome: 'Closed as not planned' },
  });
});

test.each(Object.entries(SAMPLES))(
  '%s: a dry run and a second run write nothing, and each wrong importer names it',
  async (name, text) => {
    const format = name as Format;
    const { run, environment, files } = importer();
    const planned = await run(format, text, true);
    expect(environment().all('todo')).toEqual([]);
    expect((await run(format, text)).imported).toEqual(planned.imported);
    const before = files();
    expect((await run(format, `\uFEFF${text.replaceAll('\n', '\r\n')}`)).imported).toEqual([]);
    for (const wrong of ['backlog', 'journal', ...Object.keys(SAMPLES)].filter(
      (each) => each !== format,
    ))
      await expect(run(wrong as Format, text)).rejects.toThrow(`Use: vis import ${format} `);
    expect(files()).toEqual(before);
  },
);

test('the command takes a format by its tool’s name, and names only a plan that waits', () => {
  const { root, vis } = scratchRecord();
  writeFiles(root, { 'old.md': '# Old\n\n- [x] Done\n', 'new.md': KIRO, 'none.jsonl': '' });
  expect(vis(['import', 'openspec', 'old.md']).stdout).toMatch(/^Imported 2 .*\n$/);
  expect(vis(['import', 'kiro', 'new.md']).stdout).toContain('vis plan approve 2\n');
  expect(vis(['import', 'jira', 'new.md']).stderr).toContain('Allowed choices are backlog');
  expect(vis(['import', 'beads', 'none.jsonl']).stdout).toContain('It holds no tasks.');
});

test('a status that is not known arrives open, with a warning', () => {
  const { json, show } = scratchRecord();
  const input = [' Closed ', 'shipped']
    .map((status, at) => JSON.stringify({ id: `a-${at + 1}`, title: 'A', status }))
    .join('\n');
  expect(json(['import', 'beads'], { input }).warnings).toEqual([
    { file: 'standard input:2', why: 'Its status "shipped" is unknown, so it arrives open.' },
  ]);
  expect([show('todo/1').completed, show('todo/2').completed]).toEqual([expect.any(String), null]);
});

test('Beads holds what its own list of ready work leaves out, and nothing else', async () => {
  const { run, todos, typed } = importer();
  const issues = {
    Later: { defer_until: '2999-01-01T00:00:00Z' },
    UnderLater: { dependencies: [depends('Later', 'parent-child')] },
    Due: { status: 'deferred', defer_until: '2020-01-01T00:00:00Z' },
    Note: { pinned: true },
    AfterNote: { dependencies: [depends('Note')] },
    Gate: { issue_type: 'gate' },
    AfterGate: { dependencies: [depends('Gate')] },
    Failed: { status: 'closed', close_reason: 'Failed twice' },
    Passed: { status: 'closed', close_reason: 'Shipped' },
    Rescue: { dependencies: [depends('Failed', 'conditional-blocks')] },
    NoRescue: { dependencies: [depends('Passed', 'conditional-blocks')] },
    Child: { dependencies: [depends('Passed', 'parent-child')] },
    Gather: { dependencies: [depends('Passed', 'waits-for')] },
    AfterLost: { dependencies: [depends('Lost')] },
  };
  const lines = Object.entries(issues).map(([id, rest]) =>
    JSON.stringify({ id, title: id, ...rest }),
  );
  await run('beads', `${lines.join('\n')}\n{"id": "Lost", "ti`);
  const ready = (await typed('todo list --ready')).match(/(?<=^todo \d+ +)\w+/gm);
  expect(ready).toEqual(['Due', 'AfterNote', 'Rescue', 'Child']);
  expect(todos()).toMatchObject({
    Later: { blocked: 'Deferred in Beads until 2999-01-01' },
    Gather: { after: ['Child'] },
  });
});

test('an export that lies beside Beads’ database may be out of date', () => {
  const { root, json } = scratchRecord();
  writeFiles(root, { '.beads/issues.jsonl': '{"id":"a-1","title":"A"}', '.beads/dolt/data': '' });
  expect(json(['import', 'beads', '.']).warnings).toMatchObject([
    { why: expect.stringContaining('bd export | vis import beads') },
  ]);
});
