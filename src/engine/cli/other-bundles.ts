import { join } from 'node:path';
import type { Command } from 'commander';
import { requireCached } from '../system/code-cache';
import { refuseToAgents, type CallerContext, type Invocation } from './invocation';
import { isRunCommand } from './run-commands';

/** What a bundle of further commands is told. It opens the record itself if it needs to. */
export type BundleContext = Required<CallerContext>;

export interface Bundle {
  /** `argv` starts at the command's name. Resolves to the exit code. */
  readonly main: (argv: string[], context: BundleContext) => Promise<number>;
  /** The command's arguments and options, for completing them. */
  readonly declare: (words: readonly string[], context: BundleContext) => Command | undefined;
}

/** Commands whose code is large, and so lies in a bundle that no other command loads. */
const BUNDLED_COMMANDS: Readonly<
  Record<string, { bundle: string; summary: string; userOnly?: boolean }>
> = {
  doctor: { bundle: 'doctor', summary: 'Find what is wrong in the record, and fix what is safe.' },
  import: {
    bundle: 'import',
    summary: 'Bring in a tasks.md, or the tasks of another tool.',
    userOnly: true,
  },
  trust: {
    bundle: 'trust',
    summary: "Review the settings that the repository's vis.yml proposes, and trust them.",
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

/** Runs a command of another bundle. `words` name it, and `rest` are its arguments. */
export async function runBundled(
  invocation: Invocation,
  bundle: string,
  words: string[],
  rest: string[],
): Promise<void> {
  const at = rest.includes('--') ? rest.indexOf('--') : rest.length;
  const argv = [...words, ...rest.toSpliced(at, 0, ...(invocation.json ? ['--json'] : []))];
  const { main } = load<Bundle>(invocation, bundle, words.join(' '));
  process.exitCode = await main(argv, contextOf(invocation));
}

/** The command that these first words name, if it lies in another bundle. */
export function bundledCommand(
  invocation: Invocation,
  words: readonly string[],
): Command | undefined {
  const [first = '', second] = words;
  const bundle = isRunCommand(first, second) ? 'runs' : BUNDLED_COMMANDS[first]?.bundle;
  if (bundle === undefined) return undefined;
  return load<Bundle>(invocation, bundle, 'complete').declare(words, contextOf(invocation));
}

export function agentNames(invocation: Invocation): Promise<string[]> {
  type Runs = { agentNames(context: BundleContext): Promise<string[]> };
  return load<Runs>(invocation, 'runs', 'agents').agentNames(contextOf(invocation));
}

function load<T>({ installation }: Invocation, bundle: string, use: string): T {
  return requireCached<T>(join(installation.dist, `${bundle}.js`), use);
}

function contextOf({ home, installation, controller }: Invocation): BundleContext {
  const { root, name: env } = controller.environment;
  return { root, env, home, installation, seat: controller.caller.seat };
}

export function addBundledCommands(program: Command, invocation: Invocation): void {
  for (const [word, { bundle, summary, userOnly }] of Object.entries(BUNDLED_COMMANDS)) {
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
