import { describe, expect, it } from 'vitest';
import type {
  AssistantMessage,
  ModelMessage,
} from '../../../../src/engine/built-in/router/messages';
import { askCode, askText } from '../../../../src/engine/built-in/router/one-shot';
import { TEST_KEY } from '../../../support/model-server';
import { APIS, opening, route, serve } from './setup';

const answered = (message: AssistantMessage, text = 'done'): ModelMessage[] => [
  message,
  ...(message.calls ?? []).map(({ id }) => ({ role: 'tool' as const, callId: id, text })),
];

describe.each(APIS)('%s', (api) => {
  it('streams an answer, and counts its tokens', async () => {
    const text = 'An answer that is long enough to arrive in several pieces.';
    const server = await serve(api, [{ text, usage: { input: 900, output: 7, cacheRead: 400 } }]);
    const { ask, events } = route({ providers: [server.provider] });

    const reply = await ask();

    expect(reply.message.text).toBe(text);
    expect(reply.tokens).toEqual({ input: 900, output: 7, cacheRead: 400, cacheWrite: 0 });
    expect(events.map((event) => event.type)).toEqual(['text', 'text', 'text']);
    expect(server.requests[0]).toMatchObject({ key: TEST_KEY, system: 'Be brief.', last: 'Hello' });
  });

  it('sends thoughts, parallel calls and their results back, after a trip through JSON', async () => {
    const server = await serve(api, [{ thought: 'Look first.', code: ['a = 1', 'b = 2'] }, 'Done']);
    const { ask } = route({ providers: [server.provider] });

    const { message } = await ask({ reasoning: 'low' });
    await ask({ messages: [...opening, ...answered(JSON.parse(JSON.stringify(message)), '')] });

    expect(message.calls?.map(({ input }) => JSON.parse(input).code)).toEqual(['a = 1', 'b = 2']);
    expect(server.requests[1].results).toEqual(['(no output)', '(no output)']);
    expect(JSON.stringify(server.requests[1].body)).toContain('Look first.');
  });

  it('takes over a history that the other providers wrote', async () => {
    const messages = [...opening];
    for (const author of [...APIS.filter((other) => other !== api), api]) {
      const server = await serve(author, [{ thought: 'Hmm.', code: 'x = 1' }]);
      const { message } = await route({ providers: [server.provider] }).ask({ messages });
      messages.push(...answered(message));
    }
    expect(messages.filter(({ role }) => role === 'tool')).toHaveLength(4);
  });

  it('is refused a call that has no result, as by the real service', async () => {
    const server = await serve(api, [{ code: 'x = 1' }, 'never']);
    const { ask } = route({ providers: [server.provider] });
    const { message } = await ask();

    const messages: ModelMessage[] = [...opening, message, { role: 'user', text: 'Go on' }];
    await expect(ask({ messages })).rejects.toMatchObject({ kind: 'invalid' });
    expect(server.rejections).toHaveLength(1);
  });

  it('goes on after an empty reply', async () => {
    const server = await serve(api, [{}, 'Now I answer']);
    const { ask } = route({ providers: [server.provider] });

    const { message } = await ask();
    const next = await ask({ messages: [...opening, message, { role: 'user', text: 'Well?' }] });

    expect(message).toMatchObject({ text: '', calls: [] });
    expect(next.message.text).toBe('Now I answer');
  });

  it('sends images, and merges the extra body of provider and request', async () => {
    const server = await serve(api, ['A dot']);
    const provider = { ...server.provider, extra_body: { extra: { a: 1, b: 1 } } };
    const images = [{ mediaType: 'image/png', data: 'iVBORw0KGgo=' }];

    await route({ providers: [provider] }).ask({
      messages: [{ role: 'user', text: 'What is this?', images }],
      extraBody: { extra: { b: 2 } },
    });

    expect(JSON.stringify(server.requests[0].body)).toContain('iVBORw0KGgo=');
    expect(server.requests[0].body.extra).toEqual({ a: 1, b: 2 });
  });

  it('finds the routes of a server that is given by its host alone', async () => {
    const server = await serve(api, ['Found']);
    const provider = { ...server.provider, base_url: new URL(server.url).origin };
    expect((await route({ providers: [provider] }).ask()).message.text).toBe('Found');
  });
});

// Gemini's wire format has no way to carry arguments that are not JSON.
it.each(['anthropic', 'openai', 'openai-compatible'] as const)(
  'hands over bad tool JSON from %s, and keeps the history valid',
  async (api) => {
    const server = await serve(api, [{ toolInput: '{"code": "print(1' }, 'Sorry']);
    const { ask } = route({ providers: [server.provider] });

    const { message } = await ask();
    const next = await ask({ messages: [...opening, ...answered(message, 'Bad JSON')] });

    expect(message.calls?.[0].input).toBe('{"code": "print(1');
    expect(next.message.text).toBe('Sorry');
  },
);

it('marks the system prompt and the last message for the cache, and changes nothing else', async () => {
  const server = await serve('anthropic', [{ code: 'x = 1' }, 'Done']);
  const { ask } = route({ providers: [server.provider] });
  await ask({ messages: [...opening, ...answered((await ask()).message)] });

  const [first, second] = server.requests.map(({ body }) => body);
  const mark = { type: 'ephemeral' };
  expect(second.system).toEqual([{ type: 'text', text: 'Be brief.', cache_control: mark }]);
  expect(first.messages[0].content).toEqual([{ type: 'text', text: 'Hello', cache_control: mark }]);
  expect(second.messages[0].content).toEqual([{ type: 'text', text: 'Hello' }]);
  expect(second.messages.at(-1).content[0].cache_control).toEqual(mark);
});

it.each([
  ['anthropic', 'claude-sonnet-4-5', { thinking: { type: 'enabled', budget_tokens: 8192 } }],
  ['anthropic', 'claude-sonnet-4-20250514', { thinking: { type: 'enabled' } }],
  [
    'anthropic',
    'claude-opus-4-7',
    { thinking: { type: 'adaptive' }, output_config: { effort: 'medium' } },
  ],
  ['openai', 'gpt-5', { reasoning: { effort: 'medium' }, store: false }],
  ['google', 'gemini-2.5-pro', { generationConfig: { thinkingConfig: { thinkingBudget: 8192 } } }],
  [
    'google',
    'gemini-3.5-flash',
    { generationConfig: { thinkingConfig: { thinkingLevel: 'medium' } } },
  ],
  ['openai-compatible', { name: 'qwen', reasoning: true }, { reasoning_effort: 'medium' }],
] as const)('words a reasoning level for %s %j', async (api, model, expected) => {
  const server = await serve(api, ['Yes']);
  await route({ providers: [{ ...server.provider, models: [model] }] }).ask({
    reasoning: 'medium',
  });
  expect(server.requests[0].body).toMatchObject(expected);
});

it('sends an exact effort as it is, and none to a model that cannot reason', async () => {
  const server = await serve('anthropic', () => 'Yes');
  const models = ['claude-opus-4-7', 'claude-3-5-haiku-latest'];
  const { ask } = route({ providers: [{ ...server.provider, models }] });

  await ask({ effort: 'max' });
  await ask({ effort: 'max', prefer: ['haiku'] });

  expect(server.requests[0].body.output_config).toEqual({ effort: 'max' });
  expect(server.requests[1].body).not.toHaveProperty('thinking');
});

describe('prices', () => {
  const usage = { input: 100_000, output: 10_000, cacheRead: 50_000, cacheWrite: 20_000 };

  it('prices cache reads and writes apart from other input', async () => {
    const server = await serve('anthropic', [{ text: 'Yes', usage }]);
    const { cost, model } = await route({ providers: [server.provider] }).ask();

    expect(model.price).toEqual({ input: 3, output: 15, cacheRead: 0.3, cacheWrite: 3.75 });
    expect(cost?.input).toBeCloseTo(0.09 + 0.015 + 0.075);
    expect(cost?.total).toBeCloseTo(0.18 + 0.15);
  });

  it("takes the user's own price first", async () => {
    const server = await serve('anthropic', [{ text: 'Yes', usage }]);
    const models = [{ name: 'claude-sonnet-4-5', price: { input: 1, output: 2, cache_read: 0 } }];
    const { cost } = await route({ providers: [{ ...server.provider, models }] }).ask();
    expect(cost?.total).toBeCloseTo(0.05 + 0.02);
  });

  it.each(['local-model', 'gpt-oss-20b'])('leaves the cost of a local %s unknown', async (name) => {
    const server = await serve('openai-compatible', ['Yes']);
    const { cost } = await route({ providers: [{ ...server.provider, models: [name] }] }).ask();
    expect(cost).toBeNull();
  });
});

it('asks the cheapest model for text, and the usual one for code blocks', async () => {
  const code = 'Here:\n```py\nprint(1)\n```\n\n````md\n```\nnested\n```\n````';
  const server = await serve('anthropic', [' A title\n', code]);
  const models = ['claude-sonnet-4-5', 'unpriced', 'claude-haiku-4-5'];
  const { router } = route({ providers: [{ ...server.provider, models }] });

  const { signal } = new AbortController();
  const billed: string[] = [];
  const spend = ({ model }: { model: { name: string } }) => void billed.push(model.name);
  const text = await askText(router, { system: 'Name it.', prompt: 'A chat' }, signal, spend);
  const blocks = await askCode(router, { prompt: 'Write it' }, signal, spend);

  expect(text).toBe('A title');
  expect(blocks).toEqual([
    { lang: 'py', source: 'print(1)\n' },
    { lang: 'md', source: '```\nnested\n```\n' },
  ]);
  expect(server.requests.map(({ model }) => model)).toEqual([models[2], models[0]]);
  expect(billed).toEqual([models[2], models[0]]);
});
