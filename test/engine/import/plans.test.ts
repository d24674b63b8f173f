import { expect, test } from 'vitest';
import { readPlan } from '../../../src/engine/import/plans/read-plan';
import { scratchRecord } from '../../support/record';
import { writeFiles } from '../../support/scratch';

const code = (text: string, language = 'js') => `\`\`\`${language}\n${text}\n\`\`\``;

const FERRY_STEPS = `**Files:** \`src/times.js\`

- [ ] **Step 1: Write the test**

${code('# not a heading\n\texpect(times()).toEqual([]);')}

- [x] **Step 2: Pass it**`;
const FERRY = `# Ferry timetable

## Global Constraints

Times are local.

### Task 1: List the sailings

${FERRY_STEPS}

---

### Task 2: Print them

#### Step 1: Lay out the page

### Task 3: Pick a font ✅

## Acceptance criteria

- [ ] The timetable fits one page
`;
const DESIGN = '# Ferry\n\n## Context\n\n- Boats are late\n\n## Risks\n\n- Fog\n';

/** Each task's title, with the places (from 1) of those that it comes after. */
function tasksOf(text: string, name = 'plan.md') {
  const { items, doubts } = readPlan(text, name);
  expect(doubts).toEqual([]);
  const placeOf = (key: string) => items.findIndex((item) => item.key === key) + 1;
  return items.map(({ title, after }) => [title, ...(after ?? []).map(placeOf)].join(' < '));
}

test('a task heading is a to-do with its steps and code, and other sections are the brief', () => {
  const { items, body, phases } = readPlan(FERRY, 'plan.md');
  expect(items).toMatchObject([
    { line: 7, body: FERRY_STEPS, done: false },
    { body: '#### Step 1: Lay out the page', done: false },
    { done: true },
  ]);
  expect(phases).toMatchObject([{ heading: '## Tasks' }]);
  expect(body).toMatch(/Times are local[^]*- \[ \] The timetable fits one page$/);
});

test.each([
  [
    'steps beside notes and checks',
    '## Context\n- Late\n## Plan\n### Step 1: Moor\n- Rope\n### Step 2: Sail\n## Verification\n### Step 1: Look',
    ['Step 1: Moor', 'Step 2: Sail < 1'],
  ],
  [
    'numbered changes, and not numbered risks',
    '## Changes\n### 1. Moor\n### 2. Sail\n## Risks\n### 1. Fog\n### 2. Ice',
    ['1. Moor', '2. Sail < 1'],
  ],
  [
    'phases whose only checkboxes are criteria',
    '## Phase 1: Moor\n### Success Criteria\n- [ ] Tied\n## Phase 2: Sail\n**Done when:**\n- [ ] Away',
    ['Phase 1: Moor', 'Phase 2: Sail < 1'],
  ],
  [
    'a phase that is not split, beside one that is',
    '## Phase 1: Port\n### Task 1: Moor\n## Phase 2: Sea\nSail.\n## Phase 2 Checklist\n- [ ] Dry',
    ['Task 1: Moor', 'Phase 2: Sea < 1'],
  ],
  [
    'any heading over checkbox steps',
    '## Moor\n- [ ] Step 1: Tie\n- [ ] Step 2: Commit\n## Sail\n- [ ] Step 1: Untie',
    ['Moor', 'Sail < 1'],
  ],
  [
    'a list of steps in a design',
    '## Context\n- Late\n## Steps\n1. Moor\n- With rope\n2. Sail\n## Verification\n1. Look',
    ['1. Moor', '2. Sail < 1'],
  ],
  [
    'headings that list their dependencies',
    '## Task 1: A\n## Task 2: B\n**Depends on:** Task 1\n## Task 3: C\n**Depends on:** Task 1\n## Task 4: D',
    ['Task 1: A', 'Task 2: B < 1', 'Task 3: C < 1', 'Task 4: D < 2 < 3'],
  ],
  [
    'a quoted file with a code block of its own',
    `## Task 1: Document\n${code(`## Usage\n${code('sail', 'sh')}`, 'markdown')}\n## Task 2: Sail`,
    ['Task 1: Document', 'Task 2: Sail < 1'],
  ],
  [
    'checklists under phases, as an outline has them',
    '## Phase 1: Port\n- [ ] Moor\n## Phase 2: Verification\n- [ ] Look',
    ['Moor', 'Look'],
  ],
  [
    'subtasks at the margin',
    '- [ ] 1. Moor\n- [ ] 1.1 Tie\n  - Twice\n\n- [ ] 1.2 Check\n- [ ] 2. Sail',
    ['1. Moor', '2. Sail < 1'],
  ],
  [
    'tests that come first, and a checklist about the file',
    '## Phase 1\n### Tests\n- [ ] T001 [P] A\n- [ ] T002 [P] B\n### Code\n- [ ] T003 [P] C\n## Validation Checklist\n- [ ] Each has a path',
    ['T001 [P] A', 'T002 [P] B', 'T003 [P] C < 1 < 2'],
  ],
  [
    'steps that are not split, beside one that is',
    '## Step 1: Schema\n## Step 2: API\n### Task 2.1: A\n### Task 2.2: B\n## Step 3: UI',
    ['Step 1: Schema', 'Task 2.1: A', 'Task 2.2: B < 2', 'Step 3: UI < 3'],
  ],
  [
    'numbered headings beside one that is split, but not a chapter',
    '## 1. Overview\n## 2. API\n### Task 1: A\n## 3. Design the page\n## 4. Risks and mitigations',
    ['Task 1: A', '3. Design the page < 1'],
  ],
  [
    'tasks in a numbered chapter',
    '## 1. Why\n## 2. Tasks\n### Task 1: A\n## 3. Team',
    ['Task 1: A'],
  ],
  [
    'numbering that restarts in each phase',
    '## Phase 1\n### Task 1: A\n### Task 2: B\nDepends on: Task 1\n## Phase 2\n### Task 1: C\n### Task 2: D\nDepends on: Task 1',
    ['Task 1: A', 'Task 2: B < 1', 'Task 1: C', 'Task 2: D < 3'],
  ],
  [
    'dependencies on a phase, and on a task of another phase',
    '## Phase 1\n### Task 1: A\n### Task 2: B\n## Phase 2\n### Task 1: C\nDepends on: Phase 1 Task 2\n### Task 2: D\nDepends on: Phase 1',
    ['Task 1: A', 'Task 2: B < 1', 'Task 1: C < 2', 'Task 2: D < 1 < 2'],
  ],
  [
    'a dependency on the next task',
    '## Task 1: A\n## Task 2: B\nDepends on: Task 3\n## Task 3: C\n## Task 4: D',
    ['Task 1: A', 'Task 2: B < 3 < 1', 'Task 3: C < 1', 'Task 4: D < 3 < 2'],
  ],
  [
    'a dependency on a task further on',
    '- [ ] T001 A (depends on T003)\n- [ ] T002 B\n- [ ] T003 C',
    ['T001 A (depends on T003) < 3', 'T002 B < 1', 'T003 C'],
  ],
  [
    'headings in terminal colours',
    '\x1b[1;34m## Task 1: Moor\x1b[0m\n## \x1b[1mTask 2: Sail\x1b[0m',
    ['Task 1: Moor', 'Task 2: Sail < 1'],
  ],
  ['a task about scope', '## Task 1: Out of scope errors', ['Task 1: Out of scope errors']],
])('it reads %s', (_, text, tasks) => {
  expect(tasksOf(`# Ferry\n\n${text}\n`)).toEqual(tasks);
  expect(tasksOf(`\uFEFF# Ferry\n\n${text}`.replaceAll('\n', '\r\n'))).toEqual(tasks);
});

test('the columns of a TODO.md are one phase, and say how each item stands', () => {
  const text =
    '## Todo\n- Paint\n## In Progress (1)\n- Moor\n## Someday\n- Fly\n## Done ✓\n- Buy\n';
  expect(readPlan(text, 'TODO.md').items).toMatchObject([
    { phase: 0, done: false, blocked: null },
    { phase: 0, labels: ['in progress'], blocked: null },
    { phase: 0, blocked: 'Listed under "Someday"' },
    { phase: 0, done: true },
  ]);
});

test.each([
  [DESIGN, 'reads like a design'],
  ['## Task 1: Moor\n## Extras\n- [ ] Paint\n', '1 open item outside them, from line 3'],
  [`## Task 1: Moor\n${code('## Task 2: Sail')}\n`, 'Line 3 looks like'],
  ['## Overview\n## Testing\n- [ ] Write tests\n## Next steps\n- Ask\n', '1 open item outside'],
  ['## Phase 1 ✅\n### Task 1: Moor\n- [ ] Tie\n', 'line 2 looks open'],
  ['## ✅ Port\n### Task 1: Moor\n', 'line 2 looks open'],
  ['## Phase 1\n### Task 1: A\nDepends on: Task 2\n## Phase 2\n### Task 2: B', 'a later phase'],
  [
    '## A\n### Task 1: A\n## B\n### Task 1: B\n## C\n### Task 2: C\nDepends on: Task 1',
    'several tasks',
  ],
  ['## Migration checklist\n- [ ] Copy\n## Next steps\n- Ask\n', '1 open item outside'],
  ['## Future work\n### Task 1: Fly\n', 'outside "Future work"'],
  ['Only words.\n', 'no task heading'],
])('an ambiguous file is named as such: %j', (text, doubt) => {
  expect(readPlan(text, 'plan.md').doubts).toEqual([expect.stringContaining(doubt)]);
});

test.each([
  '### Task 1: Show a ✓ next to saved rows',
  '### Task 1: Show a ✓',
  '### Task 1: Rename the status to DONE',
  '### Task 1: Migrate (NOT DONE)',
  '### Task 1: Show (done) beside a row',
  '### Task 1: Pay\nPrerequisites:\n- [x] Stripe account exists',
  '### Task 1: Pay\n- **Prerequisites:**\n  - [x] Stripe account exists',
  '### Task 1: Pay\n#### Prerequisites\n- [x] Stripe account exists',
  '## ✅ Tasks\n### Task 1: Pay',
  '## Phase 1 ✅\n### [ ] Task 1: Pay',
])('this task is open: %j', (text) => {
  expect(readPlan(text, 'plan.md')).toMatchObject({ items: [{ done: false }], doubts: [] });
});

test.each([
  '### ✅ Task 1: Pay',
  '### Task 1: ✔️ Pay',
  '### Task 1: Pay — **DONE**',
  '### Task 1: Pay [done]',
  '### Task 1: Pay ✅ COMPLETE (2026-01-02)',
  '### Task 1: Pay\nPrerequisites:\n- [x] Account\n\nSteps:\n- [x] Charge',
  '### Task 1: Pay\nDepends on: none\n- [x] Charge',
  '## Prerequisites\n### Task 1: Pay\n- [x] Charge',
  '## Phase 1: A ✅\n### Task 1: Pay',
  '## Completed\n### Port\n#### Task 1: Pay',
  '## Phase 1: A (done)\n- Pay',
])('this task is done: %j', (text) => {
  expect(readPlan(text, 'plan.md')).toMatchObject({ items: [{ done: true }], doubts: [] });
});

test.each([
  ['## Task 1: A\n## Out of scope\n### Task 3: Drop old tables', 'Task 1: A', 3, 'Out of scope'],
  ['## Task 1: A\n## 5. Future work\n- [ ] Fly', 'Task 1: A', 2, '5. Future work'],
  ['## Port\n- [ ] A\n## Non-goals\n- [ ] Fly', 'A', 4, 'Non-goals'],
  ['## Task 1: A\n## Acceptance criteria\n- [ ] Dry', 'Task 1: A', 3, 'Acceptance criteria'],
  ['## Task 1: A\n## Goals\n- [ ] Dry', 'Task 1: A', 3, 'Goals'],
  ['## Overview\n## Input validation\n- [ ] A\n## Next steps\n- Ask design', 'A', 5, 'Next steps'],
])('what becomes no to-do is named, and stays in the brief: %j', (text, title, line, heading) => {
  expect(readPlan(text, 'plan.md')).toMatchObject({
    items: [{ title }],
    doubts: [],
    warnings: [{ line, why: expect.stringContaining(`under "${heading}"`) }],
    body: expect.stringContaining(text.split('\n').at(-1) ?? ''),
  });
});

test('colour codes in a code block are kept', () => {
  const body = code('\x1b[31mred');
  expect(readPlan(`## Task 1: Paint\n${body}`, 'plan.md').items).toMatchObject([{ body }]);
});

test('mistyped marks stay in the title, with a warning', () => {
  expect(readPlan('- [ ] Moor {#moor, hihg}', 'plan.md')).toMatchObject({
    items: [{ title: 'Moor {#moor, hihg}' }],
    warnings: [{ line: 1 }],
  });
});

test('an imported plan hands out its first task alone, and its outline can be written back', async () => {
  const { root, json, typed, environment, files } = scratchRecord();
  writeFiles(root, { 'plan.md': FERRY });
  expect(json(['import', 'tasks', 'plan.md']).imported).toHaveLength(4);
  expect(environment().read('todo/1').body).toBe(FERRY_STEPS);
  await typed('plan approve 1');
  expect(await typed('todo list --ready')).toMatch(/^todo 1 .*$/);
  const before = files();
  await typed('plan write 1', await typed('plan show 1 --outline'));
  expect(files()).toEqual(before);
});

test('an ambiguous file is imported only on request, or handed to an agent', () => {
  const { root, vis, environment } = scratchRecord();
  writeFiles(root, { 'my plan.md': DESIGN });
  const command = ['import', 'tasks', 'my plan.md'];
  expect(vis(command)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("vis import tasks 'my plan.md' --ask-agent"),
  });
  expect(JSON.parse(vis([...command, '--json']).stdout).ambiguous.todos).toBe(2);
  expect(vis([...command, '--ask-agent']).status).toBe(0);
  expect(environment().read('message/1').body).toMatch(/"my plan.md"[^]*vis plan write --propose/);
  expect(environment().all('plan')).toEqual([]);
  expect(vis([...command, '--anyway']).stdout).toMatch(/^Imported 3/);
});
