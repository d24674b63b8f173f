import { type ChildProcess, spawn, type SpawnOptions } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { systemProgram } from './programs';
import { spawnKept } from './windows-keeper';

const WINDOWS = process.platform === 'win32';

export interface ManagedProcess {
  readonly child: ChildProcess;
  /** Resolves once it has ended, to the error that kept it from starting if there was one. */
  readonly ended: Promise<Error | undefined>;
  /** Ends it, and all that it started. */
  readonly kill: () => void;
}

/**
 * Starts a process whose whole group ends with it, and with this process even after `kill -9`: a
 * small shell waits for its pipe to close, and then kills the group. With `daemons`, so do those
 * that left the group, on Linux: they are known by a variable. Windows ends the process by itself, and
 * with `daemons` a keeper ends its descendants.
 */
export function spawnManaged(
  file: string,
  args: readonly string[],
  { daemons = false, ...options }: SpawnOptions & { readonly daemons?: boolean },
): ManagedProcess {
  if (WINDOWS && daemons) {
    const keeper = spawnKept(file, args, options);
    return watched(keeper, () => void (keeper.connected && keeper.disconnect()));
  }
  const mark = daemons ? `VIS_TETHER_${randomBytes(8).toString('hex')}` : undefined;
  const env = mark ? { ...(options.env ?? process.env), [mark]: '1' } : options.env;
  const child = spawn(file, args, { ...options, env, detached: !WINDOWS, windowsHide: true });
  const kill = child.pid === undefined ? () => undefined : killer(child.pid, mark);
  return watched(child, kill);
}

function watched(child: ChildProcess, kill: () => void): ManagedProcess {
  const ended = new Promise<Error | undefined>((resolve) => {
    child.on('error', resolve).once('exit', () => resolve(undefined));
  });
  if (!WINDOWS) void ended.then(kill);
  // Writing to a process that has ended is no fault of its own: `ended` tells of it.
  child.stdin?.on('error', () => undefined);
  return { child, ended, kill };
}

function killer(pid: number, mark: string | undefined): () => void {
  if (WINDOWS)
    return () =>
      void spawn(systemProgram('taskkill'), ['/f', '/t', '/pid', `${pid}`], { windowsHide: true });
  const marked = `grep -lsF ${mark}=1 /proc/[0-9]*/environ | cut -d/ -f3`;
  // More than once, as one may start another before it is killed.
  const sweep = mark ? `for _ in 1 2 3; do kill -s KILL $(${marked}) || break; done` : '';
  const guard = spawn('/bin/sh', ['-c', `read _; kill -s KILL -- -${pid}; ${sweep}`], {
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
    env: {},
  });
  return () => void guard.stdin.destroy();
}
