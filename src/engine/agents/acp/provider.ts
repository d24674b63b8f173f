import { randomUUID } from 'node:crypto';
import { startDaemon } from '../../system/daemon';
import { Refusal } from '../../system/errors';
import { readText } from '../../system/files';
import type { Installation } from '../../system/installation';
import { connectVia } from '../../system/sockets';
import type { AgentProvider } from '../agent';
import { transcriptFile } from '../chat/transcript';
import { programOf, seatVariables } from '../launch/program';
import { installShims, withShims } from '../launch/shims';
import { supervisorLog } from '../supervisor-connection';
import { AcpAgent } from './acp-agent';
import { geminiTrust } from './gemini-trust';
import { findKnownAgent, KNOWN_ACP_AGENTS } from './known-agents';
import { type AcpLaunchConfig, type AcpLimits, driverAddressFile, LIMITS } from './protocol';
import { savedChatFile } from './saved-chats';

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
      const log = supervisorLog(launch.folder);
      const isGemini = findKnownAgent(agent.command) === KNOWN_ACP_AGENTS.gemini;
      const trust = isGemini ? geminiTrust(launch, variables) : {};
      await startDaemon(installation, 'acp.js', log, {
        launch,
        agent,
        program,
        conversation,
        unattendedMs,
        env: { ...withShims(variables, home), ...seatVariables(launch), ...trust.variables },
        notice: trust.notice,
        savedChat: launch.forkVariables ? undefined : savedChatFile(home, conversation),
        transcript: transcriptFile(home, conversation),
        limits: { ...LIMITS, ...limits },
      } satisfies AcpLaunchConfig);
      const started = await this.attach(launch);
      if (started) return started;
      throw new Refusal(`${agent.name} could not be started: ${readText(log)?.trim()}`);
    },

    async attach({ folder }) {
      const socket = await connectVia(driverAddressFile(folder));
      return socket && new AcpAgent(socket, folder);
    },
  };
}
