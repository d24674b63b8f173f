import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratch } from '../../support/fixtures';
import { MAIN, recordAt, scratchRecord } from '../../support/record';
import { git } from '../../support/scratch';

const AGENT = { env: { VIS_SEAT: 'claude-1' } };
const TIME = expect.stringMatching(/^\d{4}-\d\d-\d\dT[\d:.]+Z$/);

test('--json prints the resource that an action creates', () => {
  const { json } = scratchRecord({ 'plan/002.md': '# P', 'todo/003.md': '# T' });
  const sets = ['priority=high', 'plan=2', 'phase=1', 'after=3'].flatMap((set) => ['--set', set]);
  const input = '\uFEFFWhy.\r\n\r\n## How\r\nSo.\r\n';
  expect(json(['todo', 'create', 'Fix login', ...sets, '--brief', '-'], { input })).toMatchObject({
    type: 'todo',
    n: 4,
    title: 'Fix login',
    abstract: null,
    brief: 'Why.',
    sections: [{ title: 'How', body: 'So.' }],
    refs: [],
    comments: [],
    seen: ['user'],
    data: { priority: 'high', plan: 'plan/002', phase: 1, after: ['todo/003'] },
    created: TIME,
    updated: TIME,
    deleted: null,
    completed: null,
    outcome: null,
    path: expect.stringMatching(/^\.vis\/environments\/main\/todo\/004-fix-login-\w{4}\.md$/),
  });
});

test('list gives the open ones, --all adds the completed, and problems go to standard error', () => {
  const { json, vis } = scratchRecord({
    'todo/001.md': '# Open',
    'todo/002.md': '---\ncompleted: 2026-01-01\n---\n',
    'todo/003.md': '---\ndeleted: 2026-01-01\n---\n',
    'todo/004.md': '---\n[\n---\n',
  });
  const numbers = (...flags: string[]) => json(['todo', 'list', ...flags]).map(({ n }) => n);
  expect([numbers(), numbers('--all'), numbers('--deleted')]).toEqual([[1], [1, 2], [3]]);
  expect(vis(['todo', 'list'])).toMatchObject({
    status: 0,
    stdout: 'todo 1  Open  ready  normal\n',
    stderr: expect.stringContaining('todo/004.md:'),
  });
});

test('reading makes no .vis/, and prints empty answers', () => {
  const { json, root } = scratchRecord();
  for (const words of ['todo list', 'inbox', 'events', 'seats', 'search x']) {
    expect(json(words.split(' '))).toEqual([]);
  }
  expect(json(['todo', 'next'])).toBeNull();
  expect(json(['status'])).toMatchObject({ environment: 'main', auto: false, inbox: 0 });
  expect(json(['manifest']).priority.slice(0, 2)).toEqual(['message', 'question']);
  expect(readdirSync(root)).toEqual([]);
});

test('git carries the shared types, and neither the conversation nor a read', async () => {
  const { root, user, agent, json } = scratchRecord();
  git(root, 'init');
  await user('message send', 'Private');
  await agent()('message reply 1', 'Also private');
  await user('comment reply 1', 'And this');
  await user('todo add', 'Shared');
  await agent()('todo start 1');
  await user('todo comment 1', 'Shared too');
  git(root, 'add', '.');
  git(root, 'commit', '-m', 'Record');
  expect(
    git(root, 'ls-files')
      .replace(/-\w{4}\.md/g, '')
      .split('\n'),
  ).toEqual([
    '.vis/.gitignore',
    '.vis/.prettierrc.yaml',
    `${MAIN}/comment/003-on-todo-1`,
    `${MAIN}/todo/001-shared`,
  ]);
  json(['todo', 'show', '1'], AGENT);
  expect(git(root, 'status', '--porcelain')).toBe('');
});

test('inbox consumes nothing, and events continue after an id', () => {
  const { json } = scratchRecord();
  json(['message', 'create', 'Hello', '--set', 'to=codex-2']);
  json(['question', 'ask', 'Which?', '--option', 'A, B', '--option', 'C'], AGENT);
  expect(json(['inbox'], AGENT)).toMatchObject([{ title: 'Hello' }]);
  expect(json(['inbox'], AGENT)).toHaveLength(1);
  expect(json(['question', 'list'])[0].data.options).toEqual(['A, B', 'C']);
  expect(json(['events'])[0]).toMatchObject({
    id: 1,
    at: TIME,
    type: 'message',
    n: 1,
    action: 'created',
    actor: 'user',
    to: 'codex-2',
    data: {},
  });
  expect(json(['events', '--since', '1'])).toMatchObject([{ id: 2, actor: 'agent' }]);
});

test('search finds every word in any case, titles first, and no header key', () => {
  const { json } = scratchRecord({
    'todo/001.md': '---\ntitle: Other\npriority: high\n---\nThe ÉCOLE token (a+b)',
    'doc/001.md': '---\ntitle: "Token \\"\\u00e9cole\\""\n---\n',
    'doc/002.md': '---\ndeleted: 2026-01-01\n---\ntoken école',
    'doc/003.md': '---\n[\n---\ntoken école',
  });
  const found = (words: string) => json(['search', words]).map(({ ref }) => ref);
  expect(found('école TOKEN')).toEqual(['doc/001', 'todo/001']);
  expect(found('(a+b)')).toEqual(['todo/001']);
  expect(found('priority')).toEqual([]);
});

test('the root is --root, VIS_ROOT, the nearest record, the git top level, or the folder', () => {
  const top = scratch({ [`inner/${MAIN}/settings.json`]: '{}', 'inner/a/x': '', 'b/c/x': '' });
  const { json } = recordAt(top, top);
  const rootFrom = (folder: string, args: string[] = [], env = {}) =>
    json(['status', ...args], { cwd: join(top, folder), env }).root;
  mkdirSync(join(top, '.vis/state'), { recursive: true });
  // As Codex's sandbox does while a command runs.
  mkdirSync(join(top, '.git'));
  expect(rootFrom('b/c')).toBe(join(top, 'b/c'));
  git(join(top, 'b'), 'init');
  expect(rootFrom('b/c')).toBe(join(top, 'b'));
  expect(rootFrom('inner/a')).toBe(join(top, 'inner'));
  expect(rootFrom('inner', [], { VIS_ROOT: top })).toBe(top);
  expect(rootFrom('inner', ['--root', 'a'], { VIS_ROOT: top })).toBe(join(top, 'inner/a'));
});

test.each([
  ['', 2, 'Usage: vis'],
  ['tood list', 2, 'Did you mean "todo"'],
  ['ready', 2, 'Did you mean "todo next"'],
  ['todo', 2, 'action'],
  ['todo lst', 2, 'Did you mean "list"'],
  ['todo add', 2, 'vis todo add "title"'],
  ['todo add two words', 2, 'vis todo add "title"'],
  ['todo done', 2, 'vis todo done N'],
  ['todo add T --set priority', 2, 'key=value'],
  ['todo add T --set priority=urgent', 2, 'low, normal, high, critical'],
  ['todo list --jsno', 2, '--json'],
  ['events --since x', 2, '--since'],
  ['auto maybe', 2, 'on, off'],
  ['todo done 7', 1, 'vis todo list --all'],
  ['todo list --root missing', 1, 'does not exist'],
])('"vis %s" exits with %i and says why', (words, status, message) => {
  const { vis, root } = scratchRecord();
  expect(vis(words.split(' ').filter(Boolean))).toMatchObject({
    status,
    stdout: '',
    stderr: expect.stringContaining(message),
  });
  expect(existsSync(join(root, MAIN))).toBe(false);
});

test.each(['auto on', 'run hello', 'import backlog .', 'status --root .', 'env create x'])(
  'an agent is refused "vis %s"',
  (words) => {
    const { status, stderr } = scratchRecord().vis(words.split(' '), AGENT);
    expect([status, stderr]).toEqual([1, expect.stringContaining('Only the user')]);
  },
);

test('text that looks like an option or holds escape codes stays text', () => {
  const { json, vis } = scratchRecord();
  expect(json(['todo', 'add', 'A', '--brief', '- [ ] one']).brief).toBe('- [ ] one');
  expect(json(['todo', 'add', 'B', '--brief=--env']).brief).toBe('--env');
  expect(json(['todo', 'done', '1', '- fixed it']).outcome).toBe('- fixed it');
  expect(json(['message', 'send', '--force is wrong here']).title).toBe('--force is wrong here');
  expect(vis(['todo', 'add', '--', '--json']).stdout).toContain('todo 3  --json');
  vis(['doc', 'create', 'T', '--brief', '\x1b[2Jgone']);
  expect(vis(['doc', 'show', '1']).stdout).toContain('\\x1b[2Jgone');
});

test('an option’s value may be the name of a global option', () => {
  const names = ['--json', '--version', '--env', '--root', '--'];
  const options = names.flatMap((name) => ['--option', name]);
  expect(
    scratchRecord().json(['question', 'ask', 'Which?', ...options, '--brief', '--version']),
  ).toMatchObject({ brief: '--version', data: { options: names } });
});

test.each([
  ['not UTF-8', Buffer.from('café', 'latin1')],
  ['over 5 MB', Buffer.alloc(6 << 20, 'x')],
])('a brief on standard input that is %s is refused', (cause, input) => {
  const { vis, events } = scratchRecord();
  const { status, stderr } = vis(['doc', 'create', 'T', '--brief', '-'], { input });
  expect([status, stderr, events()]).toEqual([1, expect.stringContaining(cause), []]);
});

test('twenty creates at once give twenty numbers', async () => {
  const { visAsync, events } = scratchRecord();
  const twenty = Array.from({ length: 20 }, (_, at) => at + 1);
  const results = await Promise.all(twenty.map(() => visAsync(['todo', 'add', 'Same', '--json'])));
  expect(results.map(({ stdout }) => JSON.parse(stdout).n).sort((a, b) => a - b)).toEqual(twenty);
  expect(events().map(({ id }) => id)).toEqual(twenty);
});

test.each(['todo list', 'todo next', 'todo show 1'])('%s does not pass over --set', (words) => {
  const { vis } = scratchRecord({ 'todo/001.md': '# Low' });
  expect(vis([...words.split(' '), '--set', 'priority=high'])).toMatchObject({
    status: 2,
    stdout: '',
  });
});

test.each(['todo', 'import'])('%s with nothing after it names its help', (word) => {
  expect(scratchRecord().vis([word])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(`vis ${word} --help`),
  });
});

test('a "status" of the user\'s own does not hide that a resource is closed', () => {
  const { vis } = scratchRecord({ 'todo/001.md': '---\ntitle: T\nstatus: doing\n---\n' });
  expect(vis(['todo', 'done', '1']).stdout).toContain('[doing, closed]');
});

test('a question is not closed without an answer', () => {
  const { json, vis } = scratchRecord();
  json(['question', 'ask', 'Which?'], AGENT);
  const { status, stderr } = vis(['question', 'answer', '1']);
  expect([status, stderr]).toEqual([2, expect.stringContaining('The answer is missing')]);
  expect(json(['question', 'answer', '1', '--brief', '-'], { input: 'A' }).outcome).toBe('A');
});

test('--env makes no second environment that differs only in case', () => {
  const { json, vis, root } = scratchRecord();
  json(['env', 'create', 'Dev']);
  const { status, stderr } = vis(['--env', 'dev', 'todo', 'add', 'A']);
  expect([status, stderr]).toEqual([2, expect.stringContaining('Did you mean "Dev"')]);
  expect(readdirSync(join(root, '.vis/environments'))).not.toContain('dev');
});
