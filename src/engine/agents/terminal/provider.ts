import { delimiter } from 'node:path';
import { SupervisorClient } from '../../supervisor/client';
import { Refusal } from '../../system/errors';
import type { Installation } from '../../system/installation';
import { findProgram, pathName } from '../../system/programs';
import type { AgentProvider, Launch } from '../agent';
import { claude } from '../claude/vendor';
import { codex } from '../codex/vendor';
import { hookCommand, installShims, shimFolder } from '../shims';
import { invocationOf } from './invocation';
import type { Variables } from '../shell-environment';
import type { TerminalKind } from './sight';
import { TerminalAgent } from './terminal-agent';
import type { Vendor } from './vendor';

const VENDORS: Readonly<Record<TerminalKind, Vendor>> = { claude, codex };

/** How the user wants an agent run. */
export interface TerminalSettings {
  readonly command: string;
  readonly args: readonly string[];
  readonly env: Variables;
  readonly unattendedMs: number;
}

export interface TerminalHost {
  readonly home: string;
  readonly installation: Installation;
  settings(launch: Launch): Promise<TerminalSettings>;
}

export function terminalProvider(kind: TerminalKind, host: TerminalHost): AgentProvider {
  const vendor = VENDORS[kind];
  const { home, installation } = host;
  return {
    async start(launch) {
      const { command, args, env, unattendedMs } = await host.settings(launch);
      const program = findProgram(command, env);
      if (program === undefined) {
        throw new Refusal(
          `"${command}" was not found. Install it, or give its full path in the setting vis.${kind}.command.`,
        );
      }
      installShims(home, installation);
      const terminal = await SupervisorClient.start(installation, launch.folder, {
        kind,
        ...invocationOf(program, vendor.args(launch, hookCommand(home, kind), args)),
        cwd: launch.cwd,
        env: seated(env, home, launch),
        unattendedMs,
      });
      return new TerminalAgent(terminal, vendor, launch.folder);
    },

    async attach({ folder }) {
      const terminal = await SupervisorClient.attach(folder);
      return terminal && new TerminalAgent(terminal, vendor, folder);
    },
  };
}

function seated(env: Variables, home: string, launch: Launch): Variables {
  const path = pathName(env);
  return {
    ...env,
    [path]: [shimFolder(home), env[path]].filter(Boolean).join(delimiter),
    // Or `cmd` would take a `vis-hook.cmd` in the workspace for the shim.
    ...(process.platform === 'win32' && { NoDefaultCurrentDirectoryInExePath: '1' }),
    VIS_SEAT: launch.seat,
    VIS_SEAT_FOLDER: launch.folder,
    VIS_ROOT: launch.root,
    VIS_ENV: launch.env,
  };
}
