import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import type { ModelMessage } from '../../../../src/engine/built-in/router/messages';
import { Routers, type RoutersOptions } from '../../../../src/engine/built-in/router/routers';
import type { ModelRequest, RouterEvent } from '../../../../src/engine/built-in/router/types';
import { configOf } from '../../../../src/engine/config/config';
import { scratch } from '../../../support/fixtures';
import { type Api, modelServer, type Script } from '../../../support/model-server';

export const APIS = ['anthropic', 'openai', 'google', 'openai-compatible'] as const;

export const python = {
  name: 'python',
  description: 'Runs Python.',
  schema: { type: 'object', properties: { code: { type: 'string' } }, required: ['code'] },
};

export const opening: ModelMessage[] = [
  { role: 'system', text: 'Be brief.' },
  { role: 'user', text: 'Hello' },
];

export async function serve(api: Api, script?: Script) {
  const server = await modelServer(api, script);
  onTestFinished(server.close);
  return server;
}

/** A router for `settings`, on a clock that the test moves. */
export function route(settings: object, options: Partial<RoutersOptions> = {}) {
  const clock = { now: Date.parse('2026-03-10T12:00:00') };
  const home = options.home ?? join(scratch(), '.vis');
  const routers = new Routers({ home, env: {}, now: () => clock.now, ...options });
  const router = routers.routerFor(configOf(settings));
  const events: RouterEvent[] = [];
  return {
    home,
    clock,
    routers,
    router,
    events,
    notices: () => events.flatMap((event) => (event.type === 'notice' ? event.text : [])),
    ask: (request: Partial<ModelRequest> = {}) =>
      router.ask({ messages: opening, tool: python, onEvent: (e) => events.push(e), ...request }),
  };
}
