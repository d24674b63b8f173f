import { once } from 'node:events';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { version } from '../../../../package.json';
import { slugOf } from '../../record/names';
import type { Controller } from '../../resources/controller';
import { defineBundledCommand } from '../bundled-command';
import { invocationIn } from '../invocation';
import { callTool, toolsOf } from './tools';

const INSTRUCTIONS =
  'You and the user share a record of plans, to-dos, docs, questions and messages. Call "status" ' +
  'first, and again between tasks: nothing else tells you what the user wrote. Claim a to-do with ' +
  '"start" and close it with "done". Only the user approves a plan or answers a question. Where a ' +
  'reply names a command, as in "vis todo reopen 4", the tool "act" takes those same words.';

/** `vis mcp`. Its client is always an agent, and has a seat named after it unless Vis gave it one. */
export const { declare, main } = defineBundledCommand(
  (command) => command.description('Serve the record to any agent, over MCP on stdio.'),
  async ({ controller }, _, context) => {
    const options = { instructions: INSTRUCTIONS, capabilities: { tools: {} } };
    // The library's own tools would drop an unknown argument, and refuse a null.
    const { server } = new McpServer({ name: 'vis', version }, options);
    // Each call opens the record anew, as a command does, so it sees what anyone changed since.
    const open = (): Controller => {
      const seat = context.seat ?? `mcp-${slugOf(server.getClientVersion()?.name ?? '')}`;
      return invocationIn({ ...context, seat }, false).controller;
    };
    const tools = toolsOf(controller.environment.manifest());
    server.setRequestHandler(ListToolsRequestSchema, () => ({ tools }));
    server.setRequestHandler(CallToolRequestSchema, ({ params }) =>
      callTool(open, params.name, params.arguments),
    );
    await server.connect(new StdioServerTransport());
    await once(process.stdin, 'end');
    return 0;
  },
);
