import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { Refusal } from '../../system/errors';
import { readText } from '../../system/files';
import type { Installation } from '../../system/installation';
import type { AgentProvider } from '../agent';
import { connectInFolder } from '../chat/sockets';
import { installShims, withShims } from '../launch/shims';
import { programOf, seatVariables } from '../terminal/provider';
import { AcpAgent } from './acp-agent';
import { type AcpLaunchConfig, LIMITS, type AcpLimits } from './protocol';

/** `home` is `~/.vis`. */
export function acpProvider(
  home: string,
  installation: Installation,
  limits: Partial<AcpLimits> = {},
): AgentProvider {
  return {
    async start(launch, setup) {
      const { agent, unattendedMs } = setup;
      const variables = await setup.variables();
      const program = programOf(agent, variables);
      installShims(home, installation);
      const conversation = launch.resume ?? randomUUID();
      const log = join(launch.folder, 'supervisor.log');
      await supervise(installation, log, {
        ...{ launch, agent, program, conversation, unattendedMs },
        env: { ...withShims(variables, home), ...seatVariables(launch) },
        transcript: join(home, 'transcripts', `${conversation}.jsonl`),
        limits: { ...LIMITS, ...limits },
      });
      const started = await this.attach(launch);
      if (started) return started;
      throw new Refusal(`${agent.name} could not be started: ${readText(log)?.trim()}`);
    },

    async attach({ folder }) {
      const socket = await connectInFolder(folder, 'driver');
      return socket && new AcpAgent(socket, folder);
    },
  };
}

/** Starts a supervisor that outlives this process, and resolves once it listens or has ended. */
async function supervise(
  { node, dist }: Installation,
  logPath: string,
  config: AcpLaunchConfig,
): Promise<void> {
  const log = openSync(logPath, 'a');
  const child = spawn(node, [join(dist, 'acp.js')], {
    cwd: config.launch.folder,
    detached: true,
    windowsHide: true,
    stdio: ['pipe', 'pipe', log],
    env: { ELECTRON_RUN_AS_NODE: '1', SystemRoot: process.env.SystemRoot },
  });
  closeSync(log);
  child.stdin?.on('error', () => child.kill()).end(JSON.stringify(config));
  await Promise.race([once(child.stdout ?? child, 'data'), once(child, 'exit')]);
  child.stdout?.destroy();
  child.unref();
}
