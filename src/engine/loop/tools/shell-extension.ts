import * as z from 'zod';
import { shellWrites } from '../../system/shell-writes';
import type { Extension } from '../extensions/api';
import type { OwnContext } from '../toolbox';
import { checked } from './checked';
import type { Workbench } from './workbench';

const schema = z.object({
  command: z.string().trim().min(1).max(100_000),
  timeout: z.number().positive().nullable(),
});

export function shellExtension(bench: Workbench): Extension<OwnContext> {
  const { policy, approvals, writer, jailed, domains } = bench;
  const terms = jailed
    ? `It runs in a jail: only the allowed folders, .git read-only, and ${domains.length > 0 ? `no network but ${domains.join(', ')}` : 'no network'}.`
    : 'The user is asked first, so prefer the functions above for files.';
  return {
    name: 'shell',
    description: 'Runs commands.',
    functions: {
      shell: {
        params: 'command, timeout=None',
        doc: `Runs a shell command in the workspace, and returns \`{code, output}\`. ${terms} It gets no input, and what it leaves running is ended with it. \`timeout\` is in seconds.`,
        run: checked(schema, async ({ command, timeout }, scope) => {
          await writer.gate(shellWrites(command, policy.cwd));
          if (!jailed)
            await approvals.require({ kind: 'shell', subject: command, detail: policy.cwd }, scope);
          const result = await scope.slow(() =>
            writer.tracking(() => bench.exec(command, scope.signal, timeout ?? undefined)),
          );
          if (result.code !== 0) scope.mark({ exit_code: result.code });
          return result;
        }),
      },
    },
    commands: {
      allowed: {
        description: 'List the commands that run unasked here; "/allowed clear" forgets them.',
        run(args) {
          if (args === 'clear') approvals.forget();
          else if (args) return 'Use /allowed, or /allowed clear.';
          const commands = approvals.allowed();
          if (commands.length === 0) return 'No command runs unasked here.';
          return commands.map((command) => command.replace(/^/gm, '    ')).join('\n\n');
        },
      },
    },
  };
}
