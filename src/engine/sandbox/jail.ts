import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { Refusal } from '../system/errors';
import type { Installation } from '../system/installation';
import type { Variables } from '../system/programs';
import type { ManagedProcess } from '../system/managed-process';
import { refuseWildcards, type SandboxPolicy } from './policy';

/** The request for the jail process, which kills the command when the IPC channel closes. */
export interface JailRequest {
  readonly command: string;
  readonly cwd: string;
  readonly domains: string[];
  readonly filesystem: Record<'denyRead' | 'allowRead' | 'allowWrite' | 'denyWrite', string[]>;
  /**
   * With a lock, the jail also protects the start-up and config files in `cwd`, and creates empty
   * files for missing ones. Only one command can then run there at a time.
   */
  readonly lock?: string;
}

/** Starts a shell line under the policy that all sandboxes share. */
export function startSandboxed(
  installation: Installation,
  policy: SandboxPolicy,
  { command, cwd, env }: { command: string; cwd: string; env: Variables },
): ManagedProcess {
  const filesystem = {
    denyRead: [...policy.unreadable],
    allowRead: [],
    allowWrite: [...policy.writable],
    denyWrite: [...policy.readOnly],
  };
  const request = { command, cwd, domains: [...policy.domains], filesystem };
  return startJailed(installation, { ...env, ...policy.variables }, request);
}

/** Starts a command under the jailer. If there can be no jail, it ends with an error that says why. */
export function startJailed(
  installation: Installation,
  env: Variables,
  request: JailRequest,
): ManagedProcess {
  if (process.platform === 'win32') throw noJail('Windows has none. Open the folder in WSL.');
  const { denyWrite, denyRead } = request.filesystem;
  refuseWildcards([...denyWrite, ...denyRead]);
  // The jailer itself is not confined, so it must not load a script that NODE_OPTIONS names.
  const { NODE_OPTIONS: nodeOptions, ...rest } = env;
  const child = spawn(installation.node, [join(installation.dist, 'jail', 'main.js')], {
    cwd: request.cwd,
    env: { ...rest, VIS_JAIL_NODE_OPTIONS: nodeOptions, ELECTRON_RUN_AS_NODE: '1' },
    stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
    detached: true,
  });
  let failure: Error | undefined;
  child.on('message', (why: string) => (failure = noJail(why)));
  const closed = new Promise((resolve) => child.once('disconnect', resolve));
  const ended = new Promise<Error | undefined>((resolve) => {
    child.on('error', resolve).once('exit', () => void closed.then(() => resolve(failure)));
  });
  child.send(request);
  return { child, ended, kill: () => void (child.connected && child.disconnect()) };
}

function noJail(why: string): Refusal {
  return new Refusal(
    `The policy requires a jail, but none is available, so no command can run. ${why}`,
  );
}
