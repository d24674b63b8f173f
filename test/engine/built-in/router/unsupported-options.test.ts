import { expect, it } from 'vitest';
import type { ModelMessage } from '../../../../src/engine/built-in/router/messages';
import { opening, route, serve } from './setup';

const STALE =
  'messages.1.content.0: Invalid `signature` in `thinking` block. The block is bound to a different conversation.';

it('goes on without the thinking that a fold made stale, and keeps what comes after', async () => {
  const server = await serve('anthropic', ({ body, results }) =>
    JSON.stringify(body).includes('thought 0')
      ? { status: 400, text: STALE }
      : { thought: `thought ${results.length}`, code: 'pass' },
  );
  const { ask } = route({ providers: [server.provider] });
  const messages: ModelMessage[] = [...opening];
  for (let step = 0; step < 3; step++) {
    const { message } = await ask({ messages });
    messages.push(message, { role: 'tool', callId: message.calls![0].id, text: 'done' });
  }
  const sent = server.requests.map(({ body }) => JSON.stringify(body).match(/thought \d/g));
  expect(sent).toEqual([null, ['thought 0'], null, ['thought 1']]);
});

it('reports an error that omitting options does not fix', async () => {
  const server = await serve('anthropic', () => ({ status: 400, text: STALE }));
  await expect(route({ providers: [server.provider] }).ask()).rejects.toMatchObject({
    kind: 'invalid',
  });
  expect(server.requests).toHaveLength(1);
});

it.each([
  ['google', 'Thinking level MEDIUM is not supported for this model.'],
  ['openai', "Unsupported value: 'medium' is not supported with the 'gpt-5-pro' model."],
] as const)('asks %s once for a reasoning level that its model lacks', async (api, text) => {
  const medium = (body: object) => /"(effort|thinkingLevel)":"medium"/.test(JSON.stringify(body));
  const server = await serve(api, ({ body }) => (medium(body) ? { status: 400, text } : 'Fine'));
  const { ask } = route({ providers: [server.provider] });
  for (let step = 0; step < 2; step++)
    expect((await ask({ reasoning: 'medium' })).message.text).toBe('Fine');
  expect(server.requests.map(({ body }) => medium(body))).toEqual([true, false, false]);
  await expect(ask({ effort: 'medium' })).rejects.toThrow(text);
});

it('names a base_url that is a web page, and a key that was mangled in pasting', async () => {
  const server = await serve('openai-compatible', [
    { status: 200, headers: { 'content-type': 'text/html' } },
  ]);
  await expect(route({ providers: [server.provider] }).ask()).rejects.toThrow(
    'leads to a web page',
  );
  await expect(
    route({ providers: [{ ...server.provider, api_key: '“sk-0123456789”' }] }).ask(),
  ).rejects.toThrow('curly quote');
});

it("does not redact a local server's placeholder key in ordinary text", async () => {
  const { provider } = await serve('openai-compatible');
  const { router } = route({ providers: [{ ...provider, api_key: 'lm-studio' }] });
  expect(router.redact('docs/lm-studio.md')).toBe('docs/lm-studio.md');
});
