import type { CallToolResult, Tool } from '@modelcontextprotocol/sdk/types.js';
import { rulesAndPins } from '../../workflow/rules-and-pins';
import type { Value } from '../../record/resource';
import type { Controller } from '../../resources/controller';
import type { Action, Manifest } from '../../resources/types/manifest';
import { search } from '../../resources/search';
import { messageOf, UsageError } from '../../system/errors';
import { unknownName } from '../../system/nearest';
import { clipBytes, printable } from '../../system/text';
import type { CommandOutput } from '../output/command-output';
import { collectionOf, listOf, WHICH } from '../output/listing';
import { pageOf } from '../output/pages';
import { writePlan } from '../commands/plan';
import { resultOf } from '../commands/resource-actions';
import { problemLines, usageOf } from '../output/format';
import { Arguments, outlineRequestOf, requestOf } from './arguments';
import { inboxOf, statusOf } from '../commands/status';

/** A reply goes into a model's context, so a long one comes in pages. */
const PAGE_BYTES = 20_000;

const WRITE =
  'plan write [N] makes or revises a whole plan from the outline in brief: "# Title", prose, and "## Phase" sections of "- [ ] to-do" lines with indented briefs and criteria.';

const POLLS = { readOnlyHint: true, openWorldHint: false };
/** An agent's delete can be undone, and it is refused `force-delete`. */
const CHANGES = { readOnlyHint: false, destructiveHint: false, openWorldHint: false };

/**
 * Five tools, whatever the number of types: the manifest goes into their descriptions. The schemas
 * keep to what every provider takes, since one that it rejects fails the client's whole request.
 */
export function toolsOf(manifest: Manifest): Tool[] {
  const text = (description: string): object => ({ type: 'string', description });
  const type = { type: 'string', enum: manifest.priority };
  const n = { anyOf: [{ type: 'number' }, { type: 'string' }], description: 'Its number' };
  const from = { type: 'number', description: 'Where the last page said to go on' };
  const which = { type: 'string', enum: Object.keys(WHICH) };
  const act = {
    type,
    action: { type: 'string' },
    n,
    text: text('The quoted part of the action'),
    brief: text('The body, as markdown. Only for create and update'),
    tick: text('With todo done: the criteria that are met, as "all" or "1,3"'),
    message: text('With todo done, in a run: the commit message'),
    propose: { type: 'boolean', description: 'With plan write' },
    set: {
      type: 'object',
      additionalProperties: true,
      description: 'Fields; in an update, "" unsets one',
    },
  };
  const tool = (
    name: string,
    description: string,
    properties: Record<string, object>,
    ...required: string[]
  ): Tool => ({
    name,
    description,
    inputSchema: { type: 'object', properties, ...(required.length > 0 && { required }) },
    annotations: name === 'act' ? CHANGES : POLLS,
  });
  const status = 'What is open and next, the rules and pins, and what the user wrote to you.';
  return [
    tool('status', status, { from }),
    tool(
      'list',
      'List the resources of one type.',
      {
        type,
        which,
        plan: { ...n, description: 'Only the to-dos of this plan' },
        ready: { type: 'boolean' },
        from,
      },
      'type',
    ),
    tool(
      'show',
      'Read one resource whole, with its comments.',
      { type, n, outline: { type: 'boolean', description: 'A plan as write takes it' }, from },
      'type',
      'n',
    ),
    tool(
      'search',
      'Find the resources that hold all these words.',
      { words: { type: 'string' }, from },
      'words',
    ),
    tool('act', actionsText(manifest), act, 'type', 'action'),
  ];
}

type ToolOutput = Omit<CommandOutput, 'value'>;

/** Each takes its arguments, and returns what then answers the call. */
const CALLS: Record<
  string,
  (controller: Controller, args: Arguments) => () => ToolOutput[] | Promise<ToolOutput[]>
> = {
  status: (controller) => async () => {
    const standing = rulesAndPins(controller.environment).flatMap(({ lines }) => lines);
    const orders = { text: () => standing.join('\n') };
    return [await statusOf(controller), orders, inboxOf(controller)];
  },
  list(controller, args) {
    const [type, typed = 'open'] = [args.required('type'), args.text('which')];
    const choices = Object.keys(WHICH) as (keyof typeof WHICH)[];
    const which = choices.find((each) => each === typed);
    if (!which) throw new UsageError(unknownName('value of "which"', typed, choices));
    const [label, priority] = [args.list('label'), args.list('priority')];
    const selection = {
      which,
      label,
      priority,
      plan: args.text('plan'),
      ready: args.flag('ready'),
      sort: args.text('sort'),
    };
    return () => [collectionOf(controller, type, selection)];
  },
  show(controller, args) {
    const [type, n] = [args.required('type'), args.required('n')];
    const outline = args.flag('outline');
    return () => [pageOf(controller, type, n, outline)];
  },
  search({ environment }, args) {
    const words = [args.take('words') ?? args.given.words ?? []].flat();
    if (words.length === 0 || words.some((word) => typeof word === 'object'))
      throw new UsageError('"words" takes the words to find.');
    return () => [listOf(environment, search(environment, words.map(String).join(' ')))];
  },
  act(controller, args) {
    const type = controller.environment.type(args.required('type'));
    if (type.name === 'plan' && args.given.action === 'write') {
      const outline = outlineRequestOf(args);
      return async () => [await writePlan(controller, outline)];
    }
    const request = requestOf(type, args);
    return async () => [await resultOf(controller, request)];
  },
};

/** Whatever goes wrong is a result, which the model can read and fix. */
export async function callTool(
  open: () => Controller,
  name: string,
  given: Readonly<Record<string, unknown>> = {},
): Promise<CallToolResult> {
  try {
    const call = Object.hasOwn(CALLS, name) ? CALLS[name] : undefined;
    if (!call) throw new UsageError(unknownName('tool', name, Object.keys(CALLS)));
    const controller = open();
    await controller.environment.record.finishPendingChange();
    const args = new Arguments(given as Record<string, Value>);
    const from = name === 'act' ? 0 : Number(args.text('from') ?? 0);
    if (!(from >= 0)) throw new UsageError('"from" takes the number that the last page gave.');
    const answer = call(controller, args);
    args.end();
    return reply(await answer(), from);
  } catch (error) {
    return { isError: true, content: [{ type: 'text', text: printable(messageOf(error)) }] };
  }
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
  return [
    `Change the record. Every type takes: ${everyType}. Their own actions:`,
    ...lines,
    WRITE,
  ].join('\n');
}

function reply(answers: readonly ToolOutput[], from: number): CallToolResult {
  const parts = answers.flatMap(({ text, problems = [], warning }) => [
    text(),
    warning,
    ...problemLines(problems),
  ]);
  const rest = printable(parts.filter(Boolean).join('\n') || 'There are none.').slice(from);
  const fits = clipBytes(rest, PAGE_BYTES);
  if (fits === rest) return { content: [{ type: 'text', text: rest }] };
  const page = fits.slice(0, fits.lastIndexOf('\n') + 1 || undefined);
  const text = `${page}\nThere is more: call again with from=${from + page.length}.`;
  return { content: [{ type: 'text', text }] };
}
