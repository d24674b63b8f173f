import { setTimeout as sleep } from 'node:timers/promises';
import type { ShellVariables } from '../agents/launch/shell-environment';
import { steadyNow } from '../system/clock';
import { ifWritable, messageOf, Refusal } from '../system/errors';
import { type Installation, releaseOf } from '../system/installation';
import { timeSpan } from '../system/text';
import { writeProblem } from '../system/write-problem';
import { callHolder, stuckMessage } from '../service/calls';
import { type Holder, leaseHolder, leasePid, outranks } from '../service/lease';
import type { CallService, Service } from '../service/service';
import { type EngineLaunchConfig, engineLog, Standby } from './standby';

const TIMEOUT_MS = 30_000;
const START_AGAIN_MS = 5000;
const POLL_MS = 25;

/** Where a command runs, and from which copy of Vis. */
export interface CommandPlace extends Pick<EngineLaunchConfig, 'root' | 'home'> {
  readonly state: string;
  readonly installation: Installation;
}

/**
 * Asks whichever process owns the engine. Before each try, `provide` sees to it that there is
 * one, and gives the service if that is this process. `findHolder` leaves out one that is to be replaced.
 */
export function askingOwner(
  state: string,
  provide: () => Promise<Service | undefined> | undefined,
  findHolder = (): Holder | undefined => leaseHolder(state),
  timeoutMs = TIMEOUT_MS,
): CallService {
  const ask = async (method: keyof Service, ...args: unknown[]): Promise<unknown> => {
    const started = steadyNow();
    for (; steadyNow() < started + timeoutMs; await sleep(POLL_MS)) {
      const own = await provide();
      if (own) return (own[method] as (...args: unknown[]) => unknown).apply(own, args);
      const holder = findHolder();
      const reply = holder && (await callHolder(holder, method, args));
      if (reply) return reply.value;
      // No engine can start on a full disk.
      const problem = steadyNow() > started + START_AGAIN_MS && writeProblem(state);
      if (problem) throw new Refusal(problem);
    }
    const pid = leasePid(state);
    if (pid === undefined)
      throw new Refusal(`No engine answers for this folder. See ${engineLog(state)}`);
    const problem = `has taken no request for ${timeSpan(timeoutMs)}. Nothing was done.`;
    throw new Refusal(stuckMessage(leaseHolder(state) ?? { pid }, problem));
  };
  const explain = (error: unknown): never => {
    const problem = writeProblem(state);
    if (!problem || messageOf(error) === problem) throw error;
    throw new Refusal(`${messageOf(error)}\n${problem}`);
  };
  return ((method, ...args) => ask(method, ...args).catch(explain)) as CallService;
}

/** For a command: unless an engine runs that is as new as the command, it starts a detached one. */
export function askFromCommand(place: CommandPlace): CallService {
  const findHolder = (): Holder | undefined =>
    hasOutdatedEngine(place) ? undefined : leaseHolder(place.state);
  let startedAt = -Infinity;
  const provide = (): undefined => {
    if (findHolder() || steadyNow() < startedAt + START_AGAIN_MS) return;
    startedAt = steadyNow();
    ifWritable(() => startDetached(place));
  };
  return askingOwner(place.state, provide, findHolder);
}

/** Whether a detached engine from this installation should take over from the one that runs. */
export function hasOutdatedEngine({ state, installation }: CommandPlace): boolean {
  const holder = leaseHolder(state);
  return !!holder && outranks('detached', releaseOf(installation), holder);
}

/** Starts a detached engine with this process's environment. It exits if it is not needed. */
export function startDetached({ root, home, state, installation }: CommandPlace): void {
  const standby = new Standby(installation, state);
  const secrets = { variables: {}, keys: {} };
  standby.keep({ root, home, variables: process.env as ShellVariables, secrets, graceMs: 0 });
  standby.release();
}
