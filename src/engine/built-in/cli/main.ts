import { realpathSync } from 'node:fs';
import { Command, CommanderError } from 'commander';
import { onlyTheUser, print, usageExitCode, warn } from '../../cli/invocation';
import type { BundleContext } from '../../cli/other-bundles';
import { Refusal } from '../../system/errors';
import { Runtime } from '../runtime';
import type { BuiltInCommandContext } from './context';
import { addMetrics } from './metrics';
import { addProjects } from './projects';
import { addRun } from './run';
import { addSessions } from './sessions';

function open(given: BundleContext): { program: Command; close: () => Promise<void> | undefined } {
  const program = new Command('vis')
    .option('--json', 'print JSON')
    .configureHelp({ showGlobalOptions: true })
    .exitOverride();
  const log = { info: () => undefined, error: warn };
  let runtime: Runtime | undefined;
  const context: BuiltInCommandContext = {
    ...given,
    root: realpathSync.native(given.root),
    runtime: () => (runtime ??= new Runtime({ ...given, env: process.env, log })),
    print: (value, text) => print({ json: program.opts().json === true }, value, text),
    userOnly(what) {
      if (given.seat) throw new Refusal(onlyTheUser(what));
    },
  };
  for (const add of [addRun, addSessions, addProjects, addMetrics]) add(program, context);
  return { program, close: () => runtime?.dispose() };
}

export function declare([word]: readonly string[], given: BundleContext): Command | undefined {
  return open(given).program.commands.find((command) => command.name() === word);
}

/** Runs one of the built-in agent's commands. Resolves to the exit code. */
export async function main(argv: string[], given: BundleContext): Promise<number> {
  const { program, close } = open(given);
  try {
    await program.parseAsync(argv, { from: 'user' });
    return Number(process.exitCode ?? 0);
  } catch (error) {
    if (error instanceof CommanderError) return usageExitCode(error);
    throw error;
  } finally {
    await close();
  }
}

// The detached engine takes the agent from this bundle too, so that it ships once.
export { openBuiltIn } from '../seat/provider';
