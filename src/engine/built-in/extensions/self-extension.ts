import { join } from 'node:path';
import * as z from 'zod';
import { visible } from '../../system/text';
import { validated } from '../tools/validated';
import type { ToolServices } from '../tools/tool-services';
import type { ToolContext } from '../tools/types';
import type { ActiveExtensions } from './active-extensions';
import type { Extension } from './api';
import { repositoryExtensions } from './sources';
import { revokeTrust } from './trust';

interface Session {
  activeExtensions(): ActiveExtensions;
  states(): ReadonlyMap<string, string>;
  reload(): void;
}

/** What the model and the user can ask about the extensions themselves. */
export function selfExtension(tools: ToolServices, session: Session): Extension<ToolContext> {
  return {
    name: 'extensions',
    description: 'Documents the functions, and lists and trusts extensions.',
    functions: {
      doc: {
        params: 'name=None',
        doc: 'Returns the whole documentation of the function whose name you give as a string, or a list of all.',
        run: validated(z.object({ name: z.string().nullable() }), ({ name }) => {
          if (name === null) return session.activeExtensions().summary();
          const { params = '', doc } = session.activeExtensions().find(name);
          return `await ${name}(${params})\n\n${doc}`;
        }),
      },
    },
    commands: {
      functions: {
        description: "List the functions in the model's Python, those of extensions too.",
        run: () => session.activeExtensions().summary(),
      },
      extensions: {
        description: 'List the extensions and MCP servers, with their status.',
        run() {
          const { installation, home } = tools.options;
          const rows = [...session.states()]
            .map(([name, state]) => `- \`${name}\`: ${state}`)
            .sort();
          const kit = join(installation.dist, 'extension-kit');
          return `${rows.join('\n')}\n\nYour own go in \`${join(home, 'extensions')}\`. The types and an example are in \`${kit}\`.`;
        },
      },
      trust: {
        description:
          'Read this repository\'s extensions and let them run; "/trust revoke" stops them.',
        async run(args, scope) {
          if (args === 'revoke') {
            revokeTrust(tools.state);
            session.reload();
            return "This repository's extensions are no longer trusted.";
          }
          if (args) return 'Use /trust, or /trust revoke.';
          const found = repositoryExtensions(tools);
          if (!found) return 'This repository has no extensions in `.vis/extensions/`.';
          if (!found.trusted) {
            const subject = visible([...found.files.keys()].join(', '));
            const detail = visible(
              [...found.files]
                .map(([name, content]) => `// ── ${name} ──\n${content.toString()}`)
                .join('\n'),
            );
            await tools.approvals.require({ kind: 'trust', subject, detail }, scope);
            found.trust();
          }
          session.reload();
          return "This repository's extensions run from the next turn, for as long as they stay exactly as they are.";
        },
      },
    },
  };
}
