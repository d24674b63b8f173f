import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { anthropic } from './wire/anthropic';
import { google } from './wire/google';
import { type Json, namedEvent } from './wire/wire';

/** One reply to an agent CLI, in words that suit all. A string is a plain answer. */
export type Move =
  | string
  | {
      text?: string;
      shell?: string;
      /** A shell command for which the CLI must ask the user. */
      risky?: string;
      /** Creates a file with the CLI's edit tool. The path is absolute. */
      write?: { path: string; text: string };
      /** Any tool of Claude's. */
      tool?: { name: string; input: Json };
      /** Fails with this HTTP status, and optionally with this body and these headers. */
      status?: number;
      body?: Json;
      headers?: Record<string, string>;
      /** Claude's reply says that it was served in fast mode. */
      fast?: boolean;
      /** Begins a reply and never ends it. */
      hang?: boolean;
      tokens?: number;
    };

export interface CliRequest {
  cli: 'claude' | 'codex' | 'opencode' | 'gemini';
  /** All the text of the conversation. */
  all: string;
  /** The text that came after the model's last reply. */
  news: string;
  at: number;
}

export type CliScript = (request: CliRequest) => Move | Promise<Move>;
export type CliModel = Awaited<ReturnType<typeof cliModel>>;

let calls = 0;

/** A scripted model on loopback for the real agent CLIs. Queued moves go first. */
export async function cliModel(script: CliScript = () => 'ok') {
  const requests: CliRequest[] = [];
  const queued: (Move | CliScript)[] = [];

  async function serve(incoming: IncomingMessage, response: ServerResponse) {
    const send = (status: number, body: Json, headers = {}) =>
      response
        .writeHead(status, { 'content-type': 'application/json', ...headers })
        .end(JSON.stringify(body));
    const path = incoming.url?.split('?')[0];
    if (path?.endsWith('count_tokens')) return send(200, { input_tokens: 100 });
    const isGemini = google.route.test(incoming.url ?? '');
    if (!isGemini && path !== '/v1/messages' && path !== '/v1/responses') return send(404, {});
    const body: Json = await json(incoming);
    const byMessages = body.model === 'scripted' ? 'opencode' : 'claude';
    const cli = isGemini ? 'gemini' : path === '/v1/messages' ? byMessages : 'codex';
    const aside = cli === 'codex' ? body.text?.format : !body.tools?.length;
    let next: Move | CliScript = 'A title';
    if (!aside) {
      const request = requestOf(cli, body.messages ?? body.input ?? body.contents);
      requests.push(request);
      next = queued.shift() ?? script;
      if (typeof next === 'function') next = await next(request);
    }
    const move = typeof next === 'string' ? { text: next } : next;
    if (move.status) {
      const error = move.body ?? anthropic.error(move.status, 'scripted failure');
      return send(move.status, error, move.headers);
    }
    const events =
      cli === 'claude'
        ? claudeEvents(move, body.model)
        : cli === 'codex'
          ? codexEvents(move)
          : guestEvents(cli, move);
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    return move.hang ? response.write(events[0]) : response.end(events.join(''));
  }

  const server = createServer((incoming, response) => {
    serve(incoming, response).catch(() => response.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    queue: (...moves: (Move | CliScript)[]) => void queued.push(...moves),
    /** How many times `text` stands in the conversation as the model last saw it. */
    heard: (text: string) => (requests.at(-1)?.all ?? '').split(text).length - 1,
    close: () => {
      server.closeAllConnections();
      server.close();
    },
  };
}

function requestOf(cli: CliRequest['cli'], items: Json[]): CliRequest {
  const isReply = (item: Json) =>
    ['assistant', 'model'].includes(item.role) || /_call$/.test(item.type ?? '');
  const textOf = (value: Json): string =>
    typeof value === 'string'
      ? value
      : Object.values(value ?? {})
          .map(textOf)
          .join('\n');
  const news = textOf(items.slice(items.findLastIndex(isReply) + 1));
  return { cli, all: textOf(items), news, at: performance.now() };
}

function claudeEvents(move: Exclude<Move, string>, model: string) {
  const command = move.shell ?? move.risky;
  const tool =
    move.tool ??
    (command && { name: 'Bash', input: { command, description: 'Run it' } }) ??
    (move.write && {
      name: 'Write',
      input: { file_path: move.write.path, content: move.write.text },
    });
  const made = tool ? [{ ...tool, id: `toolu_${++calls}`, input: JSON.stringify(tool.input) }] : [];
  const usage = { input: move.tokens ?? 1000, output: 10, cacheRead: 0, cacheWrite: 0 };
  return anthropic
    .events({ text: move.text, calls: made, usage }, model)
    .map((event) => event.replace('"msg_1"', `"msg_${++calls}"`))
    .map((event) => (move.fast ? event.replace('"usage":{', '"usage":{"speed":"fast",') : event));
}

function guestEvents(cli: 'opencode' | 'gemini', move: Exclude<Move, string>) {
  const { text, shell, risky, write, tokens = 1000 } = move;
  const [wire, runs, writes, path] =
    cli === 'gemini'
      ? [google, 'run_shell_command', 'write_file', 'file_path']
      : [anthropic, 'bash', 'write', 'filePath'];
  const command = shell ?? risky;
  const input = command
    ? { command, description: 'Run it' }
    : write && { [path]: write.path, content: write.text };
  const call = {
    name: command ? runs : writes,
    id: `toolu_${++calls}`,
    input: JSON.stringify(input),
  };
  const usage = { input: tokens, output: 10, cacheRead: 0, cacheWrite: 0 };
  return wire.events({ text, calls: input ? [call] : [], usage }, 'scripted');
}

function codexEvents({ text = '', shell, risky, write, tokens = 1000 }: Exclude<Move, string>) {
  const asking = { sandbox_permissions: 'require_escalated', justification: 'May I?' };
  const run = (options: Json) =>
    `text((await tools.exec_command(${JSON.stringify(options)})).output)`;
  const lines = write?.text.trimEnd().replace(/^/gm, '+');
  const patch = `*** Begin Patch\n*** Add File: ${write?.path}\n${lines}\n*** End Patch`;
  const input =
    (shell && run({ cmd: shell })) ??
    (risky && run({ cmd: risky, ...asking })) ??
    (write && `text(await tools.apply_patch(${JSON.stringify(patch)}))`);
  const id = `item_${++calls}`;
  const item = input
    ? { type: 'custom_tool_call', call_id: id, name: 'exec', input }
    : { type: 'message', id, role: 'assistant', content: [{ type: 'output_text', text }] };
  const usage = { input_tokens: tokens, output_tokens: 10, total_tokens: tokens + 10 };
  return [
    { type: 'response.created', response: { id } },
    { type: 'response.output_item.done', item },
    { type: 'response.completed', response: { id, usage } },
  ].map(namedEvent);
}
