import type { Variables } from '../agents/shell-environment';
import { examine, mend } from '../doctor/doctor';
import type { Finding } from '../doctor/finding';
import { bundledWord } from './bundled-word';
import { print, refuseToAgents } from './invocation';

/** What `--json` prints. */
export interface DoctorReport {
  readonly fixed: readonly string[];
  readonly findings: readonly (Omit<Finding, 'fix'> & { readonly fixable: boolean })[];
}

/** `vis doctor`. It exits with 1 while a problem is left; a note is none. */
export const main = bundledWord(
  (command) =>
    command
      .description('Find what is wrong in the record, and mend what is safe.')
      .option('--fix', 'mend what can be mended with nothing lost')
      .option('--claude <command>', 'the command that starts Claude Code', 'claude')
      .option('--codex <command>', 'the command that starts Codex', 'codex'),
  async (invocation, command) => {
    const { workspace } = invocation;
    const { fix, claude, codex } = command.opts<{ fix?: true; claude: string; codex: string }>();
    const programs = { commands: { claude, codex }, env: process.env as Variables };
    if (fix) refuseToAgents(invocation, 'doctor --fix');
    const fixed = fix ? await mend(await examine(workspace, programs)) : [];
    const findings = await examine(workspace, programs);
    const problems = findings.filter(({ severity }) => severity === 'problem');
    const fixable = findings.filter((finding) => finding.fix).length;
    const plain = findings.map(({ fix, ...finding }) => ({ ...finding, fixable: !!fix }));
    print(invocation, { fixed, findings: plain } satisfies DoctorReport, () =>
      [
        ...fixed.map((done) => `fixed: ${done}`),
        ...findings.map(findingLine),
        ...(problems.length === 0 ? ['The record is sound.'] : []),
        ...(fixable > 0 ? [`To mend ${fixable} of these: vis doctor --fix`] : []),
      ].join('\n'),
    );
    return problems.length === 0 ? 0 : 1;
  },
);

function findingLine({ severity, path, line, message }: Finding): string {
  const place = path === undefined ? '' : `${path}${line === undefined ? '' : `:${line}`}: `;
  return `${severity}: ${place}${message}`;
}
