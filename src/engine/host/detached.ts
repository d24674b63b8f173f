import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type AgentProvider, lazyProvider } from '../agents/agent';
import type { BuiltInService, openBuiltIn } from '../built-in/seat/provider';
import { BUILT_IN } from '../agents/registry';
import type { ShellVariables } from '../agents/launch/shell-environment';
import { newestInstallation, renewShims } from '../agents/launch/shims';
import { type Engine, type EngineOptions, openEngine } from './engine';
import { hasOutdatedEngine, startDetached } from './ask';
import { callHolder } from '../service/calls';
import { leaseHolder } from '../service/lease';
import type { EngineLaunchConfig } from './standby';
import { steadyNow, withinTime } from '../system/clock';
import { ifWritable, messageOf } from '../system/errors';
import type { Log } from '../system/log';
import { stateFolder } from '../system/state-folder';

const POLL_MS = 100;
/** How long it outlives the last thing that needed it, for the next command of a script. */
const LINGER_MS = 1500;
/** How long it waits for a lease whose holder answers nobody. */
const TIMEOUT_MS = 30_000;
/** Every step can be made twice, so exiting in the middle of one is better than keeping the lease. */
const SHUTDOWN_MS = 20_000;
const UPDATE_POLL_MS = 2000;
/** How long a newer engine has to take over before another is started. */
const SUCCESSOR_MS = 60_000;

const installation = { dist: __dirname, node: process.execPath };

const write = (message: string): void =>
  void process.stderr.write(`${new Date().toISOString()} ${process.pid} ${message}\n`);
const log: Log = { info: write, error: (message) => write(`error: ${message}`) };

/** The entry of `dist/detached.js`: the engine with no window, for as long as a seat or a run needs it. */
export async function main(
  config: EngineLaunchConfig,
  more: Partial<EngineOptions> = {},
): Promise<void> {
  // The log is on the disk that may be full.
  process.stderr.on('error', () => undefined);
  // As in the extension host, a fault in one part must not end the others.
  process.on('uncaughtException', (error) => log.error(error.stack ?? messageOf(error)));
  try {
    if (existsSync(config.root) && !(await entrust(config, config.graceMs)))
      await serve(config, more);
  } catch (error) {
    log.error(messageOf(error));
  }
  process.exit(0);
}

/** Gives the secrets to an engine that has the lease, or takes it within `ms`. */
async function entrust({ root, home, secrets }: EngineLaunchConfig, ms: number): Promise<boolean> {
  const state = stateFolder(home, root);
  for (const until = steadyNow() + ms; ; await sleep(POLL_MS)) {
    const holder = leaseHolder(state);
    const stays =
      holder &&
      holder.pid !== process.pid &&
      !hasOutdatedEngine({ root, home, state, installation });
    if (stays && (await callHolder(holder, 'entrust', [secrets]))) return true;
    if (steadyNow() >= until) return false;
  }
}

async function serve(config: EngineLaunchConfig, more: Partial<EngineOptions>): Promise<void> {
  const { root, home, secrets } = config;
  ifWritable(() => renewShims(home, installation));
  let builtIn: BuiltInService | undefined;
  const load = (): AgentProvider => {
    const bundle = createRequire(__filename)(join(__dirname, 'built-in-cli.js')) as {
      openBuiltIn: typeof openBuiltIn;
    };
    builtIn ??= bundle.openBuiltIn({
      home,
      installation,
      log,
      variables: process.env as ShellVariables,
      host: { secret: (id) => Promise.resolve(engine.owner?.secrets.keys[id] ?? secrets.keys[id]) },
      controllerFor: ({ env, seat, cwd }) =>
        engine.workspace.controller({ actor: 'agent', seat, cwd }, env),
    });
    return builtIn.provider;
  };
  const engine: Engine = openEngine({
    root,
    home,
    installation,
    log,
    secrets,
    host: 'detached',
    providers: { [BUILT_IN]: lazyProvider(load) },
    ...more,
  });
  let leaving = false;
  engine.wanted.on(() => (leaving = true));
  await engine.ready;
  const { state, privateState } = engine.workspace;
  const started = steadyNow();
  let nextUpdatePoll = started;
  for (
    let needed = started;
    !leaving && !privateState.isFolderGone && existsSync(state);
    await sleep(POLL_MS)
  ) {
    const { owner } = engine;
    if (!owner && ((await entrust(config, 0)) || steadyNow() > started + TIMEOUT_MS)) break;
    if (!owner || owner.isNeeded || owner.lease.calls > 0) needed = steadyNow();
    if (steadyNow() > needed + LINGER_MS) break;
    if (owner && steadyNow() > nextUpdatePoll)
      nextUpdatePoll =
        steadyNow() + (startSuccessor(config, state) ? SUCCESSOR_MS : UPDATE_POLL_MS);
  }
  const disposed = engine.dispose().then(() => builtIn?.runtime.dispose());
  await withinTime(disposed, SHUTDOWN_MS, () => log.error('Shutting down took too long.'));
}

/** Once a newer Vis has been used in any folder, this starts its engine, which asks for the lease. */
function startSuccessor({ root, home }: EngineLaunchConfig, state: string): boolean {
  const newest = newestInstallation(home, installation);
  const place = newest && { root, home, state, installation: newest };
  if (!place || !hasOutdatedEngine(place)) return false;
  ifWritable(() => startDetached(place));
  return true;
}
