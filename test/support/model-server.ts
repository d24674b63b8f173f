import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text as readAll } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { anthropic } from './wire/anthropic';
import { google } from './wire/google';
import { openai } from './wire/openai';
import { openaiCompatible } from './wire/openai-compatible';
import type { Conversation, Json, Speech } from './wire/wire';

const APIS = {
  anthropic: { wire: anthropic, model: 'claude-sonnet-4-5' },
  openai: { wire: openai, model: 'gpt-5' },
  google: { wire: google, model: 'gemini-3-pro-preview' },
  'openai-compatible': { wire: openaiCompatible, model: 'local-model' },
};
export type Api = keyof typeof APIS;

const PING_MS = 20;

export const TEST_KEY = 'made-up-key-0123456789';

/** One reply. A string is a plain answer, and `{}` an empty reply. */
export type Step =
  | string
  | {
      text?: string;
      thought?: string;
      /** Calls the `python` tool, once for each piece of code. */
      code?: string | string[];
      /** Calls it with these raw arguments. */
      toolInput?: string;
      usage?: Partial<Speech['usage']>;
      /** Fails with this status, and `text` as the message (or `body` as the whole body). */
      status?: number;
      body?: Json;
      headers?: Record<string, string>;
      /** Fails as the service does when the prompt is too long. */
      overflow?: boolean;
      /** Stops halfway: by dropping the connection, or by closing it as if all were well. */
      cut?: boolean | 'cleanly';
      /** Stops halfway, and keeps the connection open. */
      hang?: boolean;
      delayMs?: number;
      /** Pauses this long after each event. */
      dripMs?: number;
      /** Sends only pings for this long, after its first event. */
      pingMs?: number;
      /** Sends this in place of a well-formed reply, under `status` or 200. */
      raw?: string;
      phase?: string;
    };

export interface ModelRequest extends Conversation {
  body: Json;
  headers: IncomingMessage['headers'];
  /** The text of every message after the system prompt, tool results included. */
  texts: string[];
  last: string;
  results: string[];
}

export type Script = Step[] | ((request: ModelRequest) => Step | Promise<Step>);
export type ModelServer = Awaited<ReturnType<typeof modelServer>>;

/** A scripted model on loopback, which refuses a malformed history as the real service would. */
export async function modelServer(api: Api, script: Script = []) {
  const { wire, model } = APIS[api];
  const requests: ModelRequest[] = [];
  /** Why each malformed request was refused. */
  const rejections: string[] = [];
  const steps = Array.isArray(script) ? [...script] : [];
  let callCount = 0;
  let hangUps = 0;

  async function serve(incoming: IncomingMessage, response: ServerResponse) {
    const send = (status: number, body: Json, headers = {}) =>
      response
        .writeHead(status, { 'content-type': 'application/json', ...headers })
        .end(JSON.stringify(body));
    const { url = '', headers } = incoming;
    if (/^\/v1(beta)?\/models(\?|$)/.test(url)) {
      const listed = { name: `models/${model}`, supportedGenerationMethods: ['generateContent'] };
      if (!JSON.stringify(headers).includes(TEST_KEY)) return send(401, wire.error(401, 'bad key'));
      return send(200, api === 'google' ? { models: [listed] } : { data: [{ id: model }] });
    }
    if (url === '/api/ps')
      return send(200, { models: [{ name: `${model}:latest`, context_length: 8192 }] });
    if (!wire.route.test(url)) return send(404, wire.error(404, `no route ${url}`));

    let request: ModelRequest;
    try {
      const body = JSON.parse(await readAll(incoming));
      const conversation = wire.read(body, headers, url);
      const texts = conversation.turns.map(({ text }) => text);
      const results = conversation.turns.flatMap(({ role, text }) => (role === 'tool' ? text : []));
      request = { ...conversation, body, headers, texts, results, last: texts.at(-1) ?? '' };
    } catch (error) {
      rejections.push((error as Error).message);
      return send(400, wire.error(400, (error as Error).message));
    }
    requests.push(request);

    const next = Array.isArray(script) ? steps.shift() : await script(request);
    if (next === undefined) return send(400, wire.error(400, 'the script has no step left'));
    const step = typeof next === 'string' ? { text: next } : next;
    if (step.delayMs) await sleep(step.delayMs);
    if (step.raw !== undefined) {
      const type = { 'content-type': 'text/event-stream', ...step.headers };
      return response.writeHead(step.status ?? 200, type).end(step.raw);
    }
    if (step.overflow) return send(400, wire.error(400, wire.overflow));
    if (step.status) {
      const body = step.body ?? wire.error(step.status, step.text ?? 'scripted failure');
      return send(step.status, body, step.headers);
    }

    const inputs = [step.code ?? []].flat().map((code) => JSON.stringify({ code }));
    const calls = [...inputs, ...(step.toolInput ? [step.toolInput] : [])].map((input) => ({
      id: `call_${port}_${++callCount}`,
      name: 'python',
      input,
    }));
    const usage = { input: 1000, output: 100, cacheRead: 0, cacheWrite: 0, ...step.usage };
    const events = wire.events({ ...step, calls, usage }, request.model);
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.on('close', () => (hangUps += Number(!response.writableEnded)));
    if (step.pingMs) {
      const pings = Array(Math.ceil(step.pingMs / PING_MS)).fill(': ping\n\n');
      events.splice(1, 0, ...pings);
    }
    while ((step.dripMs || step.pingMs) && events.length > 0 && !response.destroyed) {
      response.write(events.shift());
      await sleep(step.dripMs ?? PING_MS);
    }
    if (!step.cut && !step.hang) return response.end(events.join(''));
    return response.write(events.slice(0, Math.ceil(events.length / 2)).join(''), () => {
      if (step.cut === 'cleanly') response.end();
      else if (step.cut) response.destroy();
    });
  }

  const server = createServer((incoming, response) => void serve(incoming, response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  const url = `http://127.0.0.1:${port}/${api === 'google' ? 'v1beta' : 'v1'}`;
  return {
    url,
    /** An entry for `providers` in config.yml. */
    provider: { id: api, api, base_url: url, api_key: TEST_KEY, models: [model] },
    requests,
    rejections,
    /** How many replies lost their connection before their end. */
    hangUps: () => hangUps,
    /** Adds to a script that is a list. */
    queue: (...more: Step[]) => void steps.push(...more),
    close: async () => {
      server.closeAllConnections();
      if (server.listening) await once(server.close(), 'close');
    },
  };
}
