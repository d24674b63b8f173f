import { mkdirSync } from 'node:fs';
import { writableRecordFolders } from '../../record/writable-folders';
import { whyNoSandbox } from '../../sandbox/availability';
import { sandboxPolicy } from '../../sandbox/policy';
import type { PriceOverrides } from '../../spending/prices';
import { Refusal } from '../../system/errors';
import type { Installation } from '../../system/installation';
import type { AgentProvider, SeatLaunch } from '../agent';
import { seatFolder } from '../hook/seat-folder';
import { invocationOf, programOf, seatVariables } from '../launch/program';
import type { ShellVariables } from '../launch/shell-environment';
import { hookCommand, installShims, withShims } from '../launch/shims';
import { vendorOf } from '../registry';
import { ignorePlaceholders } from './placeholders';
import { SupervisorClient } from './supervisor/client';
import { TerminalAgent } from './terminal-agent';
import type { SeatSandbox } from './vendor';

/** `kind` is a vendor of the registry, and `home` is `~/.vis`. */
export function terminalProvider(
  kind: string,
  home: string,
  installation: Installation,
  prices: () => PriceOverrides = () => ({}),
): AgentProvider {
  const vendor = vendorOf(kind);
  return {
    async start(launch, setup) {
      const { agent, unattendedMs } = setup;
      const variables = await setup.variables();
      const program = programOf(agent, variables);
      installShims(home, installation);
      const sandbox = launch.sandboxed ? await seatSandbox(launch, home, variables) : undefined;
      const base = { ...seatVariables(launch), ...sandbox?.policy.variables };
      const git =
        sandbox && ignorePlaceholders(launch, vendor.placeholders, { ...variables, ...base });
      const additions = { hook: hookCommand(home, kind), variables: { ...base, ...git }, sandbox };
      const terminal = await SupervisorClient.start(installation, launch.folder, {
        kind,
        ...invocationOf(program, vendor.args(launch, additions, agent.args)),
        cwd: launch.cwd,
        env: { ...withShims(variables, home), ...additions.variables },
        unattendedMs,
      });
      return new TerminalAgent(terminal, vendor, launch.folder, prices);
    },

    async attach({ folder }) {
      const terminal = await SupervisorClient.attach(folder);
      return terminal && new TerminalAgent(terminal, vendor, folder, prices);
    },
  };
}

async function seatSandbox(
  launch: SeatLaunch,
  home: string,
  variables: ShellVariables,
): Promise<SeatSandbox> {
  const { root, cwd, folder } = launch;
  const missing = await whyNoSandbox(variables);
  if (missing !== null) throw new Refusal(`${launch.seat} cannot start sandboxed. ${missing}`);
  const { scratch } = seatFolder(folder);
  mkdirSync(scratch, { recursive: true });
  const writable = [...writableRecordFolders(root), scratch];
  const policy = await sandboxPolicy({ root, cwd, home, variables, writable });
  return { policy, scratch, variables };
}
