import { BUILT_IN, availableAgents, VENDORS } from '../../agents/registry';
import { askFromCommand } from '../../host/ask';
import { diagnoseConfig } from '../../doctor/config';
import { diagnose, fixFindings } from '../../doctor/doctor';
import type { DoctorFinding } from '../../doctor/finding';
import { type AgentVersion, agentVersions, versionLine } from '../../doctor/versions';
import { joinLines } from '../../system/text';
import { defineBundledCommand } from '../bundled-command';
import { print, refuseToAgents } from '../invocation';

/** What `--json` prints. */
export interface DoctorReport {
  readonly fixed: readonly string[];
  readonly agents: readonly AgentVersion[];
  readonly findings: readonly (Omit<DoctorFinding, 'fix'> & { readonly fixable: boolean })[];
}

/** `vis doctor`. It exits with 1 while a problem is left; a note is none. */
export const { declare, main } = defineBundledCommand(
  (command) =>
    Object.keys(VENDORS).reduce(
      (declared, name) => declared.option(`--${name} <command>`, `the command that starts ${name}`),
      command
        .description('Find what is wrong in the record, and fix what is safe.')
        .option('--fix', 'fix what can be fixed with nothing lost'),
    ),
  async (invocation, command, context) => {
    const { workspace } = invocation;
    const { fix, ...given } = command.opts<Record<string, string | undefined>>();
    const config = diagnoseConfig(context.home, context.root);
    const agents = availableAgents(config.agents, process.env)
      .filter(({ kind }) => kind !== BUILT_IN)
      .map((agent) => ({ ...agent, command: given[agent.name] ?? agent.command }));
    const commands = Object.fromEntries(agents.map(({ name, command }) => [name, command]));
    const programs = { commands, env: process.env };
    const ask = askFromCommand({ ...context, state: workspace.state });
    if (fix) refuseToAgents(invocation, 'doctor --fix');
    const versions = await agentVersions(agents, process.env);
    const fixed = fix ? await fixFindings(await diagnose(workspace, programs, ask)) : [];
    const findings = [...config.findings, ...(await diagnose(workspace, programs, ask))];
    const problems = findings.filter(({ severity }) => severity === 'problem');
    const fixable = findings.filter((finding) => finding.fix).length;
    const plain = findings.map(({ fix, ...finding }) => ({ ...finding, fixable: !!fix }));
    const text = joinLines(
      versions.map(versionLine),
      fixed.map((done) => `fixed: ${done}`),
      findings.map(findingLine),
      problems.length === 0 && 'The record is sound.',
      fixable > 0 && `To fix ${fixable} of these: vis doctor --fix`,
    );
    print(invocation, { fixed, findings: plain, agents: versions } satisfies DoctorReport, text);
    return problems.length === 0 ? 0 : 1;
  },
);

function findingLine({ severity, path, line, message }: DoctorFinding): string {
  const place = path === undefined ? '' : `${path}${line === undefined ? '' : `:${line}`}: `;
  return `${severity}: ${place}${message}`;
}
