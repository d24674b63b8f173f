import type { RouterHost } from '../../loop/router/host';
import { Runtime } from '../../loop/runtime';
import type { Controller } from '../../resources/controller';
import type { Installation } from '../../system/installation';
import type { Log } from '../../system/log';
import type { SeatLaunch } from '../agent';
import type { Variables } from '../shell-environment';
import { installShims, withShims } from '../shims';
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
