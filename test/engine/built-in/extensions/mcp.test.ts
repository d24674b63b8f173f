import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { expect, onTestFinished, test } from 'vitest';
import { isAlive, sharedSession } from '../../../support/toolbox';
import { notesServer } from './notes-server.mjs';

const notes = {
  command: process.execPath,
  args: [join(__dirname, 'notes-server.mjs')],
  env: { TOKEN: '${NOTES_TOKEN}' },
};
const { root, printed, failure, turn, user } = sharedSession({
  settings: { mcp_servers: { notes } },
  env: { NOTES_TOKEN: 'for-notes' },
});
const about = async () => JSON.parse(await printed('print(await notes_about())'));

test("a server's tools are documented functions", async () => {
  const { prompt } = await turn();
  expect(prompt).toContain('- notes_add_up(a, b=None, **_more): Adds numbers.');
  expect(prompt).toContain('Notes are short.');
  expect(
    await printed('print(await notes_add_up(1), await notes_add_up(1, b=2, **{"from": 4}))'),
  ).toBe("{'sum': 11} {'sum': 7}");
  expect(await printed('print(await doc("notes_add_up"))')).toContain('"from":{"type":"number"}');
  expect(await failure('await notes_fail()')).toContain('The MCP server notes: No such note.');
  expect(await failure('await notes_add_up("x")')).toContain('expected number');
});

test('a server gets its own variables and the workspace, and no key', async () => {
  const { env, root: uri } = await about();
  expect([env.TOKEN, env.ANTHROPIC_API_KEY, uri]).toEqual([
    'for-notes',
    undefined,
    `file://${root}`,
  ]);
});

test('a call that hangs can be given up, and a server that crashed is started again', async () => {
  expect(await failure('await asyncio.wait_for(notes_hang(), 0.05)')).toContain('TimeoutError');
  expect(await failure('await notes_crash()')).toContain('Connection closed');
  expect(await printed('print(await notes_add_up(2))')).toBe("{'sum': 12}");
});

test('a server over HTTP works, one that cannot start is named, and one that is removed ends', async () => {
  const seen = new Set<string | undefined>();
  const server = createServer(async (request, response) => {
    seen.add(request.headers.authorization);
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
    await notesServer().connect(transport);
    await transport.handleRequest(request, response);
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close().closeAllConnections());
  await once(server, 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/mcp`;
  const { pid } = await about();

  const { prompt } = await turn({
    mcp_servers: {
      web: { url, headers: { Authorization: 'Bearer ${NOTES_TOKEN}' } },
      absent: { command: join(root, 'no-such-program') },
      unset: { ...notes, env: { A: '${NOT_SET}' } },
    },
  });
  expect(await printed('print(await web_add_up(5))')).toBe("{'sum': 15}");
  expect([...seen]).toEqual(['Bearer for-notes']);
  expect(user.notices.sort()).toEqual([
    expect.stringMatching(/server absent .*ENOENT/),
    expect.stringMatching(/server unset .*NOT_SET/),
  ]);
  expect(prompt).not.toContain('notes_');
  await expect.poll(() => isAlive(pid)).toBe(false);
});
