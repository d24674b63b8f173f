// A GitHub for one repository, for the real `gh` and git: its pull requests, reviews and checks, and
// the repository itself. The paths and fields are those of GitHub's REST and GraphQL references.
import { spawn, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { delimiter, join } from 'node:path';
import { buffer, text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { gitTools } from '../../scripts/programs.mjs';
import { scratch } from './fixtures';
import { git, writeFiles } from './scratch';
import type { Json } from './wire/wire';

/** The one host that `gh` speaks plain HTTP to. It is reached through the server as a proxy. */
export const ORIGIN = 'http://github.localhost/shop/cart';

type Answer = { status?: number; headers?: Record<string, string>; body?: unknown };

export type GitHub = Awaited<ReturnType<typeof github>>;

export async function github() {
  const folder = scratch();
  const bare = join(folder, 'shop/cart.git');
  git(folder, 'init', '-q', '--bare', '-b', 'main', bare);
  git(bare, 'config', 'http.receivepack', 'true');
  let ids = 100;
  const logs = new Map<number, string>();
  const tip = (branch: string) => git(bare, 'rev-parse', `refs/heads/${branch}`);
  const by = (login: string) => ({
    id: ++ids,
    user: { login, type: login.endsWith('[bot]') ? 'Bot' : 'User' },
    author_association: 'MEMBER',
    html_url: `${ORIGIN}/pull/1#${ids}`,
  });

  const hub = {
    bare,
    created: [] as Json[],
    lineComments: [] as Json[],
    reviews: [] as Json[],
    conversation: [] as Json[],
    resolved: new Set<number>(),
    writers: new Set(['me', 'maria']),
    state: 'open' as 'open' | 'closed' | 'merged',
    /** By check: the log of its failure on that commit, or `null` if it passes. */
    ci: (_commit: string): Record<string, string | null> => ({}),
    /** Answers a request in GitHub's place. */
    intercept: (_request: string): Answer | undefined => undefined,
    requests: [] as { request: string; status: number; at: number }[],
    env: {} as Record<string, string>,
    tip,
    isMergeable: () => {
      const { headRefName, baseRefName } = hub.created.at(-1)!;
      const args = ['merge-tree', '--write-tree', baseRefName, headRefName];
      return spawnSync(join(gitTools(), 'git'), args, { cwd: bare }).status === 0;
    },
    comment(login: string, body: string, place: { path?: string; line?: number; thread?: number }) {
      const { path = 'README.md', line = 1, thread } = place;
      const comment = {
        ...by(login),
        body,
        path,
        original_line: line,
        original_commit_id: tip(hub.created.at(-1)!.headRefName),
        diff_hunk: '@@ -0,0 +1 @@\n+a line',
        pull_request_review_id: null,
        in_reply_to_id: thread,
      };
      hub.lineComments.push(comment);
      return comment.id;
    },
    review: (login: string, state: string, body = '') =>
      hub.reviews.push({ ...by(login), state, body }),
    say: (login: string, body: string) => hub.conversation.push({ ...by(login), body }),
    /** A script that runs the real `gh` against it, for where no other program should get the proxy. */
    ghScript() {
      const variables = Object.entries(hub.env).map(([name, value]) => `${name}='${value}'`);
      return `#!/bin/sh\n${variables.join(' ')} exec '${join(gitTools(), 'gh')}' "$@"\n`;
    },
    /** Makes it the `origin` of a repository, and pushes `main`. */
    connect(root: string) {
      git(root, 'branch', '-M', 'main');
      git(root, 'remote', 'add', 'origin', bare);
      git(root, 'push', '-qu', 'origin', 'main');
      git(root, 'remote', 'set-url', 'origin', `${ORIGIN}.git`);
      git(root, 'config', 'http.proxy', hub.env.HTTP_PROXY);
    },
    /** A teammate pushes a commit, and this gives its id. */
    push(branch: string, files: Record<string, string>, subject: string) {
      const clone = scratch();
      git(clone, 'clone', '-q', '-b', branch, bare, '.');
      writeFiles(clone, files);
      git(clone, 'add', '-A');
      git(clone, 'commit', '-qm', subject, '--author=Maria <maria@example.com>');
      git(clone, 'push', '-q');
      return tip(branch);
    },
  };

  function graphql({ query, variables }: Json) {
    const owner = { login: 'shop' };
    const pulls = () =>
      hub.created.map((input, at) => ({
        ...input,
        id: `PR${at}`,
        number: at + 1,
        url: `${ORIGIN}/pull/${at + 1}`,
        state: hub.state.toUpperCase(),
        headRepositoryOwner: owner,
      }));
    if (query.includes('createPullRequest')) {
      hub.created.push(variables.input);
      return { createPullRequest: { pullRequest: pulls().at(-1) } };
    }
    const nodes = hub.lineComments
      .filter((comment) => !comment.in_reply_to_id)
      .map(({ id }) => ({
        isResolved: hub.resolved.has(id),
        comments: { nodes: [{ fullDatabaseId: `${id}` }] },
      }));
    const from = Number(variables?.after ?? 0);
    const pageInfo = { hasNextPage: from + 100 < nodes.length, endCursor: `${from + 100}` };
    const repository = query.includes('reviewThreads')
      ? { pullRequest: { reviewThreads: { nodes: nodes.slice(from, from + 100), pageInfo } } }
      : {
          id: 'R',
          name: 'cart',
          owner,
          defaultBranchRef: { name: 'main' },
          viewerPermission: 'WRITE',
          pullRequests: { nodes: pulls() },
        };
    return { repository };
  }

  function checkRuns(commit: string) {
    return Object.entries(hub.ci(commit)).map(([name, log]) => {
      const id = parseInt(
        createHash('sha1')
          .update(commit + name)
          .digest('hex')
          .slice(0, 8),
        16,
      );
      logs.set(id, log ?? '');
      const conclusion = log === null ? 'success' : 'failure';
      const output = { title: null, summary: null, text: null };
      return { id, name, status: 'completed', conclusion, app: { slug: 'github-actions' }, output };
    });
  }

  function rest(request: string, query: URLSearchParams, sent: Json): Answer {
    const size = Number(query.get('per_page') ?? 30);
    const from = (Number(query.get('page') ?? 1) - 1) * size;
    const page = (all: unknown[]) => all.slice(from, from + size);
    const pull = hub.created.at(-1)!;
    const routes: Record<string, (part: string) => Answer> = {
      'GET pulls/\\d+': () => ({
        body: {
          state: hub.state === 'open' ? 'open' : 'closed',
          merged: hub.state === 'merged',
          body: pull.body,
          mergeable: hub.isMergeable(),
          mergeable_state: hub.isMergeable() ? 'clean' : 'dirty',
          head: { sha: tip(pull.headRefName) },
          base: { ref: pull.baseRefName, sha: tip(pull.baseRefName) },
        },
      }),
      'PATCH pulls/\\d+': () => ({ body: Object.assign(pull, sent) }),
      'GET pulls/\\d+/comments': () => ({ body: page(hub.lineComments) }),
      'POST pulls/\\d+/comments/(\\d+)/replies': (id) => ({
        status: 201,
        body: { id: hub.comment('me', sent.body, { thread: Number(id) }) },
      }),
      'GET pulls/\\d+/reviews': () => ({ body: page(hub.reviews) }),
      'GET issues/\\d+/comments': () => ({ body: page(hub.conversation) }),
      'POST issues/\\d+/comments': () => ({ status: 201, body: { id: hub.say('me', sent.body) } }),
      'GET collaborators/(.+)/permission': (login) => ({
        body: { permission: hub.writers.has(login) ? 'write' : 'read' },
      }),
      'GET commits/(\\w+)/check-runs': (commit) => ({
        body: { check_runs: page(checkRuns(commit)) },
      }),
      // With no status at all, GitHub calls the combined one pending.
      'GET commits/\\w+/status': () => ({ body: { state: 'pending', statuses: [] } }),
      'GET actions/jobs/(\\d+)/logs': (id) => ({
        status: 302,
        headers: { location: `http://logs.localhost/log/${id}` },
      }),
      'GET /log/(\\d+)': (id) => ({
        headers: { 'content-type': 'text/plain' },
        body: logs.get(Number(id)),
      }),
    };
    for (const [pattern, answer] of Object.entries(routes)) {
      const match = new RegExp(`^${pattern}$`).exec(request);
      if (match && (pull || !request.includes(' pulls/'))) return answer(match[1]);
    }
    return { status: 404, body: { message: 'Not Found' } };
  }

  async function serveGit(request: IncomingMessage, response: ServerResponse, url: URL) {
    const env = {
      PATH: process.env.PATH,
      GIT_PROJECT_ROOT: folder,
      GIT_HTTP_EXPORT_ALL: '1',
      PATH_INFO: url.pathname,
      QUERY_STRING: url.search.slice(1),
      REQUEST_METHOD: request.method,
      CONTENT_TYPE: request.headers['content-type'],
      HTTP_CONTENT_ENCODING: request.headers['content-encoding'],
    };
    const backend = spawn('git', ['http-backend'], { env, stdio: ['pipe', 'pipe', 'ignore'] });
    request.pipe(backend.stdin.on('error', () => {}));
    const output = await buffer(backend.stdout);
    const end = output.indexOf('\r\n\r\n');
    const type = /Content-Type: (.*)/.exec(output.toString('latin1', 0, end))?.[1] ?? 'text/plain';
    response.setHeader('content-type', type).end(output.subarray(end + 4));
  }

  const server = createServer(async (request, response) => {
    const url = new URL(request.url!, ORIGIN);
    if (url.pathname.includes('.git/')) return serveGit(request, response, url);
    const sent = JSON.parse((await text(request)) || '{}');
    const line = `${request.method} ${url.pathname.replace('/repos/shop/cart/', '')}`;
    const answer =
      hub.intercept(line) ??
      (line === 'POST /graphql'
        ? { body: { data: graphql(sent) } }
        : rest(line, url.searchParams, sent));
    const body = typeof answer.body === 'string' ? answer.body : JSON.stringify(answer.body ?? {});
    const etag = `W/"${createHash('sha1').update(body).digest('hex')}"`;
    const status = answer.status ?? (request.headers['if-none-match'] === etag ? 304 : 200);
    hub.requests.push({ request: line, status, at: Date.now() });
    response.writeHead(status, { 'content-type': 'application/json', etag, ...answer.headers });
    response.end(status === 304 ? undefined : body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const proxy = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  hub.env = {
    PATH: gitTools() + delimiter + process.env.PATH,
    GH_HOST: 'github.localhost',
    GH_TOKEN: 'made-up',
    DO_NOT_TRACK: '1',
    HTTP_PROXY: proxy,
    HTTPS_PROXY: proxy,
  };
  return hub;
}

/** A job's log as GitHub Actions writes it, whose second step fails. */
export function actionsLog(failure: string) {
  const lines = [
    '##[group]Run actions/checkout@v4',
    '##[endgroup]',
    'Syncing repository: shop/cart',
    '##[group]Run npm run lint',
    '\x1b[36;1mnpm run lint\x1b[0m',
    '##[endgroup]',
    `\x1b[31m${failure}\x1b[0m`,
    '##[error]Process completed with exit code 1.',
    'Post job cleanup.',
  ];
  return `\uFEFF${lines.map((line) => `2026-03-01T10:15:00.1234567Z ${line}\n`).join('')}`;
}
