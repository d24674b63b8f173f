import type { ShellVariables } from '../agents/launch/shell-environment';
import type { Config } from '../config/config';
import { forkSettings } from '../config/variables';
import type { Confine, ForkSettings, Span } from '../forks/fork';
import { Forks } from '../forks/forks';
import { checkConfinement } from '../sandbox/confinement';
import { Refusal, see } from '../system/errors';
import type { CommandPlace } from './ask';

/** Forks that follow the user's settings. With no `variables`, this process's own apply. */
export function configuredForks(
  { root, home, installation }: Omit<CommandPlace, 'state'>,
  config: () => Promise<Config>,
  variables?: () => ShellVariables | undefined,
  sandboxed = false,
): Forks {
  const confinement = async (): Promise<Confine> => {
    const own = variables?.() ?? (process.env as ShellVariables);
    const confine = await checkConfinement(root, home, installation, own);
    if (confine) return confine;
    const reason = 'The sandbox that this run started with is no longer available.';
    throw new Refusal(reason, see('vis doctor'));
  };
  const settings = async (): Promise<ForkSettings> => ({
    ...forkSettings(await config()),
    env: variables?.(),
    confine: sandboxed ? await confinement() : undefined,
  });
  return new Forks({ root, home, settings });
}

export async function peek(forks: Forks, id: string): Promise<Span> {
  const proposing = await forks.find(id)?.propose();
  if (!proposing) throw new Refusal('It has no fork yet.');
  if (proposing.status === 'proposed')
    return { before: proposing.proposal.onto, after: proposing.proposal.merged };
  throw new Refusal(`Its work conflicts with other work, in ${proposing.conflicts.join(', ')}.`);
}
