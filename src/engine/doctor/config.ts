import type { AgentSpec } from '../agents/agent';
import { agentsOf } from '../agents/registry';
import { ConfigLoader } from '../config/loader';
import { Refusal } from '../system/errors';
import type { DoctorFinding } from './finding';

const UNTRUSTED =
  'vis.yml proposes settings that are not in force until you trust them. To review them: vis trust';

/** What is wrong in the user's settings and the repository's. The rest is examined in spite of it. */
export function diagnoseConfig(
  home: string,
  root: string,
): { readonly agents: AgentSpec[]; readonly findings: DoctorFinding[] } {
  const found = (severity: DoctorFinding['severity'], messages: string[]): DoctorFinding[] =>
    messages.map((message) => ({ kind: 'config', severity, message }));
  try {
    const { config, problems } = new ConfigLoader(home, root).load();
    const notes = config.untrusted ? [...problems, UNTRUSTED] : problems;
    return { agents: agentsOf(config.agents), findings: found('note', notes) };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { agents: agentsOf({}), findings: found('problem', error.message.split('\n')) };
  }
}
