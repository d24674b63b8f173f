import * as z from 'zod';
import { shellWrites } from '../../system/shell-writes';
import type { Extension } from '../extensions/api';
import { validated } from './validated';
import type { ToolServices } from './tool-services';
import type { ToolContext } from './types';

const schema = z.object({
  command: z.string().trim().min(1).max(100_000),
  timeout: z.number().positive().nullable(),
  outside: z.boolean().default(false),
});

export function shellExtension(tools: ToolServices): Extension<ToolContext> {
  const { policy, approvals, writer, confinement, domains } = tools;
  const restrictions = {
    jail: `It runs in a jail: only the allowed folders, .git read-only, and ${domains.length > 0 ? `no network but ${domains.join(', ')}` : 'no network'}.`,
    sandbox:
      "It runs in a sandbox, without asking the user: it writes only in the workspace and $TMPDIR, and reaches only the project's package registries and servers that the same command starts. If it must have more, pass `outside=True`, which asks the user.",
    none: 'The user is asked first, so prefer the functions above for files.',
  }[confinement];
  return {
    name: 'shell',
    description: 'Runs commands.',
    functions: {
      shell: {
        params: `command, timeout=None${confinement === 'sandbox' ? ', outside=False' : ''}`,
        doc: `Runs a shell command in the workspace, and returns \`{code, output}\`. ${restrictions} It gets no input, and what it leaves running is ended with it. \`timeout\` is in seconds.`,
        run: validated(schema, async ({ command, timeout, outside }, scope) => {
          await writer.gate(shellWrites(command, policy.cwd));
          const confinedTo = outside && confinement === 'sandbox' ? 'none' : confinement;
          if (confinedTo === 'none')
            await approvals.require({ kind: 'shell', subject: command, detail: policy.cwd }, scope);
          const result = await scope.withOwnTimeout(() =>
            writer.recordingEdits(() =>
              tools.exec(command, scope.signal, timeout ?? undefined, confinedTo),
            ),
          );
          if (result.code !== 0) scope.mark({ exit_code: result.code });
          return result;
        }),
      },
    },
    commands: {
      allowed: {
        description:
          'List the commands that are always allowed here; "/allowed clear" forgets them.',
        run(args) {
          if (args === 'clear') approvals.forget();
          else if (args) return 'Use /allowed, or /allowed clear.';
          const commands = approvals.allowed();
          if (commands.length === 0) return 'No command is always allowed here.';
          return commands.map((command) => command.replace(/^/gm, '    ')).join('\n\n');
        },
      },
    },
  };
}
