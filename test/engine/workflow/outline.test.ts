import { expect, test } from 'vitest';
import { callTool } from '../../../src/engine/cli/mcp/tools';
import { reviewedOutline } from '../../../src/engine/workflow/outline/of-plan';
import { readOutline } from '../../../src/engine/workflow/outline/read';
import { seeded } from '../../support/random';
import { scratchRecord } from '../../support/record';

const TEXT = `# Discount codes

Codes take a percentage off.

## Phase 1: The arithmetic

Keep it pure.

- [ ] Add applyDiscount {#apply, high}
  Round half up.
  - [ ] Never below zero
  - [ ] Whole cents
- [ ] Take GET /codes/{id} {after #apply}

**Checkpoint**: the sums hold.

## Risks

\`\`\`
- [ ] An example, and no to-do
\`\`\`

## The cart {checkpoint}

- [ ] Use it in total()
`;
const PRINTED = TEXT.replace('#apply,', '#1,')
  .replace('{after #apply}', '{#2, after #1}')
  .replace('total()', 'total() {#3}');

async function written(flags = '--propose') {
  const record = scratchRecord();
  await record.typed(`plan write ${flags}`.trim(), TEXT, 'a');
  const outline = async () => `${await record.typed('plan show 1 --outline', '', 'a')}\n`;
  const write = (text: string, seat: string | null = 'a') =>
    record.typed('plan write 1', text, seat);
  return { ...record, outline, write };
}

test('a mark names the agent of a to-do, and leaving it out of a numbered line clears it', async () => {
  const { typed, show } = scratchRecord();
  await typed('plan write', '# Shop\n\n- [ ] Cart {high, Agent: codex}\n- [ ] Greet {agent}\n');
  expect([show('todo/1').data.agent, show('todo/2').title]).toEqual(['codex', 'Greet {agent}']);
  const outline = await typed('plan show 1 --outline');
  expect(outline).toContain('- [ ] Cart {#1, high, agent codex}');
  await typed('plan write 1', outline.replace(', agent codex', ''));
  expect(show('todo/1').data.agent).toBeNull();
});

test('one call writes a plan with its phases and to-dos, and proposes it', async () => {
  const { show, outline } = await written();
  expect(show('plan/1')).toMatchObject({
    title: 'Discount codes',
    brief: 'Codes take a percentage off.',
    data: { status: 'proposed', checkpoints: [2] },
  });
  expect([1, 2, 3].map((n) => show(`todo/${n}`))).toMatchObject([
    {
      title: 'Add applyDiscount',
      brief: 'Round half up.\n- [ ] Never below zero\n- [ ] Whole cents',
      data: { phase: 1, priority: 'high' },
    },
    { title: 'Take GET /codes/{id}', data: { phase: 1, after: [show('todo/1').ref] } },
    { title: 'Use it in total()', data: { phase: 2 } },
  ]);
  expect(await outline()).toBe(PRINTED);
});

test.each([
  [
    'Windows line ends and a byte-order mark',
    (text: string) => `\uFEFF${text.replaceAll('\n', '\r\n')}`,
  ],
  ['all of it indented', (text: string) => text.replace(/^(?=.)/gm, '    ')],
  ['tabs', (text: string) => text.replace(/^ {2}/gm, '\t')],
  [
    'sloppy boxes',
    (text: string) =>
      text
        .replace('- [ ] Add', '* [] Add')
        .replace('- [ ] Take', '2. [\u00a0]Take')
        .replace('- [ ] Whole', '-[] Whole'),
  ],
  [
    'an underlined title',
    (text: string) => text.replace('# Discount codes', 'Discount codes\n====='),
  ],
])('an outline with %s reads the same', (_, retype) => {
  const read = (text: string) =>
    JSON.stringify(readOutline(text), (key, value) =>
      ['line', 'lastLine'].includes(key) ? undefined : value,
    );
  expect(read(retype(TEXT))).toBe(read(TEXT));
});

test('writing back what was printed changes nothing, whatever the files hold', async () => {
  const random = seeded(1);
  const lines = [
    '',
    'Words',
    '  Indented',
    '\tTabbed  ',
    '- [ ] Box',
    '- [] Loose',
    '- \\[x] Escaped',
    '## Phase 3',
    '## Notes',
    '### Deep',
    '# Title',
    '```',
    '<!--',
    '-->',
    '---',
    '1. One',
    '<<<<<<< a',
  ];
  const titles = ['Same', 'Same', 'Ends in {high}', '[link](x)', '*', 'Two\nlines'];
  const pick = <T>(from: T[]) => from[Math.floor(random() * from.length)];
  const brief = () => Array.from({ length: 6 }, () => pick(lines)).join('\n');
  const { open, typed, files, write } = scratchRecord();
  const plans = Array.from({ length: 40 }, (_, at) => at + 1);
  const file = (header: object) => `---\n${JSON.stringify(header)}\n---\n${brief()}`;
  for (const n of plans) {
    write({ [`plan/${n}.md`]: file({ title: 'Title', checkpoints: [pick([1, 2, 9])] }) });
    for (const m of [3 * n, 3 * n + 1, 3 * n + 2])
      write({
        [`todo/${m}.md`]: file({
          title: pick(titles),
          plan: n,
          phase: pick([1, 3, 4]),
          after: [pick([3, 999])],
        }),
      });
  }
  expect(open().environment().problems()).toEqual([]);
  const authored = () => Object.entries(files()).filter(([path]) => path.endsWith('.md'));
  const before = authored();
  for (const n of plans) {
    const text = await typed(`plan show ${n} --outline`);
    expect(await typed(`plan write ${n}`, text), text).toContain('unchanged');
  }
  expect(authored()).toEqual(before);
});

test('a rewrite keeps identity, comments and state, by number or by title', async () => {
  const { user, agent, show, write, outline, next } = await written();
  await user('plan approve 1');
  await user('todo comment 2', 'Mind the slash');
  await user('todo update 3', undefined, { priority: 'low' });
  await agent('a')('todo start 1');
  await agent('a')(
    'todo update 1',
    undefined,
    {},
    { brief: show('todo/1').brief.replace('[ ] Never', '[x] Never') },
  );
  await agent('a')('todo done 1', 'Did it');
  await write(
    TEXT.replace(
      '- [ ] Take GET /codes/{id} {after #apply}',
      '- [ ] First\n- [ ] Serve codes {#2}',
    ),
    null,
  );

  expect(show('todo/1')).toMatchObject({
    outcome: 'Did it',
    brief: expect.stringContaining('[x] Never'),
  });
  expect(show('todo/2')).toMatchObject({
    title: 'Serve codes',
    comments: [{ title: 'Mind the slash' }],
    data: { after: [] },
  });
  expect(show('todo/3').data.priority).toBe('low');
  expect(await outline()).toContain('- [ ] First {#4}\n- [ ] Serve codes {#2}\n\n**Checkpoint**');
  expect(next()).toBe(4);
});

test('a dropped to-do is deleted and can come back, and a started one is never dropped', async () => {
  const { user, agent, show, write, files } = await written();
  const without = (n: number) =>
    PRINTED.replace(new RegExp(`^- .*\\{#${n}\\b.*\\n( .*\\n)*`, 'm'), '');
  expect(await write(without(2))).toContain('dropped todo 2');
  await write(PRINTED);
  expect(show('todo/2').deleted).toBeNull();
  await user('plan approve 1');
  await agent('b')('todo start 1');
  const before = files();
  await expect(write(without(1))).rejects.toThrow(
    /todo 1, which is started. Keep:\n- \[ \] Add applyDiscount \{#1/,
  );
  expect(files()).toEqual(before);
});

test.each([
  ['# Discount codes', 'No title', /Line 1: .*title/],
  ['Use it in total() {#3}', '', /Line 25: .*no title/],
  ['{#3}', '{#3, hihg}', /Line 25: "hihg"/],
  ['{#3}', '{#2}', /Line 25: .*line 13/],
  ['{#3}', '{#77}', /Line 25: #77 is no to-do of plan 1/],
  ['{#3}', '{#3, after #nosuch}', /Line 25: .*#nosuch/],
  ['{#1, high}', '{#1, after #2}', /Line 9: .*cycle/],
  ['to-do\n```', 'to-do', /Line 19: .*never closed/],
])('with "%s" as "%s" it is refused by its line, and changes nothing', async (from, to, why) => {
  const { write, files } = await written();
  const before = files();
  await expect(write(`${PRINTED.replace(from, to)}- [ ] More\n`)).rejects.toThrow(why);
  expect(files()).toEqual(before);
});

test('follow-ups, ticks and notes leave an approval standing, and a lost criterion does not', async () => {
  const { user, show, write, outline, next, environment } = await written();
  await user('plan approve 1');
  await write(
    `${PRINTED.replace('[ ] Whole cents', '[x] Whole cents\n  A note.')}\n## Later\n\n- [ ] A follow-up\n`,
  );
  await write((await outline()).replace('A follow-up', 'A better follow-up'));
  expect([show('plan/1').approval, next()]).toEqual(['approved', 1]);

  expect(await write((await outline()).replace('  - [ ] Never below zero\n', ''))).toContain(
    'changed since approval',
  );
  expect(next()).toBeNull();
  expect(reviewedOutline(environment(), show('plan/1'))).toBe(PRINTED);
  await user('plan approve 1');
  expect(next()).toBe(1);
});

test('what is approved is the outline that was shown, on a page or in a terminal', async () => {
  const { user, typed, show, write, environment } = await written();
  const seen = environment().version(show('plan/1'));
  expect(await typed('plan show 1')).toMatch(
    /## Phase 1[^]*Add applyDiscount[^]*Whole cents[^]*## The cart[^]*total/,
  );
  await write(PRINTED.replace('Whole cents', 'Any amount'));
  await expect(user('plan approve 1', undefined, {}, { seen })).rejects.toThrow(
    'changed since you saw it',
  );
  await expect(typed('plan approve 1')).rejects.toThrow('changed since you read it');
  await typed('plan show 1');
  expect(await typed('plan approve 1')).toContain('[approved]');
});

test('a plan moves on by what stands after a rewrite, and not by its steps', async () => {
  const { typed, user, show } = scratchRecord();
  await typed('plan write', '# P\n## A\n- [ ] One\n## B\n- [ ] Two\n');
  await user('plan approve 1');
  await typed('plan write 1', '# P\n## A\n- [ ] Two\n## B\n- [ ] One\n');
  expect(show('plan/1').data).toMatchObject({ status: 'approved', phase: 1 });
  await typed('plan write 1', '# P\n## A\n- [x] Two\n## B\n- [x] One\n');
  expect(show('plan/1').data.status).toBe('done');
  await typed('plan write 1', '# P\n## A\n- [x] Two\n## B\n- [x] One\n## C\n- [ ] Three\n');
  expect(show('plan/1').data).toMatchObject({ status: 'approved', phase: 3 });
});

test('an agent writes and reads an outline over MCP', async () => {
  const { open, show } = scratchRecord();
  const agent = () => open().controller({ actor: 'agent', seat: 'mcp-a' });
  await callTool(agent, 'act', { type: 'plan', action: 'write', brief: TEXT, propose: true });
  expect(show('plan/1').data.status).toBe('proposed');
  expect((await callTool(agent, 'show', { type: 'plan', n: 1, outline: true })).content).toEqual([
    { type: 'text', text: PRINTED.trimEnd() },
  ]);
});

test('an agent cannot overwrite what the user has changed since it read the plan', async () => {
  const { user, write, outline, files, show } = await written();
  await user('todo update 2', undefined, {}, { brief: 'Mind the slash' });
  await user('todo add', 'Mine', { plan: 1 });
  const before = files();
  await expect(write(`${PRINTED}- [ ] More\n`)).rejects.toThrow('has changed todo 2, todo 4 since');
  expect(files()).toEqual(before);
  await write((await outline()).replace('Mind the slash', 'Mind both slashes'));
  expect(show('todo/2').brief).toBe('Mind both slashes');
});

test('a to-do that joins a plan keeps its brief, and one that must stay is given whole', async () => {
  const { user, agent, write, show } = await written();
  await user('todo add', 'Write tests', {}, { brief: 'The user’s' });
  await write(`${PRINTED}- [ ] Write tests {#4}\n  The agent’s\n`);
  expect(show('todo/4').brief).toBe('The user’s\n\nThe agent’s');
  await user('plan approve 1');
  await agent('b')('todo start 1');
  await expect(write('# Discount codes\n- [ ] Other')).rejects.toThrow('  - [ ] Whole cents');
});

test('a checkpoint stays with its heading, and a brief keeps the marks that are no checkboxes', async () => {
  const { typed, show } = scratchRecord();
  const brief = '- [-] partly\n- [?] unsure\n[x] = the index\n[!] careful';
  const phases = `- [ ] One\n${brief.replace(/^/gm, '  ')}\n## Delete\n- [ ] Two\n`;
  await typed('plan write', `# P\n## Phase 1: Migrate {checkpoint}\n${phases}`);
  await typed(
    'plan write 1',
    `# P\n## Phase 1: Prepare\n- [ ] Zero\n## Phase 2: Migrate\n${phases}`,
  );
  expect([show('plan/1').data.checkpoints, show('todo/1').brief]).toEqual([[2], brief]);
});
