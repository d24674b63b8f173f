import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { Command } from 'commander';
import { expect, test } from 'vitest';
import { callTool, toolsOf } from '../../../src/engine/cli/mcp/tools';
import { addTypeCommand } from '../../../src/engine/cli/commands/type-command';
import { search } from '../../../src/engine/resources/search';
import { scratch } from '../../support/fixtures';
import { MAIN, recordAt, scratchRecord } from '../../support/record';
import { git } from '../../support/scratch';

function called(files: Record<string, string> = {}) {
  const record = scratchRecord({
    'todo/001.md': '---\ntitle: One\nlabels: [mine]\n---\nMy brief',
    'todo/002.md': '# Two',
    'question/001.md': '# How many?',
    ...files,
  });
  async function run(line: string, input = '') {
    const [argv, program] = [line.split(' '), new Command().exitOverride()];
    const controller = record.open().controller({ actor: 'user', seat: null });
    const call = { controller, argv, input: () => Readable.from([Buffer.from(input)]), print() {} };
    addTypeCommand(program, controller.environment.type(argv[0]), call);
    await program.parseAsync(argv, { from: 'user' });
  }
  async function tool(name: string, args: Record<string, unknown>) {
    const open = () => record.open().controller({ actor: 'agent', seat: 'a' });
    const { content, isError } = await callTool(open, name, args);
    return (isError ? 'error: ' : '') + (content[0] as { text: string }).text;
  }
  return { ...record, run, tool };
}

test.each([
  ['todo done 1 2', 'vis todo done 1 -- 2'],
  ['todo update 1 2 --set priority=low', 'vis todo update 1,2'],
  ['todo block 1 #2', 'with commas'],
  ['todo delete 1 2 3', 'vis todo delete 1,2,3'],
  ['todo start 1 --brief New', 'takes no brief'],
  ['todo update 1', 'Nothing to change'],
  ['todo update 1 --brief -', 'was empty'],
  ['todo update 1 --set title=', 'cannot be blank'],
  ['todo add A --set title=B', '"title" is given twice'],
  ['todo add A --set priority=low --set Priority=high', '"priority" is given twice'],
  ['todo add A --brief B --brief C', '--brief is given twice'],
  ['todo done 1 --all', 'Only "list"'],
  ['todo done 1,2,9', 'There is no todo 9'],
  ['todo update 1,2 Same', 'one at a time'],
  ['todo add A --priority high', 'To set it: --set priority'],
  ['todo list --priority soon', 'priority'],
  ['todo list --sort size', 'Sort by number'],
  ['plan write', 'was empty'],
  ['todo close 1', 'Did you mean "done"'],
  ['todo edit 1 New', 'Did you mean "update"'],
  ['todo frobnicate 1', 'action "frobnicate". See'],
  ['todo add A --set priority=medium', 'Did you mean "normal"'],
  ['todo add A --set depends_on=1', 'Did you mean "after"'],
  ['todo add A --set description=B', '--brief'],
])('"vis %s" is refused by name', async (line, message) => {
  const { run, files } = called();
  const before = files();
  await expect(run(line)).rejects.toThrow(message);
  expect(files()).toEqual(before);
});

test.each([
  ['todo done 1 --brief Built', 'todo/1', { brief: 'My brief', outcome: 'Built' }],
  ['todo done 1 So --brief Thus', 'todo/1', { brief: 'My brief', outcome: 'So\n\nThus' }],
  ['todo done 1 -- 2', 'todo/1', { outcome: '2' }],
  ['question answer 1 2', 'question/1', { outcome: '2' }],
  ['todo comment 1 2', 'comment/1', { title: '2' }],
  [
    'todo add C --set after=1 --set after=2',
    'todo/3',
    { data: { after: ['todo/001', 'todo/002'] } },
  ],
  ['todo update 1 --set blocked=false', 'todo/1', { data: { blocked: null } }],
  ['todo done 1 -', 'todo/1', { outcome: 'a\nb' }],
  ['todo update 1 --set abstract=-', 'todo/1', { abstract: 'a\nb' }],
  [
    'question ask Q --option A --option - --set options=C',
    'question/2',
    { data: { options: ['C', 'A', 'a\nb'] } },
  ],
  ['todo add -- -', 'todo/3', { title: '-' }],
])('"vis %s" uses every word', async (line, ref, expected) => {
  const { run, show } = called();
  await run(line, 'a\r\nb\r\n');
  expect(show(ref)).toMatchObject(expected);
});

test.each([
  [{ action: 'start', n: 1, text: '', brief: '', set: { labels: '' } }, {}],
  [{ action: 'update', n: '#1', text: 'New', brief: '', set: {} }, { title: 'New' }],
  [
    { action: 'update', id: 1, brief: 'null', priority: 'high', labels: null },
    { data: { priority: 'high' } },
  ],
  [
    { action: 'update', n: 1, set: '{"after": "[2]", "labels": null}' },
    { data: { after: ['todo/002'] } },
  ],
  [{ action: 'done', n: 1, brief: 'Built' }, { outcome: 'Built' }],
])('the tool takes %j, and the rest stays', async (args, expected) => {
  const { tool, show } = called();
  expect(await tool('act', { type: 'todo', ...args })).toContain(': ok');
  expect(show('todo/1')).toMatchObject(expected);
  expect(show('todo/1')).toMatchObject({ brief: 'My brief', data: { labels: ['mine'] } });
});

test('the tools take what models call things, and refuse the rest by name', async () => {
  const { tool, show } = called();
  const act = (args: object) => tool('act', { type: 'todo', ...args });
  await act({ action: 'add', n: 0, title: 'Three', description: 'Words', after: [1] });
  expect(show('todo/3')).toMatchObject({
    title: 'Three',
    brief: 'Words',
    data: { after: ['todo/001'] },
  });
  await act({ action: 'update', n: 3, brief: '' });
  expect(show('todo/3').brief).toBe('');
  expect(await act({ action: 'show', n: 1 })).toContain('My brief');
  expect(await tool('search', { query: ['my', 'brief'], from: '0' })).toBe(
    'todo 1  One  ready  normal  mine',
  );
  expect(await act({ action: 'add', text: 'A', owner: 'me' })).toMatch(/^error: .*"owner"/);
  expect(await act({ action: 'add', text: 'A', n: 7 })).toMatch(/^error: .*takes no n/);
  expect(await act({ action: 'start', n: 1, text: 'Why' })).toMatch(/^error: .*takes no text/);
  expect(await act({ action: 'done', n: [1, 2] })).toMatch(/^error: "n" takes one/);
  expect(await tool('list', { type: 'todo', owner: 'me' })).toMatch(/^error: .*"owner"/);
  expect(await tool('list', { type: 'task' })).toMatch(/^error: .*Did you mean "todo"/);
});

test('no schema has a list for a type, which some providers reject', () => {
  const schemas = JSON.stringify(toolsOf(called().environment().manifest()));
  expect(schemas).toContain('"type":"string"');
  expect(schemas).not.toMatch(/"type":\[|propertyNames/);
});

test('a title in any script names its file, and is found however its accents were typed', async () => {
  const { user, environment } = called();
  const titles = ['给小屋刷漆', 'Мой сарай', 'हिन्दी पाठ', 'Cafe\u0301 menu', '🎉'];
  const slugs = [];
  for (const title of titles) slugs.push((await user('doc create', title)).ref.slice(8, -5));
  expect(slugs).toEqual(['给小屋刷漆', 'мой-сарай', 'हिन्दी-पाठ', 'cafe-menu', 'untitled']);
  const found = (words: string) =>
    search(environment(), words).map(({ type, n }) => `${type} ${n}`);
  expect([found('CAF\u00c9'), found('to-do 2')]).toEqual([['doc 4'], ['todo 2']]);
  expect(environment().read('мой-сарай', 'doc').n).toBe(2);
});

test('a record above a repository is named when written to, and at home is not its record', () => {
  const top = scratch({ [`${MAIN}/settings.json`]: '{}' });
  const cwd = join(top, 'shop');
  git(top, 'init', 'shop');
  expect(recordAt(top).vis(['todo', 'add', 'A'], { cwd }).stderr).toContain(`record in ${top},`);
  expect(recordAt(top, top).vis(['todo', 'add', 'B'], { cwd }).stderr).toBe('');
  expect(readdirSync(join(cwd, MAIN, 'todo'))).toEqual([expect.stringMatching(/^001-b-/)]);
});

const CRITERIA = {
  'todo/002.md': '# Two\n- [ ] a\n```\n- [ ] code\n```\n## More\n- [ ] b\n  - [ ] c\n',
};

test('done ticks criteria in the same call, and names those that are left', async () => {
  const { run, tool, text, files } = called(CRITERIA);
  const before = files();
  await expect(run('todo done 2 Done --tick 1,4')).rejects.toThrow(/no criterion "4"[^]*3\. c/);
  await expect(run('todo start 2 --tick 1')).rejects.toThrow('Only "done" and "update"');
  expect(files()).toEqual(before);

  const reply = await tool('act', { type: 'todo', action: 'done', n: 2, tick: [1, 3] });
  expect(reply).toMatch(/Left unticked.*\n {2}2\. b\n/);
  expect(text('todo/002')).toContain(
    '- [x] a\n```\n- [ ] code\n```\n## More\n- [ ] b\n  - [x] c\n',
  );
  expect(await tool('list', { type: 'todo', which: 'all' })).toMatch(/Two.*1 unticked/);
  await run('todo update 2 --tick all');
  expect(await tool('show', { type: 'todo', n: 2 })).not.toContain('unticked');
});

test('a refused done ticks nothing', async () => {
  const { user, tool, text } = called(CRITERIA);
  await user('todo block 2', 'Not yet');
  expect(await tool('act', { type: 'todo', action: 'done', n: 2, tick: 'all' })).toMatch(/^error/);
  expect(text('todo/002')).not.toContain('[x]');
});
