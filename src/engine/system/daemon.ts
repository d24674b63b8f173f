import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, mkdirSync, openSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { json } from 'node:stream/consumers';
import { messageOf } from './errors';
import type { Installation } from './installation';

const MAX_LOG_BYTES = 1024 * 1024;

/**
 * Starts a script from `dist/` that outlives this process, in the folder of its log. It inherits no
 * variables: whatever may hold keys is sent to its standard input.
 */
export function spawnDaemon(
  { node, dist }: Installation,
  script: string,
  logFile: string,
  stdout: 'pipe' | 'log',
): ChildProcess {
  mkdirSync(dirname(logFile), { recursive: true });
  const isFull = (statSync(logFile, { throwIfNoEntry: false })?.size ?? 0) > MAX_LOG_BYTES;
  const log = openSync(logFile, isFull ? 'w' : 'a');
  const child = spawn(node, [join(dist, script)], {
    cwd: dirname(logFile),
    detached: true,
    windowsHide: true,
    stdio: ['pipe', stdout === 'log' ? log : 'pipe', log],
    env: { ELECTRON_RUN_AS_NODE: '1', SystemRoot: process.env.SystemRoot },
  });
  closeSync(log);
  return child;
}

/** Starts a script that calls `runDaemon`. Resolves once it is ready, or has exited. */
export async function startDaemon(
  installation: Installation,
  script: string,
  logFile: string,
  config: object,
): Promise<void> {
  const child = spawnDaemon(installation, script, logFile, 'pipe');
  child.stdin?.on('error', () => child.kill()).end(JSON.stringify(config));
  await Promise.race([once(child.stdout ?? child, 'data'), once(child, 'exit')]);
  child.stdout?.destroy();
  child.unref();
}

/** The daemon's side of `startDaemon`. It is ready when `setUp` returns. */
export function runDaemon<Config>(setUp: (config: Config) => void): void {
  json(process.stdin)
    .then((config) => setUp(config as Config))
    .then(() => process.stdout.write('ready\n'))
    .catch((error: unknown) => {
      process.stderr.write(`${messageOf(error)}\n`);
      process.exit(1);
    });
}
