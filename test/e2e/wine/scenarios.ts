// This runs on Node for Windows, and prints what the named scenario found as JSON.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { invocationOf } from '../../../src/engine/agents/launch/program';
import { installShims, shimFolder } from '../../../src/engine/agents/launch/shims';
import { tryLock } from '../../../src/engine/system/lock';
import { isInside } from '../../../src/engine/system/paths';
import { isRunning } from '../../../src/engine/system/process';
import { resultOf } from '../../../src/engine/system/process-result';
import { connectVia, listenVia, receive, send } from '../../../src/engine/system/sockets';
import { spawnManaged } from '../../../src/engine/system/managed-process';

const [node, script, name, folder, dist] = process.argv;
const forever = () => new Promise(() => setInterval(() => undefined, 1000));

/** Starts another scenario in its own process, and waits for the first thing that it prints. */
async function startOther(other: string) {
  const child = spawn(node, [script, other, folder]);
  return { child, said: String(await once(child.stdout, 'data')) };
}

async function startEndlessCheck() {
  const code = 'console.log(String(process.pid)); setInterval(() => {}, 1000)';
  const check = spawnManaged(node, ['-e', code], { daemons: true });
  return { kill: check.kill, pid: Number(String(await once(check.child.stdout!, 'data'))) };
}

async function fateOf(pid: number) {
  for (let tries = 0; tries < 300 && isRunning(pid); tries++) await sleep(100);
  return isRunning(pid) ? 'running' : 'ended';
}

export const SCENARIOS = {
  paths: () =>
    ['c:\\SHOP\\src', 'C:\\shop-old', 'D:\\shop\\src'].map((path) => isInside('C:\\shop', path)),

  async locks() {
    const { child } = await startOther('holdLock');
    const whileHeld = !!tryLock(folder);
    child.kill('SIGKILL');
    await once(child, 'exit');
    return { whileHeld, afterKill: !!tryLock(folder) };
  },
  holdLock() {
    console.log(!!tryLock(folder));
    return forever();
  },

  async pipes() {
    const file = join(folder, 'address');
    const server = listenVia(file, (client) =>
      receive<{ text: string }>(client, ({ text }) => send(client, { echo: text })),
    );
    await server.ready;
    const socket = (await connectVia(file))!;
    send(socket, { text: 'héllo' });
    const reply = await new Promise((resolve) => receive(socket, resolve));
    return { isPipe: server.address.startsWith('\\\\.\\pipe\\'), reply };
  },

  shims() {
    const profile = process.env.USERPROFILE!;
    const home = join(profile, '.vis');
    installShims(home, { node, dist });
    const vis = (...words: string[]) => {
      const { file, args } = invocationOf(join(shimFolder(home), 'vis.cmd'), words);
      const options = { cwd: folder, windowsVerbatimArguments: true, encoding: 'utf8' } as const;
      const { status, stdout, stderr } = spawnSync(file, [String(args)], options);
      if (status !== 0) throw new Error(stdout + stderr);
      return stdout;
    };
    vis('todo', 'add', 'Fix the login');
    return JSON.parse(vis('todo', 'list', '--json'));
  },

  async check() {
    const env = { ...process.env, COLOUR: 'blue' };
    const options = { cwd: folder, env, shell: true, daemons: true };
    const check = spawnManaged('echo %COLOUR%&& exit 3', [], options);
    const { code, output } = await resultOf(check, 60, new AbortController().signal);
    return { code, output: output.trim() };
  },

  async ending() {
    const check = await startEndlessCheck();
    check.kill();
    const engine = await startOther('engine');
    engine.child.kill('SIGKILL');
    return { stopped: await fateOf(check.pid), engineKilled: await fateOf(Number(engine.said)) };
  },
  async engine() {
    console.log(String((await startEndlessCheck()).pid));
    return forever();
  },
};

void Promise.resolve(SCENARIOS[name as keyof typeof SCENARIOS]()).then((result) =>
  process.stdout.write(JSON.stringify(result), () => process.exit(0)),
);
