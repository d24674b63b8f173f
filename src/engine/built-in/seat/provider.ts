import type { AgentProvider, SeatLaunch } from '../../agents/agent';
import { IDLE } from '../../agents/chat/chat-agent';
import { serveChat } from '../../agents/chat/server';
import type { ShellVariables } from '../../agents/launch/shell-environment';
import { installShims, withShims } from '../../agents/launch/shims';
import type { Controller } from '../../resources/controller';
import { Signal } from '../../system/signal';
import { Runtime, type RuntimeOptions } from '../runtime';
import { BuiltInAgent, locationOf } from './built-in-agent';
import { BuiltInChat } from './chat';
import { readSavedSeat, type SavedSeat } from './saved-seat';

export class BuiltInProvider implements AgentProvider {
  /** Fires for an agent that is attached, too. */
  readonly started = new Signal<BuiltInAgent>();

  constructor(
    private readonly runtime: Runtime,
    private readonly controllerFor: (launch: SeatLaunch) => Controller,
  ) {}

  start(launch: SeatLaunch): Promise<BuiltInAgent> {
    const { runtime } = this;
    const resumed = launch.resume === null ? undefined : runtime.store.sessions.byId(launch.resume);
    const { id } = resumed ?? runtime.create(locationOf(launch), { channel: 'editor' });
    const before = runtime.store.usage.of(id);
    return Promise.resolve(this.seat(launch, { session: id, before, rest: IDLE, queued: [] }));
  }

  /** Restores the seat in this process, and resumes an interrupted turn. */
  attach(launch: SeatLaunch): Promise<BuiltInAgent | null> {
    const saved = readSavedSeat(launch.folder);
    const isLive =
      saved && saved.rest.state !== 'stopped' && this.runtime.store.sessions.byId(saved.session);
    return Promise.resolve(isLive ? this.seat(launch, saved) : null);
  }

  private seat(launch: SeatLaunch, saved: SavedSeat): BuiltInAgent {
    const { runtime } = this;
    const agent = new BuiltInAgent(runtime, launch, saved, this.controllerFor(launch));
    const chat = new BuiltInChat(runtime, launch.root, agent.session, agent);
    const server = serveChat(launch.folder, chat);
    agent.closed.on(() => {
      server.close();
      chat.dispose();
    });
    this.started.emit(agent);
    runtime.changes.emit();
    return agent;
  }
}

export interface BuiltInServiceOptions extends Omit<RuntimeOptions, 'env'> {
  readonly variables: ShellVariables;
  /** Gives the controller that acts as a seat's agent. */
  readonly controllerFor: (launch: SeatLaunch) => Controller;
}

export interface BuiltInService {
  readonly runtime: Runtime;
  readonly provider: BuiltInProvider;
}

/** Opens the built-in agent for an engine, with `vis` on the PATH of its commands. */
export function openBuiltIn({
  variables,
  controllerFor,
  ...options
}: BuiltInServiceOptions): BuiltInService {
  const runtime = new Runtime({ ...options, env: withShims(variables, options.home) });
  const provider = new BuiltInProvider(runtime, controllerFor);
  provider.started.on(() => installShims(options.home, options.installation));
  return { runtime, provider };
}
