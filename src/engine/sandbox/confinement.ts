import type { Confine } from '../forks/fork';
import type { Installation } from '../system/installation';
import type { Variables } from '../system/programs';
import { shQuoted } from '../system/text';
import { whyNoSandbox } from './availability';
import { startSandboxed } from './jail';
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
  return async (command, { cwd, env, agentless }) => {
    const policy = await sandboxPolicy({ root, cwd, home, variables, agentless });
    const words = typeof command === 'string' ? ['/bin/sh', '-c', command] : command;
    const line = words.map(shQuoted).join(' ');
    return startSandboxed(installation, policy, { command: line, cwd, env });
  };
}
