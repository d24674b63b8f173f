import type { Confine } from '../forks/command';
import type { Installation } from '../system/installation';
import type { Variables } from '../system/programs';
import { whyNoSandbox } from './availability';
import { jailRequest, startJailed } from './jail';
import { sandboxPolicy } from './policy';

/**
 * The value for `ForkSettings.confine`, which puts a run's checks, set-up and hooks under the same
 * policy as its agents. It is `undefined` where the machine has no sandbox.
 */
export async function checkConfinement(
  root: string,
  home: string,
  installation: Installation,
  variables: Variables,
): Promise<Confine | undefined> {
  if ((await whyNoSandbox(variables)) !== null) return undefined;
  return async (command, { cwd, env, writable }) => {
    const policy = await sandboxPolicy({ root, cwd, home, variables, writable });
    const words = typeof command === 'string' ? ['/bin/sh', '-c', command] : command;
    const line = words.map((word) => `'${word.replaceAll("'", String.raw`'\''`)}'`).join(' ');
    return startJailed(installation, env, jailRequest(line, cwd, policy));
  };
}
