import { type ChildProcess, spawn, type SpawnOptions } from 'node:child_process';
import { systemProgram } from './programs';

const WINDOWS = process.platform === 'win32';

export interface Tethered {
  readonly child: ChildProcess;
  /** Resolves once it has ended, to the error that kept it from starting if there was one. */
  readonly ended: Promise<Error | undefined>;
  /** Ends it, and all that it started. */
  readonly kill: () => void;
}

/**
 * Starts a process whose whole group ends with it, and with this process even after `kill -9`: a
 * small shell waits for its pipe to close, and then kills the group. Windows ends children by itself.
 */
export function spawnTethered(
  file: string,
  args: readonly string[],
  options: SpawnOptions,
): Tethered {
  const child = spawn(file, args, { ...options, detached: !WINDOWS, windowsHide: true });
  const kill = child.pid === undefined ? () => undefined : killer(child.pid);
  const ended = new Promise<Error | undefined>((resolve) => {
    child.on('error', resolve).once('exit', () => resolve(undefined));
  });
  if (!WINDOWS) void ended.then(kill);
  // Writing to a process that has ended is no fault of its own: `ended` tells of it.
  child.stdin?.on('error', () => undefined);
  return { child, ended, kill };
}

function killer(pid: number): () => void {
  if (WINDOWS)
    return () =>
      void spawn(systemProgram('taskkill'), ['/pid', `${pid}`, '/t', '/f'], { windowsHide: true });
  const tether = spawn('/bin/sh', ['-c', `read _; kill -s KILL -- -${pid}`], {
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
    env: {},
  });
  return () => void tether.stdin.destroy();
}
