import { realpathSync } from 'node:fs';
import { type Command, Option } from 'commander';
import type { PromptImage } from '../../agents/chat/chat-view';
import { checkPrompt, MAX_CHARACTERS } from '../../agents/chat/check-prompt';
import { invocationIn, warn } from '../../cli/invocation';
import { REASONING_LEVELS } from '../../config/schema';
import { ifExists, Refusal } from '../../system/errors';
import { counted, dollars } from '../../system/text';
import { modelNamed } from '../commands/model';
import { AnswerSchema } from '../turn/answer-schema';
import type { TurnRequest, TurnResult } from '../turn/request';
import { tokenCount } from '../wording';
import { type BuiltInCommandContext, printToStderr } from './context';
import { conversation, type GivenMessages } from './messages';
import { folder, header, image, jsonObject, nonEmpty, positiveInteger, repeated } from './options';
import { terminalHost } from './terminal-host';

interface RunOptions extends Pick<
  TurnRequest,
  'schema' | 'maxContextTokens' | 'effort' | 'extraBody' | 'system' | 'reasoning'
> {
  readonly session?: string;
  readonly externalId?: string;
  readonly title?: string;
  readonly yes?: boolean;
  readonly model?: string[];
  readonly image?: PromptImage[];
  readonly debug?: boolean;
  readonly messages?: GivenMessages;
  readonly cwd?: string;
  readonly header?: [string, string][];
  readonly with?: string[];
  readonly without?: string[];
  readonly read?: string[];
  readonly write?: string[];
}

/** The name under which a run acts on the record. */
const SEAT = 'run';
const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export function addRun(program: Command, context: BuiltInCommandContext): void {
  program
    .command('run')
    .description('Run one turn of the built-in agent.')
    .argument('[prompt...]', 'what to do, a /command, or - to read standard input')
    .option('--session <id>', 'continue this session')
    .addOption(
      new Option('--external-id <name>', 'continue the session of this name, or create it')
        .argParser(nonEmpty)
        .conflicts('session'),
    )
    .option('--title <text>', "a new session's title")
    .option('--cwd <folder>', 'pin a new session to this folder, such as a git worktree', folder)
    .option('--messages <json|file>', 'a conversation to continue', conversation)
    .option('-y, --yes', 'run shell commands without asking')
    .option('--model <name>', 'try this model first (repeatable)', repeated(String))
    .option('--image <file>', 'show the model an image (repeatable)', repeated(image))
    .option('--system <text>', 'add to the system prompt')
    .option('--schema <json|file>', 'a JSON Schema that the answer must meet', jsonObject)
    .addOption(new Option('--reasoning <level>', 'the level to start at').choices(REASONING_LEVELS))
    .option('--effort <word>', "the provider's own word for the reasoning effort, such as max")
    .option('--max-context-tokens <n>', 'fold the context to stay under this', positiveInteger)
    .option('--extra-body <json|file>', 'merge this into each request', jsonObject)
    .option('--header <name: value>', 'send this with each request (repeatable)', repeated(header))
    .option('--with <extension>', 'turn this on for the turn (repeatable)', repeated(nonEmpty))
    .option('--without <extension>', 'turn this off for the turn (repeatable)', repeated(nonEmpty))
    .option('--read <folder>', 'let the turn read this too (repeatable)', repeated(folder))
    .option('--write <folder>', 'let the turn change this too (repeatable)', repeated(folder))
    .option('--debug', 'log each request, reply and block to standard error')
    .action(async (words: string[], options: RunOptions) => {
      const typed = words.join(' ');
      const result = await run(context, typed === '-' ? await readPrompt() : typed, options);
      report(context, result);
    });
}

/** Stops reading as soon as the prompt is too long. */
async function readPrompt(): Promise<string> {
  let text = '';
  for await (const piece of process.stdin.setEncoding('utf8')) {
    text += piece as string;
    if (text.length > MAX_CHARACTERS + 1) break;
  }
  return text.replace(/^\uFEFF/, '');
}

async function run(
  context: BuiltInCommandContext,
  text: string,
  options: RunOptions,
): Promise<TurnResult> {
  const { root, env } = context;
  const { model: models = [], yes = false, messages } = options;
  const stopper = new AbortController();
  const stop = (): void => stopper.abort();
  const debug = options.debug ? printToStderr : undefined;
  const request = { ...requestOf(text, options), models, debug, signal: stopper.signal };
  // Validate first, or a rejected request would leave an empty session behind.
  for (const prompt of [request, ...(messages?.earlier ?? [])]) checkPrompt(prompt);
  if (request.schema) new AnswerSchema(request.schema);
  const runtime = context.runtime();
  const { router } = runtime.settings(root);
  for (const name of models) modelNamed(router, name);

  const { id, cwd } = sessionFor(context, options);
  const { turns } = runtime.store;
  for (const { text, images, answer } of messages?.earlier ?? [])
    turns.end(turns.begin(id, router.redact(text), images), 'complete', router.redact(answer));
  const { controller } = invocationIn({ ...context, seat: SEAT }, false);
  const host = terminalHost({ session: id, turns, controller, yes, stop });
  // Only the first is caught, so a second ends the process at once.
  for (const signal of STOP_SIGNALS) process.once(signal, stop);
  return runtime.send(id, { root, cwd, record: { root, env, seat: SEAT } }, request, host);
}

function requestOf(text: string, options: RunOptions): TurnRequest {
  const { messages, image = [], header = [], read = [], write = [] } = options;
  const joined = (...parts: (string | undefined)[]): string => parts.filter(Boolean).join('\n\n');
  return {
    ...options,
    debug: undefined,
    text: joined(messages?.last.text, text),
    images: [...(messages?.last.images ?? []), ...image],
    system: joined(messages?.system, options.system),
    headers: Object.fromEntries(header),
    extensions: Object.fromEntries([
      ...(options.with ?? []).map((name) => [name, true] as const),
      ...(options.without ?? []).map((name) => [name, false] as const),
    ]),
    roots: [
      ...write.map((path) => ({ path, access: 'read-write' as const })),
      ...read.map((path) => ({ path, access: 'read-only' as const })),
    ],
  };
}

function sessionFor(
  { runtime, root }: BuiltInCommandContext,
  { session, externalId, title, cwd: pinned }: RunOptions,
): { id: string; cwd: string } {
  const { store } = runtime();
  const found = store.transaction(() =>
    session === undefined
      ? ((externalId === undefined ? undefined : store.sessions.byExternalId('cli', externalId)) ??
        runtime().create({ root, cwd: pinned ?? root }, { channel: 'cli', externalId, title }))
      : store.sessions.find(session),
  );
  const cwd = ifExists(() => realpathSync.native(found.root));
  if (!cwd) throw new Refusal(`That session worked in ${found.root}, which is gone.`);
  if (pinned && pinned !== cwd) throw new Refusal(`That session is pinned to ${cwd}.`);
  const isFromHere = found.channel === 'cli' && found.project === store.projects.byRoot(root)?.id;
  if (pinned || cwd === root || isFromHere) return { id: found.id, cwd };
  throw new Refusal(
    `That session works in ${found.root}. Go there, or add: --root "${found.root}"`,
  );
}

function report({ print }: BuiltInCommandContext, result: TurnResult): void {
  const { session, status, answer, error, iteration_count, tokens, cost } = result;
  print(result, () => ('value' in result ? JSON.stringify(result.value) : answer));
  if (error) warn(error);
  if (status === 'cancelled') warn('Stopped.');
  if (status === 'needs_input') warn(`To answer: vis run --session ${session.slice(0, 8)} "…"`);
  if (process.stderr.isTTY && iteration_count > 0) {
    const figures = [counted(iteration_count, 'step'), `${tokenCount(tokens.total)} tokens`];
    printToStderr(
      `\n${[...figures, dollars(cost?.total_cost ?? null), `session ${session.slice(0, 8)}`].join(', ')}`,
    );
  }
  if (status === 'error' || status === 'cancelled') process.exitCode = 1;
}
