import type { RouterHost } from '../router/host';
import { Runtime } from '../runtime';
import type { Controller } from '../../resources/controller';
import type { Installation } from '../../system/installation';
import type { Log } from '../../system/log';
import type { SeatLaunch } from '../../agents/agent';
import type { Variables } from '../../agents/launch/shell-environment';
import { installShims, withShims } from '../../agents/launch/shims';
import { BuiltInProvider } from './provider';

export interface BuiltInServiceOptions {
  /** `~/.vis`. */
  readonly home: string;
  readonly installation: Installation;
  readonly log: Log;
  readonly variables: Variables;
  readonly host: RouterHost;
  /** Gives the controller that acts as a seat's agent. */
  readonly controllerFor: (launch: SeatLaunch) => Controller;
}

export interface BuiltInService {
  readonly runtime: Runtime;
  readonly provider: BuiltInProvider;
}

/** The built-in agent as an engine's owner runs it, with `vis` on the PATH of its commands. */
export function openBuiltIn({
  variables,
  controllerFor,
  ...options
}: BuiltInServiceOptions): BuiltInService {
  const runtime = new Runtime({ ...options, env: withShims(variables, options.home) });
  const provider = new BuiltInProvider(() => runtime, controllerFor);
  provider.started.on(() => installShims(options.home, options.installation));
  return { runtime, provider };
}
