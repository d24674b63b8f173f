import { join } from 'node:path';
import type { Command } from 'commander';
import { requireCached } from '../system/code-cache';
import { refuseToAgents, type Context, type Invocation } from './invocation';

/** What a bundle of further commands is told. It opens the record itself if it needs to. */
export type BundleContext = Required<Context>;

interface Bundle {
  /** `argv` starts at the word. Resolves to the exit code. */
  main(argv: string[], context: BundleContext): Promise<number>;
}

/** Words whose code is large, and so lies in a bundle that no other word loads. */
const WORDS: Readonly<Record<string, { bundle: string; summary: string; userOnly?: boolean }>> = {
  doctor: { bundle: 'doctor', summary: 'Find what is wrong in the record, and mend what is safe.' },
  import: {
    bundle: 'import',
    summary: 'Bring in a tasks.md, or the tasks of another tool.',
    userOnly: true,
  },
  mcp: { bundle: 'mcp', summary: 'Serve the record to any agent, over MCP on stdio.' },
  run: { bundle: 'built-in-cli', summary: 'Run one turn of the built-in agent.', userOnly: true },
  sessions: { bundle: 'built-in-cli', summary: "List and manage the built-in agent's sessions." },
  projects: {
    bundle: 'built-in-cli',
    summary: 'List and manage the projects that group sessions.',
  },
  metrics: {
    bundle: 'built-in-cli',
    summary: "Show every agent's tokens and cost, and the built-in agent's health.",
  },
};

/** Runs a word of another bundle. `words` name it, and `rest` are its arguments. */
export async function runBundled(
  invocation: Invocation,
  bundle: string,
  words: string[],
  rest: string[],
): Promise<void> {
  const { home, installation, controller, json } = invocation;
  const { root, name: env } = controller.environment;
  const loaded = requireCached<Bundle>(join(installation.dist, `${bundle}.js`), words.join(' '));
  const at = rest.includes('--') ? rest.indexOf('--') : rest.length;
  const argv = [...words, ...rest.toSpliced(at, 0, ...(json ? ['--json'] : []))];
  const { seat } = controller.caller;
  process.exitCode = await loaded.main(argv, { root, env, home, installation, seat });
}

export function addBundledCommands(program: Command, invocation: Invocation): void {
  for (const [word, { bundle, summary, userOnly }] of Object.entries(WORDS)) {
    program
      .command(word)
      .description(summary)
      .helpOption(false)
      .addHelpText('after', `\nFor its arguments: vis ${word} --help`)
      .allowUnknownOption()
      .argument('[arguments...]')
      .action(async (rest: string[]) => {
        if (userOnly) refuseToAgents(invocation, word);
        await runBundled(invocation, bundle, [word], rest);
      });
  }
}
