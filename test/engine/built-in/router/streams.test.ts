import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { describe, expect, it } from 'vitest';
import type { ModelReply } from '../../../../src/engine/built-in/router/types';
import { APIS, opening, route, serve } from './setup';

setFlagsFromString('--expose-gc');
const gc = runInNewContext('gc');

const LONG = 'A reply that will never be finished, however long it was meant to be. '.repeat(3);
const JSON_TYPE = { 'content-type': 'application/json' };
const PAGE = { raw: '<!doctype html><p>Hello', headers: { 'content-type': 'text/html' } };

describe('after a garbage collection', () => {
  it('Stop ends a slow reply at once, and hangs up', async () => {
    const server = await serve('anthropic', [{ text: LONG.repeat(500), dripMs: 20 }]);
    const stop = new AbortController();
    let deltas = 0;
    const onEvent = () => (++deltas < 4 ? gc() : stop.abort(new Error('Stopped')));
    const asking = route({ providers: [server.provider] }).ask({ signal: stop.signal, onEvent });
    await expect(asking).rejects.toThrow('Stopped');
    await expect.poll(server.hangUps).toBe(1);
    expect(deltas).toBe(4);
  });

  it('silence in mid-reply is noticed', async () => {
    const server = await serve('openai', [{ text: LONG, hang: true }]);
    const { ask } = route({ providers: [server.provider], router: { idle_timeout_seconds: 0.5 } });
    await expect(ask({ onEvent: () => setImmediate(gc) })).rejects.toThrow('sent nothing for');
    await expect.poll(server.hangUps).toBe(1);
  });
});

it('takes pings as a sign of life, but not for ever', async () => {
  const server = await serve('anthropic', [
    { text: 'Thought it through', pingMs: 900 },
    { text: 'Never', pingMs: 60_000 },
  ]);
  const ask = (router: object) => route({ providers: [server.provider], router }).ask();
  expect((await ask({ idle_timeout_seconds: 0.6 })).message.text).toBe('Thought it through');
  await expect(ask({ reply_timeout_seconds: 0.1 })).rejects.toThrow('had not ended after 0.1 s');
});

describe.each(APIS)('%s', (api) => {
  it.each([
    [{ text: LONG, cut: true }, 'its reply was cut off'],
    [{ text: LONG, cut: 'cleanly' }, 'its reply was cut off'],
    [{ raw: 'data: {"type": \n\n' }, 'its reply was not in the format of its api'],
    [PAGE, 'leads to a web page, and not to an API. Check its base_url.'],
    [{ ...PAGE, status: 404 }, 'leads to a web page, and not to an API. Check its base_url.'],
    [{ ...PAGE, status: 502 }, '502 Bad Gateway'],
    [
      { raw: '', status: 307, headers: { location: '/login' } },
      'where Vis sends no key. Check its base_url.',
    ],
    [{ raw: '{"error": "No model is loaded"}', headers: JSON_TYPE }, ': No model is loaded'],
    [{ status: 503, body: { error: 'Loading model' } }, ': 503 Loading model'],
  ] as const)('names the cause of fault %#', async (step, cause) => {
    const server = await serve(api, [step]);
    const { message } = await route({ providers: [server.provider] })
      .ask()
      .catch((error) => error);
    expect(message.slice(-cause.length)).toBe(cause);
  });
});

it('does not call a server that is off overloaded', async () => {
  const server = await serve('openai-compatible');
  await server.close();
  const { ask, router } = route({
    providers: [server.provider],
    router: { breaker: { failures: 1 } },
  });
  await expect(ask()).rejects.toThrow('is its server running?');
  await expect(ask()).rejects.toThrow('is its server running?');
  expect(router.routingNotice()).toMatch(/failed \(nothing answers at http/);
});

it('counts a reply that was cut off, toward the budget too', async () => {
  const usage = { input: 50_000, cacheRead: 20_000 };
  const server = await serve('anthropic', [{ text: LONG, cut: true, usage }]);
  const { ask } = route({ providers: [server.provider], router: { budget: { daily_cost: 0.05 } } });
  const parts: ModelReply[] = [];
  await expect(ask({ onPartialReply: (part) => parts.push(part) })).rejects.toThrow('cut off');
  expect(parts).toMatchObject([{ tokens: usage, cost: { input: expect.closeTo(0.096) } }]);
  await expect(ask()).rejects.toMatchObject({ kind: 'budget' });
});

describe('a Chat Completions server', () => {
  const says = JSON.stringify({ choices: [{ delta: { content: 'Hi' } }] });
  const ends = JSON.stringify({ choices: [{ delta: {}, finish_reason: 'stop' }] });
  const whole = { choices: [{ message: { role: 'assistant', content: 'Hi' } }] };
  const ask = async (step: object) =>
    route({ providers: [(await serve('openai-compatible', [step])).provider] }).ask();

  it.each([
    ['gives no reason for finishing', `data: ${says}\n\ndata: [DONE]\n\n`],
    ['leaves out the blank lines', `data:${says}\r\ndata:${ends}`],
    ['sends bare lines of JSON', `${says}\n${ends}\n`],
    [
      'pings in its own way',
      `data: ping\n\nevent: x\ndata: {}\n\ndata: ${says}\n\ndata: ${ends}\n\n`,
    ],
    [
      'counts with no choices',
      `data: ${says}\n\ndata: ${ends}\n\ndata: {"choices":null,"usage":{}}\n\n`,
    ],
    [
      'has a role of its own',
      `data: {"created":"1","choices":[{"delta":{"role":"model"},"finish_reason":""}]}\n\ndata: ${says}\n\ndata: [DONE]`,
    ],
    ['does not stream', JSON.stringify(whole, null, 2)],
  ])('is understood if it %s', async (_, raw) => {
    expect((await ask({ raw })).message.text).toBe('Hi');
  });

  it('may send calls with no id or index, and their arguments as objects', async () => {
    const tool_calls = ['a', 'b'].map((code) => ({
      function: { name: 'python', arguments: { code } },
    }));
    const raw = `data: ${JSON.stringify({ choices: [{ delta: { tool_calls } }] })}\n\ndata: [DONE]\n\n`;
    const { calls } = (await ask({ raw })).message;
    expect(calls?.map(({ input }) => input)).toEqual(['{"code":"a"}', '{"code":"b"}']);
  });

  it.each([
    'prompt too long; exceeded max context length by 12 tokens',
    'the input length exceeds the context length',
    'Trying to keep the first 9000 tokens when context the overflows.',
    'The number of tokens to keep from the initial prompt is greater than the context length',
    'The prompt (length 9000) is longer than the maximum model length of 8192.',
    "This endpoint's maximum context length is 8192 tokens.",
  ])('says that the prompt is too long with: %s', async (message) => {
    const upstream = { message: 'Provider returned error', metadata: { raw: message } };
    for (const step of [
      { status: 400, body: { error: message } },
      { status: 500, body: { object: 'error', message } },
      { raw: `event: error\ndata: ${JSON.stringify({ error: upstream })}\n\n` },
      { raw: `error: ${JSON.stringify({ code: 400, message })}\n\n` },
    ]) {
      const failure = await ask(step).catch((error) => error);
      expect(failure).toMatchObject({
        kind: 'overflow',
        message: expect.stringContaining(message),
      });
    }
  });

  it.each([
    [{ status: 429, text: 'Request too large for gpt-5 on tokens per min' }, 'overflow'],
    [{ status: 403, text: 'Your input was flagged' }, 'invalid'],
    [{ raw: 'data: {"error":{"code":402,"message":"Add credits"},"choices":[]}\n\n' }, 'billing'],
  ])('means by %j: %s', async (step, kind) => {
    await expect(ask(step)).rejects.toMatchObject({ kind });
  });
});

it('marks the prompt for the cache where Claude is reached through OpenRouter', async () => {
  const server = await serve('openai-compatible', () => 'Hi');
  for (const name of ['anthropic/claude-sonnet-5', 'qwen/qwen3'])
    await route({ providers: [{ ...server.provider, models: [name] }] }).ask();
  const [claude, other] = server.requests.map(({ body }) => body.messages);
  const marked = { content: [{ cache_control: { type: 'ephemeral' } }] };
  expect(claude).toMatchObject([marked, marked]);
  expect(JSON.stringify(other)).not.toContain('cache_control');
});

it("sends OpenAI's phase back", async () => {
  const server = await serve('openai', [{ text: 'Looking', phase: 'commentary' }, 'Done']);
  const { ask } = route({ providers: [server.provider] });
  const { message } = await ask();
  await ask({ messages: [...opening, message, { role: 'user', text: 'Go on' }] });
  expect(server.requests[1].body.input[2]).toMatchObject({
    role: 'assistant',
    phase: 'commentary',
  });
});

it("takes Ollama's window as 4k until Ollama says otherwise", async () => {
  const server = await serve('openai-compatible', ['Hi']);
  const { ask, router } = route({ providers: [{ ...server.provider, id: 'ollama' }] });
  expect(router.models()[0].contextWindow).toBe(4096);
  expect(await ask()).toMatchObject({
    budgetCost: 0,
    model: { contextWindow: 8192, caveat: expect.stringContaining('OLLAMA_CONTEXT_LENGTH') },
  });
});
