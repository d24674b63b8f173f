import { Command, CommanderError } from 'commander';
import { invocationIn, usageExitCode, type Invocation } from './invocation';
import type { Bundle, BundleContext } from './other-bundles';

/** A bundle that holds one word. `add` adds its arguments, and `run` does it. */
export function defineBundledCommand(
  add: (command: Command) => Command,
  run: (invocation: Invocation, command: Command, context: BundleContext) => Promise<number>,
): Bundle {
  const declare = ([word]: readonly string[]): Command =>
    add(new Command(`vis ${word}`)).option('--json', 'print JSON');
  const main: Bundle['main'] = async (argv, context) => {
    const command = declare(argv);
    try {
      command
        .showHelpAfterError(`See: ${command.name()} --help`)
        .exitOverride()
        .parse(argv.slice(1), { from: 'user' });
    } catch (error) {
      if (error instanceof CommanderError) return usageExitCode(error);
      throw error;
    }
    return run(invocationIn(context, command.opts().json === true), command, context);
  };
  return { declare, main };
}
