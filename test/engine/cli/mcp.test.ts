import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { expect, onTestFinished, test } from 'vitest';
import { scratchRecord, VIS } from '../../support/record';

async function served(files: Record<string, string> = {}) {
  const record = scratchRecord(files);
  const client = new Client({ name: 'Some Editor', version: '1' });
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [VIS, 'mcp'],
      cwd: record.root,
      env: { HOME: record.home, USERPROFILE: record.home },
    }),
  );
  onTestFinished(() => client.close());
  async function call(name: string, input = {}) {
    const { content, isError } = await client.callTool({ name, arguments: input });
    return (isError ? 'error: ' : '') + (content as { text: string }[])[0].text;
  }
  return { ...record, client, call };
}

test("a few small tools cover every type, the user's own too, and none of the user's words", async () => {
  const { client, call } = await served({
    'settings.json': '{"types": {"bug": {"names": {"complete": "fix"}}}}',
  });
  const { tools } = await client.listTools();
  expect(tools.map(({ name, annotations }) => [name, annotations?.readOnlyHint])).toEqual([
    ...['status', 'list', 'show', 'search'].map((name) => [name, true]),
    ['act', false],
  ]);
  expect(JSON.stringify(tools).length).toBeLessThan(6000);
  expect(tools[4].description).toMatch(/todo: .*start N.*priority \(low\|.*bug: .*fix N/s);
  expect(tools[4].description).not.toMatch(/approve N|force-delete|answer N/);
  await call('act', { type: 'bug', action: 'create', text: 'Crash' });
  expect(await call('act', { type: 'bug', action: 'fix', n: 1 })).toContain('[closed]');
});

test('an agent works a to-do through, and sees what changes meanwhile', async () => {
  const { call, user, write, events } = await served({
    'todo/001.md': '# First',
    'rule/001.md': '# Be brief',
  });
  const todo = (action: string, more = {}) => call('act', { type: 'todo', action, ...more });
  await todo('add', { text: 'Second', brief: 'A needle.', set: { after: [1], priority: 'high' } });
  expect(await todo('next')).toContain('todo 1: First');
  await todo('start', { n: 1 });
  await todo('done', { n: '1', text: 'Did it' });
  expect(events()[0]).toMatchObject({ actor: 'agent', seat: 'mcp-some-editor' });

  await user('message send', 'Use tabs');
  write({ 'todo/003.md': '# By hand' });
  expect(await call('status')).toMatch(/Next: todo 2.*Be brief.*Use tabs/s);
  expect(await call('list', { type: 'todo' })).toBe(
    'todo 2  Second   ready  high\ntodo 3  By hand  ready  normal',
  );
  expect(await call('show', { type: 'todo', n: 1 })).toContain('outcome: Did it');
  expect(await call('search', { words: 'NEEDLE' })).toBe('todo 2  Second  ready  high');
});

test('a refusal is a result that says why, and the server goes on', async () => {
  const { call, events } = await served({ 'plan/001.md': '# Plan' });
  const plan = (action: string, more = {}) => call('act', { type: 'plan', action, n: 1, ...more });
  expect(await plan('approve')).toMatch(/^error: Only the user/);
  expect(await plan('update', { set: { status: 'approved' } })).toMatch(/^error: An agent may not/);
  expect(await plan('propse')).toMatch(/^error: .*Did you mean "propose"/);
  expect(await call('show', { type: 'spell', n: 1 })).toMatch(/^error: /);
  expect(events()).toEqual([]);
  expect(await plan('propose')).toContain('[proposed]');
});

test('a long answer comes in pages that join up', async () => {
  const body = Array.from({ length: 5000 }, (_, line) => `Línea ${line}`).join('\n');
  const { call } = await served({ 'doc/001.md': body });
  const pages = [];
  for (let from = 0; from >= 0;) {
    const [page, next] = (await call('show', { type: 'doc', n: 1, from })).split(
      '\nThere is more: call again with from=',
    );
    pages.push(page);
    from = parseInt(next);
  }
  expect([pages.length, pages.join('').endsWith(`\n${body}`)]).toEqual([3, true]);
});

test('the server ends when its client closes the pipe', () => {
  expect(scratchRecord().vis(['mcp'], { input: '' })).toMatchObject({ status: 0, stdout: '' });
});

test('the status gives rules and pins as a briefing does, and not only their titles', async () => {
  const { call, user } = await served();
  const rule = `${'Run the whole suite first. '.repeat(5)}Never push to main.`;
  await user('rule create', rule);
  await user('pin create', 'The port', {}, { brief: 'It is 8443.' });
  expect(await call('status')).toContain(`rule 1: ${rule}\npin 1: The port It is 8443.`);
});
