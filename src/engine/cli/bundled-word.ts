import { Command, CommanderError } from 'commander';
import { invocationIn, usageExitCode, type Invocation } from './invocation';
import type { BundleContext } from './other-bundles';

/** The `main` of a bundle that holds one word. `declare` adds its arguments, and `run` does it. */
export function bundledWord(
  declare: (command: Command) => Command,
  run: (invocation: Invocation, command: Command, context: BundleContext) => Promise<number>,
): (argv: string[], context: BundleContext) => Promise<number> {
  return async ([word, ...rest], context) => {
    const command = declare(new Command(`vis ${word}`)).option('--json', 'print JSON');
    try {
      command
        .showHelpAfterError(`See: vis ${word} --help`)
        .exitOverride()
        .parse(rest, { from: 'user' });
    } catch (error) {
      if (error instanceof CommanderError) return usageExitCode(error);
      throw error;
    }
    return run(invocationIn(context, command.opts().json === true), command, context);
  };
}
