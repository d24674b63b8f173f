import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { configOf } from '../../../../src/engine/config/config';
import { TEST_KEY } from '../../../support/model-server';
import { APIS, route, serve } from './setup';

const LONG = 'A reply that will never be finished, however long it was meant to be. '.repeat(3);
const quickRetries = { rate_limit: { delays_seconds: [0, 0, 0] } };

describe.each(APIS)('%s', (api) => {
  it.each([
    ['a 529', { status: 529 }, 'is overloaded'],
    ['a 500', { status: 500 }, 'failed (500 scripted failure)'],
    ['a dropped stream', { text: LONG, cut: true }, 'failed'],
    ['a stream that just ends', { text: LONG, cut: 'cleanly' }, 'failed'],
  ] as const)('falls back after %s, and says so', async (_, fault, words) => {
    const main = await serve(api, [fault]);
    const spare = await serve('openai-compatible', ['From the spare']);
    const { ask, notices } = route({
      providers: [main.provider, { ...spare.provider, id: 'spare' }],
    });

    expect((await ask()).message.text).toBe('From the spare');
    expect(notices()).toEqual([expect.stringMatching(/, routing to spare\/local-model$/)]);
    expect(notices()[0]).toContain(`${api}/${main.provider.models[0]} ${words}`);
  });

  it.each([
    ['auth', { status: 401, text: `Incorrect API key: ${TEST_KEY}` }, 'Vis: Set Provider'],
    ['overflow', { overflow: true }, 'too long'],
    ['billing', { status: 402 }, 'out of credit'],
  ] as const)('ends with %s, and asks nobody else', async (kind, fault, advice) => {
    const main = await serve(api, [fault]);
    const spare = await serve('openai-compatible', ['never']);
    const { ask } = route({ providers: [main.provider, { ...spare.provider, id: 'spare' }] });

    const failure = await ask().catch((error) => error);

    expect(failure).toMatchObject({ kind, message: expect.stringContaining(advice) });
    expect(failure.message).not.toContain(TEST_KEY);
    expect(spare.requests).toEqual([]);
  });

  it('stops in mid-stream when told to, and does not count it as a failure', async () => {
    const server = await serve(api, [{ text: LONG, hang: true }]);
    const { ask, routers } = route({ providers: [server.provider] });
    const stop = new AbortController();

    const asking = ask({ signal: stop.signal, onEvent: () => stop.abort(new Error('Stopped')) });

    await expect(asking).rejects.toThrow('Stopped');
    expect(routers.metrics().providers[0].failures).toBe(0);
  });
});

it.each([
  ['openai', 429, { error: { message: 'No quota', code: 'insufficient_quota' } }, 'billing'],
  [
    'anthropic',
    400,
    { type: 'error', error: { type: 'x', message: 'Your credit balance is too low' } },
    'billing',
  ],
  [
    'anthropic',
    413,
    { type: 'error', error: { type: 'request_too_large', message: 'Big' } },
    'overflow',
  ],
  [
    'google',
    400,
    { error: { code: 400, message: 'API key not valid.', status: 'INVALID_ARGUMENT' } },
    'auth',
  ],
] as const)('reads the body of a %s %i', async (api, status, body, kind) => {
  const server = await serve(api, [{ status, body }]);
  await expect(route({ providers: [server.provider] }).ask()).rejects.toMatchObject({ kind });
});

it('gives up on a provider that goes silent, or that is not listening', async () => {
  const silent = await serve('anthropic', [{ text: LONG, hang: true }]);
  const gone = await serve('openai');
  await gone.close();
  const providers = [silent.provider, gone.provider];

  await expect(
    route({ providers, router: { idle_timeout_seconds: 0.3 } }).ask(),
  ).rejects.toMatchObject({
    kind: 'unavailable',
    message: expect.stringMatching(/it sent nothing for 0.3 s\nopenai\/gpt-5: /),
  });
});

it('says what to do when no provider is set up', async () => {
  await expect(route({}).ask()).rejects.toThrow(/Vis: Set Provider.*config\.yml/);
});

describe('rate limits', () => {
  it.each([
    ['anthropic', { headers: { 'retry-after': '0.2' } }],
    ['openai', { headers: { 'retry-after-ms': '200' } }],
    ['google', { body: { error: { message: 'Slow', details: [{ retryDelay: '0.2s' }] } } }],
  ] as const)('waits as long as %s asks', async (api, asks) => {
    const server = await serve(api, [{ status: 429, ...asks }, 'Now']);
    const { ask, notices } = route({ providers: [server.provider], router: quickRetries });

    const started = performance.now();
    await ask();
    expect(performance.now() - started).toBeGreaterThanOrEqual(195);
    expect(notices()).toEqual([expect.stringContaining('is rate-limited, retrying in 1 s')]);
  });

  it.each([
    ['three retries', {}, 4],
    ['a wait that is too long', { 'retry-after': '61' }, 1],
    ['a date that is too far off', { 'retry-after': new Date(Date.now() + 6e6).toUTCString() }, 1],
  ])('falls back after %s', async (_, headers, attempts) => {
    const main = await serve('anthropic', () => ({ status: 429, headers }));
    const spare = await serve('openai', ['Spare']);
    const { ask } = route({ providers: [main.provider, spare.provider], router: quickRetries });

    expect((await ask()).model.id).toBe('openai/gpt-5');
    expect(main.requests).toHaveLength(attempts);
  });

  it('stops waiting when told to', async () => {
    const server = await serve('anthropic', [{ status: 429, headers: { 'retry-after': '59' } }]);
    const stop = new AbortController();
    const request = { signal: stop.signal, onEvent: () => stop.abort(new Error('Stopped')) };
    await expect(route({ providers: [server.provider] }).ask(request)).rejects.toThrow('Stopped');
  });
});

describe('the breaker', () => {
  it('opens after five failures, lets one try through after a minute, and closes on success', async () => {
    let healthy = false;
    const main = await serve('anthropic', () => (healthy ? 'Back' : { status: 529 }));
    const spare = await serve('openai', () => 'Spare');
    const { ask, router, routers, clock } = route({ providers: [main.provider, spare.provider] });
    const state = () => routers.metrics().providers[0].breaker;

    for (let turn = 0; turn < 7; turn++) await ask();
    expect([main.requests.length, state()]).toEqual([5, 'open']);
    expect(router.routingNotice()).toBe(
      'anthropic/claude-sonnet-4-5 is overloaded, routing to openai/gpt-5',
    );

    clock.now += 60_000;
    expect(state()).toBe('half-open');
    await ask();
    expect([main.requests.length, state()]).toEqual([6, 'open']);

    clock.now += 60_000;
    healthy = true;
    expect((await ask()).message.text).toBe('Back');
    expect([state(), router.routingNotice()]).toEqual(['closed', null]);
  });

  it("outlasts a reload, but not a change to the provider's settings", async () => {
    const server = await serve('anthropic', () => ({ status: 529 }));
    const settings = { providers: [server.provider], router: { breaker: { failures: 1 } } };
    const { ask, routers } = route(settings);

    await expect(ask()).rejects.toMatchObject({ kind: 'unavailable' });
    await expect(ask()).rejects.toMatchObject({ kind: 'exhausted' });
    expect(routers.routerFor(configOf(settings)).routingNotice()).toMatch(
      /no other provider is available$/,
    );
    const mended = { providers: [{ ...server.provider, api_key: 'another-key' }] };
    expect(routers.routerFor(configOf(mended)).routingNotice()).toBeNull();
  });
});

describe('preferences', () => {
  it('puts named models first and keeps the rest as fallbacks', async () => {
    const [a, b] = [await serve('anthropic'), await serve('openai')];
    const { router } = route({
      providers: [
        { ...a.provider, models: ['claude-sonnet-4-5', 'claude-haiku-4-5'] },
        { ...b.provider, models: ['gpt-5-mini', 'gpt-5'] },
      ],
      models: ['haiku'],
    });
    expect(router.models(['nonsense', ' ', 'GPT-5']).map(({ name }) => name)).toEqual([
      'gpt-5',
      'claude-haiku-4-5',
      'claude-sonnet-4-5',
      'gpt-5-mini',
    ]);
  });

  it("tries a failing provider's other model only if it was named, or the first does not exist", async () => {
    const server = await serve('anthropic', ({ model }) =>
      model === 'large' ? 'Yes' : { status: model === 'small' ? 529 : 404 },
    );
    const ask = (models: string[], prefer: string[]) =>
      route({ providers: [{ ...server.provider, models }] }).ask({ prefer });

    await expect(ask(['small', 'large'], [])).rejects.toMatchObject({ kind: 'unavailable' });
    expect((await ask(['small', 'large'], ['small', 'large'])).model.name).toBe('large');
    expect((await ask(['retired', 'large'], [])).model.name).toBe('large');
  });
});

describe('keys', () => {
  const counter = 'echo run >> runs; echo "token-number-$(grep -c run runs)"';
  const env = { PATH: process.env.PATH };

  it('runs api_key_command once, and once more when parallel requests are refused', async () => {
    const server = await serve('anthropic', ({ key }) =>
      key === 'token-number-1' ? { status: 401 } : 'Yes',
    );
    const providers = [{ ...server.provider, api_key: undefined, api_key_command: counter }];
    const { ask, home, router } = route({ providers }, { env });

    await Promise.all([ask(), ask(), ask()]);

    expect(readFileSync(join(dirname(home), 'runs'), 'utf8')).toBe('run\nrun\n');
    expect(router.redact('token-number-1 token-number-2')).toBe('[redacted] [redacted]');
  });

  it('opens the refresh breaker after more than six refreshes in a minute', async () => {
    const server = await serve('anthropic', () => ({ status: 401 }));
    const providers = [{ ...server.provider, api_key_command: counter }];
    const { ask, routers, clock } = route({ providers }, { env });

    for (let turn = 0; turn < 4; turn++)
      await expect(ask()).rejects.toMatchObject({ kind: 'auth' });
    await expect(ask()).rejects.toThrow('it refused 7 keys');
    expect(server.requests).toHaveLength(7);
    expect(routers.metrics().providers[0]).toMatchObject({ refreshes: 7, refreshBreaker: 'open' });

    clock.now += 60_000;
    expect(routers.metrics().providers[0]).toMatchObject({
      refreshes: 0,
      refreshBreaker: 'closed',
    });
  });

  it.each([
    [{ api_key: '${MISSING_KEY}' }, 'the variable MISSING_KEY, which is not set'],
    [{ api_key_command: 'echo secret-output; exit 3' }, 'api_key_command exited with 3'],
    [{ api: 'vscode' }, 'only inside the editor'],
  ])('names the cause when %j cannot be used', async (change, cause) => {
    const server = await serve('anthropic');
    await expect(
      route({ providers: [{ ...server.provider, ...change }] }, { env }).ask(),
    ).rejects.toMatchObject({ kind: 'config', message: expect.stringContaining(cause) });
  });

  it("takes a variable or a stored key, and never sends the vendor's variable elsewhere", async () => {
    const server = await serve('anthropic', () => 'Yes');
    const keyless = { ...server.provider, api_key: undefined };
    const host = { secret: async (id: string) => `stored-for-${id}`, editorModel: null! };
    const variables = { MINE: 'from-a-variable\n', ANTHROPIC_API_KEY: 'for-anthropic-alone' };

    await route({ providers: [{ ...keyless, api_key: '${MINE}' }] }, { env: variables }).ask();
    await route({ providers: [keyless] }, { host }).ask();
    await route({ providers: [keyless] }, { env: variables }).ask();

    const keys = server.requests.map(({ key }) => key);
    expect(keys).toEqual(['from-a-variable', 'stored-for-anthropic', '']);
  });
});

it.each([{ daily_cost: 0.009 }, { daily_tokens: 2000 }])(
  'shares a budget of %j between processes, until the next day',
  async (budget) => {
    const server = await serve('anthropic', () => 'Yes');
    const settings = { providers: [server.provider], router: { budget } };
    const one = route(settings);
    const other = route(settings, { home: one.home });

    await one.ask();
    await other.ask();
    await expect(one.ask()).rejects.toMatchObject({ kind: 'budget' });
    one.clock.now += 86_400_000;
    expect((await one.ask()).message.text).toBe('Yes');
  },
);
