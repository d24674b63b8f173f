// What an agent adds between a model's reply and its next request. Both agents run as whole
// processes against one scripted model, which has them read one small file after another.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { cliHome, cliPath } from '../support/clis';
import { installation, makeScratch, writeFiles } from '../support/scratch';
import { anthropic } from '../support/wire/anthropic';
import type { Json } from '../support/wire/wire';
import { inTurns, median, ms, type Row } from './measure';

const MODEL = 'claude-sonnet-4-5';
/** An iteration's figure is the median of those up to this far from it. */
const AROUND = 5;
const STEPS = 200 + AROUND;

interface Agent {
  start(
    url: string,
    root: string,
    home: string,
  ): { file: string; args: string[]; env: NodeJS.ProcessEnv };
  read(path: string): { name: string; input: object };
}

const vis: Agent = {
  start(url, _, home) {
    const providers = [
      { id: 'scripted', api: 'anthropic', base_url: url, api_key: 'made-up-key', models: MODEL },
    ];
    writeFiles(home, {
      '.vis/config.yml': JSON.stringify({ providers, turn: { max_iterations: 999 } }),
    });
    const args = [join(installation.dist, 'vis.js'), 'run', 'Read the files.'];
    return { file: process.execPath, args, env: { PATH: process.env.PATH, HOME: home } };
  },
  read: (path) => ({
    name: 'python',
    input: { code: `print(await cat(${JSON.stringify(path)}))` },
  }),
};

const claude: Agent = {
  start: (url, root, home) => ({
    file: cliPath('claude'),
    args: ['-p', 'Read the files.', '--model', MODEL],
    env: cliHome(home, [root], url),
  }),
  read: (path) => ({ name: 'Read', input: { file_path: path } }),
};

async function measure(agent: Agent, steps = STEPS) {
  const scratch = makeScratch();
  const [root, home] = [join(scratch.path, 'work'), join(scratch.path, 'home')];
  for (let n = 0; n <= steps; n++)
    writeFiles(root, { [`${n}.txt`]: `A line of file ${n}.\n`.repeat(20) });
  const gaps: number[] = [];
  const bodies: Json[] = [];
  let replied = 0;

  const server = createServer(async (request, response) => {
    const bytes = await buffer(request);
    const arrived = performance.now();
    if (!/^\/v1\/messages(\?|$)/.test(request.url ?? '')) return response.writeHead(404).end();
    const body = JSON.parse(bytes.toString());
    const step = body.tools?.length ? bodies.push(body) - 1 : undefined;
    const { name, input } = agent.read(join(root, `${step}.txt`));
    const calls =
      step !== undefined && step < steps
        ? [{ id: `toolu_${step}`, name, input: JSON.stringify(input) }]
        : [];
    const usage = { input: 1000, output: 20, cacheRead: 0, cacheWrite: 0 };
    const events = anthropic.events({ text: calls.length > 0 ? '' : 'Done.', calls, usage }, MODEL);
    response.writeHead(200, { 'content-type': 'text/event-stream' }).end(events.join(''));
    if (step === undefined) return;
    gaps.push(arrived - replied);
    replied = performance.now();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const { file, args, env } = agent.start(
    `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    root,
    home,
  );
  replied = performance.now();
  const running = promisify(execFile)(file, args, { cwd: root, env });
  running.child.stdin?.end();
  await running.finally(() => (server.close(), scratch.remove()));
  if (steps > 0 && !JSON.stringify(bodies[steps]).includes(`A line of file ${steps - 1}.`))
    throw new Error('The agent did not read every file.');
  return { gaps, bodies, at: (n: number) => median(gaps.slice(n - AROUND, n + AROUND + 1)) };
}

/** The mark that ends the cached part moves with each request, and is no part of what is cached. */
function prefixOf({ tools, system, messages }: Json) {
  const text = JSON.stringify([tools, system, messages], (key, value) =>
    key === 'cache_control' ? undefined : value,
  );
  return text.slice(0, -2);
}

export async function run(): Promise<Row[]> {
  const own = await measure(vis);
  const peer = await measure(claude);
  const prefixes = own.bodies.map(prefixOf);
  const stable = prefixes.slice(1).filter((each, n) => each.startsWith(prefixes[n])).length;
  const starts = [vis, claude].map((agent) => async () => (await measure(agent, 0)).gaps[0]);
  const [first, theirs] = await inTurns(11, ...starts);
  return [
    ...[
      [10, 10],
      [200, 25],
    ].flatMap(([n, limit]) => [
      {
        what: `Vis's overhead at iteration ${n}`,
        measured: ms(own.at(n)),
        goal: { text: `at most ${limit} ms`, met: own.at(n) <= limit },
      },
      { what: `Claude Code's at iteration ${n}`, measured: ms(peer.at(n)) },
    ]),
    {
      what: 'From starting `vis run` to its first request',
      measured: `${ms(first)} (${(first / theirs).toFixed(2)}x); Python was ready ${ms(own.gaps[1])} later`,
      goal: { text: 'no later than `claude -p`', met: first <= theirs },
    },
    { what: 'From starting `claude -p` to its first request', measured: ms(theirs) },
    {
      what: 'Requests that begin with every byte of the one before',
      measured: `${stable} of ${STEPS}`,
      goal: { text: 'all', met: stable === STEPS },
    },
  ];
}
