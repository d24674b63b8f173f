import type { Runtime } from '../../loop/runtime';
import type { Controller } from '../../resources/controller';
import { Signal } from '../../system/signal';
import type { AgentProvider, Launch } from '../agent';
import { BuiltInAgent, workplaceOf } from './built-in-agent';

export class BuiltInProvider implements AgentProvider {
  readonly started = new Signal<BuiltInAgent>();

  /** `controllerFor` gives the controller that acts as a seat's agent. */
  constructor(
    private readonly runtime: () => Runtime,
    private readonly controllerFor: (launch: Launch) => Controller,
  ) {}

  start(launch: Launch): Promise<BuiltInAgent> {
    const runtime = this.runtime();
    const resumed = launch.resume === null ? undefined : runtime.store.sessions.byId(launch.resume);
    const { id } = resumed ?? runtime.create(workplaceOf(launch), { channel: 'editor' });
    const agent = new BuiltInAgent(runtime, launch, id, this.controllerFor(launch));
    this.started.emit(agent);
    runtime.changes.emit();
    return Promise.resolve(agent);
  }

  /** It ends with its window. Its session can be resumed. */
  attach(): Promise<null> {
    return Promise.resolve(null);
  }
}
