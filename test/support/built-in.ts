import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text as readAll } from 'node:stream/consumers';
import { Runtime, type RuntimeOptions } from '../../src/engine/built-in/runtime';
import type { TurnEvent, TurnHost, TurnRequest } from '../../src/engine/built-in/turn/request';
import { type Api, modelServer, type Script } from './model-server';
import { git, installation, makeScratch, writeFiles } from './scratch';

export interface BuiltInOptions {
  api?: Api;
  script?: Script;
  /** More of `config.yml`. */
  config?: object;
  files?: Record<string, string>;
  git?: boolean;
  probes?: RuntimeOptions['probes'];
}

/** A step that needs no Python, as its arguments are refused unread. */
export const BAD_CALL = { toolInput: '{"code": ' };

export type BuiltIn = Awaited<ReturnType<typeof builtIn>>;

/** The built-in agent on a scratch repository, in this process and as `vis`, with a scripted model. */
export async function builtIn(options: BuiltInOptions = {}) {
  const scratch = makeScratch();
  const root = join(scratch.path, 'my projéct');
  const home = join(scratch.path, 'home/.vis');
  const server = await modelServer(options.api ?? 'anthropic', options.script);
  const env = { PATH: process.env.PATH, HOME: join(scratch.path, 'home') };
  const events: TurnEvent[] = [];
  const errors: string[] = [];
  const log = { info() {}, error: (line: string) => errors.push(line) };
  const place = { root, cwd: root, record: { root, env: 'main', seat: 'run' } };
  const probes = options.probes ?? { now: Date.now, memoryPercent: () => 0 };
  let runtime: Runtime | undefined;

  function configure(more: object = {}) {
    const router = { rate_limit: { delays_seconds: [0, 0, 0] } };
    const config = { providers: [server.provider], router, ...options.config, ...more };
    writeFiles(home, { 'config.yml': JSON.stringify(config, null, 1) });
  }
  configure();
  writeFiles(root, options.files ?? { 'README.md': 'A project.\n' });
  if (options.git !== false) {
    git(root, 'init', '-q');
    git(root, 'add', '-A');
    git(root, 'commit', '-qm', 'Begin');
  }

  const agent = {
    root,
    home,
    env,
    server,
    events,
    errors,
    place,
    configure,
    get runtime() {
      return (runtime ??= new Runtime({ home, env, installation, log, probes }));
    },
    /** A new session, as the function that runs a turn of it. */
    session(channel: 'cli' | 'editor' = 'cli') {
      const { id } = agent.runtime.create(place, { channel });
      const send = (text: string, more: Partial<TurnRequest> = {}, host: Partial<TurnHost> = {}) =>
        agent.runtime.send(
          id,
          place,
          { text, ...more },
          {
            approve: async () => 'once',
            gate: async () => null,
            onEvent: (event) => events.push(event),
            ...host,
          },
        );
      return Object.assign(send, { id });
    },
    read: (path: string) => readFileSync(join(root, path), 'utf8'),
    /** Starts the real command. */
    spawn(...args: string[]) {
      const child = spawn(process.execPath, [join(installation.dist, 'vis.js'), ...args], {
        cwd: root,
        env,
      });
      const ended = Promise.all([
        readAll(child.stdout),
        readAll(child.stderr),
        once(child, 'close'),
      ]);
      const done = ended.then(([stdout, stderr, [code]]) => ({ stdout, stderr, code }));
      return { child, done };
    },
    vis: (...args: string[]) => agent.spawn(...args).done,
    json: async (...args: string[]) => JSON.parse((await agent.vis(...args, '--json')).stdout),
    async close() {
      await runtime?.dispose();
      await server.close();
      scratch.remove();
    },
  };
  return agent;
}
