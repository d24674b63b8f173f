import { examine, mend } from '../doctor/doctor';
import type { Finding } from '../doctor/finding';
import { bundledWord } from './bundled-word';
import { print, refuseToAgents } from './invocation';

/** `vis doctor`. It exits with 1 while a problem is left; a note is none. */
export const main = bundledWord(
  (command) =>
    command
      .description('Find what is wrong in the record, and mend what is safe.')
      .option('--fix', 'mend what can be mended with nothing lost'),
  async (invocation, command) => {
    const { workspace } = invocation;
    const fix = command.opts().fix === true;
    if (fix) refuseToAgents(invocation, 'doctor --fix');
    const fixed = fix ? await mend(await examine(workspace)) : [];
    const findings = await examine(workspace);
    const problems = findings.filter(({ severity }) => severity === 'problem');
    const fixable = findings.filter((finding) => finding.fix).length;
    const plain = findings.map(({ fix, ...finding }) => ({ ...finding, fixable: !!fix }));
    print(invocation, { fixed, findings: plain }, () =>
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
