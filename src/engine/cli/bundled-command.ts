import { Command, CommanderError } from 'commander';
import { invocationIn, usageExitCode, type Invocation } from './invocation';
import type { Bundle, BundleContext } from './other-bundles';

/** A bundle whose commands are named by `length` words. `add` adds their arguments, and `run` runs one. */
export function defineBundledCommand(
  add: (command: Command, words: readonly string[]) => Command,
  run: (
    invocation: Invocation,
    command: Command,
    context: BundleContext,
    words: string[],
  ) => Promise<number>,
  length = 1,
): Bundle {
  const declare = (words: readonly string[]): Command =>
    add(new Command(`vis ${words.join(' ')}`), words).option('--json', 'print JSON');
  const main: Bundle['main'] = async (argv, context) => {
    const words = argv.slice(0, length);
    const command = declare(words);
    try {
      command
        .showHelpAfterError(`See: ${command.name()} --help`)
        .exitOverride()
        .parse(argv.slice(length), { from: 'user' });
    } catch (error) {
      if (error instanceof CommanderError) return usageExitCode(error);
      throw error;
    }
    return run(invocationIn(context, command.opts().json === true), command, context, words);
  };
  return { declare, main };
}
