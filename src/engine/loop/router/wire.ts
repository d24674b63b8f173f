import { createAnthropic } from '@ai-sdk/anthropic';
import { createGoogleGenerativeAI } from '@ai-sdk/google';
import { createOpenAI } from '@ai-sdk/openai';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { Refusal } from '../../system/errors';
import { baseUrl, type HttpApi } from './endpoint';
import type { StreamingModel } from './host';

export interface Connection {
  readonly api: HttpApi;
  readonly url: string | undefined;
  /** Empty for a server that wants none. */
  readonly key: string;
  readonly headers: Record<string, string>;
  /** Merged into each request's body, in order. */
  readonly extraBodies: readonly object[];
}

/** The vendor's SDK for one model. It is told everything, so that it reads no variable itself. */
export function connect(connection: Connection, name: string): StreamingModel {
  const settings = {
    baseURL: baseUrl(connection.api, connection.url),
    apiKey: connection.key,
    headers: connection.headers,
    fetch: fetchWith(connection.extraBodies),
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

function fetchWith(extraBodies: readonly object[]): typeof fetch {
  const extras = extraBodies.filter((extra) => Object.keys(extra).length > 0);
  return async (url, init) => {
    const body =
      extras.length > 0 && typeof init?.body === 'string'
        ? JSON.stringify(extras.reduce<unknown>(merge, JSON.parse(init.body)))
        : init?.body;
    // A redirect would carry the key's header to another host. With `error` in place of `manual`,
    // Node forgets the abort signal at the next garbage collection.
    const response = await fetch(url, { ...init, body, redirect: 'manual' });
    if (response.ok && response.headers.get('content-type')?.startsWith('text/html')) {
      throw new Refusal('Its base_url leads to a web page, and not to an API.');
    }
    return response;
  };
}

function merge(base: unknown, extra: unknown): unknown {
  if (!isMapping(base) || !isMapping(extra)) return extra;
  const merged = Object.entries(extra).map(([key, value]) => [key, merge(base[key], value)]);
  return { ...base, ...Object.fromEntries(merged) };
}

function isMapping(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
