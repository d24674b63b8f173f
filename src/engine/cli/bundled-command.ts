import { Command, CommanderError } from 'commander';
import { invocationIn, usageExitCode, type Invocation } from './invocation';
import type { Bundle, BundleContext } from './other-bundles';

/** Defines the entry point of separately loaded commands, whose names have `nameLength` words. */
export function defineBundledCommand(
  addArguments: (command: Command, words: readonly string[]) => Command,
  run: (
    invocation: Invocation,
    command: Command,
    context: BundleContext,
    words: string[],
  ) => Promise<number>,
  nameLength = 1,
): Bundle {
  const declare = (words: readonly string[]): Command =>
    addArguments(new Command(`vis ${words.join(' ')}`), words).option('--json', 'print JSON');
  const main: Bundle['main'] = async (argv, context) => {
    const words = argv.slice(0, nameLength);
    const command = declare(words);
    try {
      command
        .showHelpAfterError(`See: ${command.name()} --help`)
        .exitOverride()
        .parse(argv.slice(nameLength), { from: 'user' });
    } catch (error) {
      if (error instanceof CommanderError) return usageExitCode(error);
      throw error;
    }
    return run(invocationIn(context, command.opts().json === true), command, context, words);
  };
  return { declare, main };
}
