// An MCP server on the official SDK. Run as a program, it serves on standard input and output.
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { z } from 'zod';

const text = (value) => ({ content: [{ type: 'text', text: value }] });

export function notesServer() {
  const server = new McpServer(
    { name: 'notes', version: '1.0.0' },
    { instructions: 'Notes are short.' },
  );
  server.registerTool(
    'add-up',
    {
      description: 'Adds numbers.',
      inputSchema: { b: z.number().default(10), a: z.number(), from: z.number().optional() },
      outputSchema: { sum: z.number() },
    },
    ({ a, b, from = 0 }) => ({ content: [], structuredContent: { sum: a + b + from } }),
  );
  server.registerTool('about', {}, async () => {
    const { roots } = await server.server.listRoots();
    return text(JSON.stringify({ pid: process.pid, env: process.env, root: roots[0].uri }));
  });
  server.registerTool('fail', {}, () => ({ ...text('No such note.'), isError: true }));
  server.registerTool('crash', {}, () => process.exit(1));
  server.registerTool('hang', {}, () => new Promise(() => {}));
  return server;
}

if (process.argv[1] === import.meta.filename)
  await notesServer().connect(new StdioServerTransport());
