import type { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import * as z from 'zod';
import { standingParts } from '../features/standing/standing';
import type { Controller } from '../resources/controller';
import type { Action, Manifest } from '../resources/manifest';
import { search } from '../resources/search';
import { clipBytes, printable } from '../system/text';
import { collectionOf, inboxOf, listOf, pageOf, resultOf, type Answer } from './answers';
import { problemLines, usageOf } from './format';
import { statusOf } from './status';

/** A reply goes into a model's context, so a long one comes in pages. */
const PAGE_BYTES = 20_000;

const LOOKS = { readOnlyHint: true, openWorldHint: false };
/** An agent's delete can be undone, and it is refused `force-delete`. */
const CHANGES = { readOnlyHint: false, destructiveHint: false, openWorldHint: false };

/** Five tools, whatever the number of types: the manifest goes into their descriptions. */
export function addTools(server: McpServer, manifest: Manifest, open: () => Controller): void {
  const type = z.enum(manifest.priority);
  const n = z.union([z.number(), z.string()]).describe('Its number');
  const from = z.number().min(0).optional().describe('Where the last page said to go on');

  const status = 'What is open and next, the rules and pins, and what the user wrote to you.';
  server.registerTool(
    'status',
    { description: status, inputSchema: { from }, annotations: LOOKS },
    (input) => {
      const controller = open();
      const { environment } = controller;
      const standing = standingParts(environment).flatMap(({ lines }) => lines);
      const orders = { text: () => standing.join('\n') };
      return reply([statusOf(controller), orders, inboxOf(environment)], input.from);
    },
  );

  const which = z.enum(['open', 'all', 'deleted']).default('open');
  server.registerTool(
    'list',
    {
      description: 'List the resources of one type.',
      inputSchema: { type, which, from },
      annotations: LOOKS,
    },
    (input) => reply([collectionOf(open().environment, input.type, input.which)], input.from),
  );

  server.registerTool(
    'show',
    {
      description: 'Read one resource whole, with its comments.',
      inputSchema: { type, n, from },
      annotations: LOOKS,
    },
    (input) => reply([pageOf(open(), input.type, input.n)], input.from),
  );

  server.registerTool(
    'search',
    {
      description: 'Find the resources that hold all these words.',
      inputSchema: { words: z.string(), from },
      annotations: LOOKS,
    },
    (input) => {
      const { environment } = open();
      return reply([listOf(environment, search(environment, input.words))], input.from);
    },
  );

  const value = z.union([z.string(), z.number()]);
  const inputSchema = {
    type,
    action: z.string(),
    n: n.optional(),
    text: z.string().optional().describe('The quoted part of the action'),
    brief: z.string().optional().describe('The body, as markdown'),
    set: z
      .record(z.string(), z.union([value, z.array(value)]))
      .optional()
      .describe('Fields; "" unsets one'),
  };
  server.registerTool(
    'act',
    { description: actionsText(manifest), inputSchema, annotations: CHANGES },
    async (request) => reply([await resultOf(open(), request)]),
  );
}

function actionsText({ types, actions: shared }: Manifest): string {
  const usages = (actions: readonly Action[]): string =>
    actions
      .filter(({ by, name }) => by !== 'user' && !['list', 'show'].includes(name))
      .map(usageOf)
      .join(', ');
  const lines = types
    .filter(({ nav }) => nav)
    .map(({ name, abstract, actions, fields }) => {
      const own = usages(actions.filter(({ word }) => !shared.some((each) => each === word)));
      const settable = Object.entries(fields)
        .filter(([, { managed }]) => !managed)
        .map(([field, { choices }]) => (choices ? `${field} (${choices.join('|')})` : field));
      return `${name}: ${abstract} ${own}${settable.length > 0 ? `; fields: ${settable.join(', ')}` : ''}`;
    });
  const common = types[0]?.actions.filter(({ name }) => shared.some((each) => each === name)) ?? [];
  const everyType = usages(common.map((action) => ({ ...action, word: action.name })));
  return [`Change the record. Every type takes: ${everyType}. Their own actions:`, ...lines].join(
    '\n',
  );
}

function reply(answers: readonly Omit<Answer, 'value'>[], from = 0): CallToolResult {
  const parts = answers.flatMap(({ text, problems = [] }) => [text(), ...problemLines(problems)]);
  const rest = printable(parts.filter(Boolean).join('\n') || 'There are none.').slice(from);
  const fits = clipBytes(rest, PAGE_BYTES);
  if (fits === rest) return { content: [{ type: 'text', text: rest }] };
  const page = fits.slice(0, fits.lastIndexOf('\n') + 1 || undefined);
  const text = `${page}\nThere is more: call again with from=${from + page.length}.`;
  return { content: [{ type: 'text', text }] };
}
