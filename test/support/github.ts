import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { delimiter } from 'node:path';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { gitTools } from '../../scripts/programs.mjs';
import { scratch } from './fixtures';

/** The one host that `gh` speaks plain HTTP to. It is reached through the server as a proxy. */
export const ORIGIN = 'http://github.localhost/shop/cart';

/** As much of GitHub's GraphQL as `gh pr create` and `view` ask for. */
export async function github() {
  const created: Record<string, unknown>[] = [];
  const owner = { login: 'shop' };
  const pulls = () =>
    created.map((input, at) => {
      const url = `${ORIGIN}/pull/${at + 1}`;
      return {
        ...input,
        id: `PR${at}`,
        number: at + 1,
        url,
        state: 'OPEN',
        headRepositoryOwner: owner,
      };
    });
  const server = createServer(async (request, response) => {
    const { query = '', variables } = JSON.parse((await text(request)) || '{}');
    const repo = {
      id: 'R',
      name: 'cart',
      owner,
      defaultBranchRef: { name: 'main' },
      viewerPermission: 'WRITE',
    };
    const data = query.includes('createPullRequest')
      ? created.push(variables.input) && { createPullRequest: { pullRequest: pulls().at(-1) } }
      : { repository: { ...repo, pullRequests: { nodes: pulls() } } };
    response.setHeader('content-type', 'application/json').end(JSON.stringify({ data }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const proxy = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const env = {
    PATH: gitTools() + delimiter + process.env.PATH,
    HOME: scratch(),
    GH_HOST: 'github.localhost',
    GH_TOKEN: 'made-up',
    DO_NOT_TRACK: '1',
    HTTP_PROXY: proxy,
    HTTPS_PROXY: proxy,
  };
  return { created, env };
}
