import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { cliModel } from '../../support/cli-model';
import { cliHome, cliPath } from '../../support/clis';
import { scratchRecord, VIS } from '../../support/record';

test('a Claude Code that Vis did not start shares the record over MCP', async () => {
  const { root, home, user, show, events } = scratchRecord();
  await user('message send', 'Please add a to-do for the login');
  const model = await cliModel();
  onTestFinished(model.close);
  const tool = (name: string, input = {}) => ({ tool: { name: `mcp__vis__${name}`, input } });
  model.queue(
    tool('status'),
    tool('act', { type: 'todo', action: 'add', text: 'Fix login', set: { priority: 'high' } }),
    tool('act', { type: 'message', action: 'reply', n: 1, text: 'Added.' }),
    tool('act', { type: 'todo', action: 'force-delete', n: 1 }),
  );

  const config = { mcpServers: { vis: { command: process.execPath, args: [VIS, 'mcp'] } } };
  const args = ['--mcp-config', JSON.stringify(config), '--allowedTools', 'mcp__vis', '-p', 'Go'];
  const running = promisify(execFile)(cliPath('claude'), args, {
    cwd: root,
    env: cliHome(home, [root], model.url),
  });
  running.child.stdin!.end();
  await running;

  expect(model.requests[1].news).toContain('Please add a to-do for the login');
  expect(model.requests.at(-1)!.news).toContain('Only the user may');
  expect(show('todo/1')).toMatchObject({ title: 'Fix login', data: { priority: 'high' } });
  expect(show('message/1').comments).toMatchObject([{ title: 'Added.' }]);
  expect(events().at(-1)).toMatchObject({ actor: 'agent', seat: 'mcp-claude-code' });
});
