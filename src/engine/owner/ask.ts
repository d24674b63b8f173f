import { setTimeout as sleep } from 'node:timers/promises';
import type { Variables } from '../agents/shell-environment';
import { steadyNow } from '../system/clock';
import { Refusal } from '../system/errors';
import type { Installation } from '../system/installation';
import { callHolder, leaseHolder } from './lease';
import type { Ask, Service } from './service';
import { type Charge, engineLog, Standby } from './standby';

const PATIENCE_MS = 30_000;
const START_AGAIN_MS = 5000;
const LOOK_MS = 25;

/**
 * Asks whichever process owns the engine. Before each try, `provide` sees to it that there is
 * one, and gives the service if that is this process.
 */
export function askingOwner(
  state: string,
  provide: () => Promise<Service | undefined> | undefined,
): Ask {
  const ask = async (method: keyof Service, ...args: unknown[]): Promise<unknown> => {
    for (const deadline = steadyNow() + PATIENCE_MS; steadyNow() < deadline; await sleep(LOOK_MS)) {
      const own = await provide();
      if (own) return (own[method] as (...args: unknown[]) => unknown).apply(own, args);
      const holder = leaseHolder(state);
      const reply = holder && (await callHolder(holder, method, args));
      if (reply) return reply.value;
    }
    throw new Refusal(`No engine answers for this folder. See ${engineLog(state)}`);
  };
  return ask as Ask;
}

/** For a command: while no engine runs, it starts a detached one, with the command's own environment. */
export function askFromCommand(
  place: Pick<Charge, 'root' | 'home'> & {
    readonly state: string;
    readonly installation: Installation;
  },
): Ask {
  const { root, home, state, installation } = place;
  let startedAt = -Infinity;
  return askingOwner(state, () => {
    if (leaseHolder(state) || steadyNow() < startedAt + START_AGAIN_MS) return undefined;
    startedAt = steadyNow();
    const standby = new Standby(installation, state);
    standby.keep({
      root,
      home,
      variables: process.env as Variables,
      secrets: { variables: {}, keys: {} },
      graceMs: 0,
    });
    standby.release();
    return undefined;
  });
}
