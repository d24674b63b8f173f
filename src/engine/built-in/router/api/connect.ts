import { createAnthropic } from '@ai-sdk/anthropic';
import { createGoogleGenerativeAI } from '@ai-sdk/google';
import { createOpenAI } from '@ai-sdk/openai';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { Refusal } from '../../../system/errors';
import { StreamedError } from '../provider-error';
import type { StreamingModel } from '../types';
import { strictChatStream } from './chat-stream';
import { baseUrl, type HttpApi } from './endpoint';
import { isMapping } from './json';
import { fetchProvider, watched } from './transport';

export interface Connection {
  readonly api: HttpApi;
  readonly url: string | undefined;
  /** Empty for a server that wants none. */
  readonly key: string;
  readonly headers: Record<string, string>;
  /** Merged into each request's body, in order. */
  readonly extraBodies: readonly object[];
  /** Called whenever the server sends anything. */
  readonly alive: () => void;
}

/** Creates the vendor's SDK for one model. Every setting is passed, so it reads no variables. */
export function connect(connection: Connection, name: string): StreamingModel {
  const settings = {
    baseURL: baseUrl(connection.api, connection.url),
    apiKey: connection.key,
    headers: connection.headers,
    fetch: fetchWith(connection, name),
  };
  switch (connection.api) {
    case 'anthropic':
      return createAnthropic(settings)(name);
    case 'openai':
      return createOpenAI(settings).responses(name);
    case 'google':
      return createGoogleGenerativeAI(settings)(name);
    case 'openai-compatible':
      return createOpenAICompatible({ ...settings, name: 'compatible', includeUsage: true })(name);
  }
}

function fetchWith({ api, extraBodies, alive }: Connection, name: string): typeof fetch {
  const isChat = api === 'openai-compatible';
  return async (url, init) => {
    const own = JSON.parse(init?.body as string) as ChatBody;
    if (isChat && /^~?anthropic\//.test(name)) markForCache(own);
    const body = JSON.stringify(extraBodies.reduce<unknown>(merge, own));
    const response = await fetchProvider(url as string, { ...init, body });
    if (!response.ok || !response.body) return response;
    if (!isChat && response.headers.get('content-type')?.startsWith('application/json')) {
      const { error } = Object(await response.json().catch(() => null)) as { error?: unknown };
      if (error) throw new StreamedError(error);
      throw new Refusal('It did not answer with a stream. Check its api and its base_url.');
    }
    const bytes = watched(response.body as ReadableStream<Uint8Array<ArrayBuffer>>, alive);
    if (!isChat) return new Response(bytes, response);
    const events = bytes.pipeThrough(new TextDecoderStream()).pipeThrough(strictChatStream());
    return new Response(events.pipeThrough(new TextEncoderStream()), response);
  };
}

interface ChatBody {
  readonly messages: { role: string; content: string | object[] | null }[];
}

/** Through OpenRouter and similar gateways, Claude only caches messages that are marked. */
function markForCache({ messages }: ChatBody): void {
  for (const message of new Set([
    messages.find(({ role }) => role === 'system'),
    messages.at(-1),
  ])) {
    if (!message?.content) continue;
    const { content } = message;
    const parts = typeof content === 'string' ? [{ type: 'text', text: content }] : content;
    message.content = parts.with(-1, { ...parts.at(-1), cache_control: { type: 'ephemeral' } });
  }
}

function merge(base: unknown, extra: unknown): unknown {
  if (!isMapping(base) || !isMapping(extra)) return extra;
  const merged = Object.entries(extra).map(([key, value]) => [key, merge(base[key], value)]);
  return { ...base, ...Object.fromEntries(merged) };
}
