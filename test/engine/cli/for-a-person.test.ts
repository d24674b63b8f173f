import { expect, test } from 'vitest';
import { collectionOf } from '../../../src/engine/cli/output/listing';
import { inboxOf } from '../../../src/engine/cli/commands/status';
import { scratchRecord } from '../../support/record';

const backlog = () =>
  scratchRecord({
    'plan/001.md': '# Cart',
    'todo/001.md': '---\ntitle: Fix login\nlabels: [auth, ui]\n---\n',
    'todo/002.md': '---\ntitle: 日本語\npriority: high\nafter: [1]\nlabels: [ui]\n---\n',
    'todo/010.md': '---\ntitle: "Sum\\e[2J"\npriority: critical\nplan: 1\n---\n',
  });

test('list shows state, priority, labels and hold in columns, and colours only its own words', async () => {
  const { typed, open } = backlog();
  expect((await typed('todo list')).split('\n')).toEqual([
    'todo 1   Fix login  ready  normal    auth, ui',
    'todo 2   日本語     held   high      ui        comes after todo 1',
    'todo 10  Sum [2J    held   critical            belongs to plan 1, which is a draft',
  ]);
  const coloured = collectionOf(open().controller({ actor: 'user', seat: null }), 'todo', {})
    .forTerminal!({ width: 200, hasColours: true });
  expect(coloured).toContain('\x1b[32mready\x1b[0m  normal');
  expect(coloured).not.toContain('\x1b[2J');
});

test.each([
  ['--plan 1', [10]],
  ['--label UI', [1, 2]],
  ['--label ui --label auth', [1]],
  ['--priority high,critical', [2, 10]],
  ['--ready', [1]],
  ['--sort priority', [10, 2, 1]],
])('list %s', async (flags, numbers) => {
  const lines = (await backlog().typed(`todo list ${flags}`)).split('\n');
  expect(lines.map((line) => Number(line.split(' ')[1]))).toEqual(numbers);
});

test('an action takes several numbers', async () => {
  const { typed, environment } = backlog();
  await typed('todo done 1,2 Both');
  expect(
    environment()
      .all('todo')
      .map(({ outcome }) => outcome),
  ).toEqual(['Both', 'Both', null]);
});

test('the inbox tells the user of a question that waits for them', async () => {
  const { agent, open } = scratchRecord();
  await agent()('question ask', 'Which port?');
  const inbox = (seat: string | null) =>
    inboxOf(open().controller({ actor: seat ? 'agent' : 'user', seat }));
  expect(inbox(null).text()).toMatch(/^Needs you:\n {2}Which port\?\n.*vis question answer 1/);
  expect([inbox('a').text(), inbox(null).value()]).toEqual(['The inbox is empty.', []]);
});

test('a list is cut to the width of the terminal, in its titles and holds', async () => {
  const { open, user } = backlog();
  await user('todo add', '長い'.repeat(30));
  const list = collectionOf(open().controller({ actor: 'user', seat: null }), 'todo', {});
  const lines = list.forTerminal!({ width: 90, hasColours: false }).split('\n');
  expect(lines.slice(2)).toEqual([
    'todo 10  Sum [2J                    held   critical            belongs to plan 1, which…',
    `todo 11  ${'長い'.repeat(6)}…  ready  normal`,
  ]);
});

test('status counts what is open in words that read as no reference', () => {
  expect(backlog().vis(['status']).stdout).toContain('Open: 1 plan, 3 to-dos.');
});

test.each(['plan write cart.md', 'plan write 1 cart.md'])(
  '%s says how to give a file',
  async (line) => {
    await expect(backlog().typed(line)).rejects.toThrow('vis plan write [N] < cart.md');
  },
);

test('the help leads with plans, to-dos, runs and status, and lists each command once', () => {
  const { vis } = scratchRecord({
    'settings.json': '{ "types": { "risk": { "help": "A danger." } } }',
  });
  const help = vis(['--help']).stdout;
  const commands = [...help.matchAll(/^ {2}([a-z]+(?: [a-z]+ N)?) {2}/gm)].map((row) => row[1]);
  expect(commands.slice(0, 5)).toEqual(['plan', 'todo', 'import', 'commit', 'plan run N']);
  expect(commands).toEqual([...new Set(commands)]);
  expect(commands).toEqual(expect.arrayContaining(['status', 'search', 'doctor', 'risk']));
  expect(help).toContain('vis plan run 1 --approve');
});
