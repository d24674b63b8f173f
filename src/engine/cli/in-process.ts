import { Readable } from 'node:stream';
import { Command, CommanderError } from 'commander';
import { isUsageError } from '../system/errors';
import type { CommandOutput } from './output/command-output';
import { type CallerContext, invocationIn, isIterable } from './invocation';
import { isRunCommand } from './run-commands';
import { inboxOf, statusOf } from './commands/status';
import { addTypeCommand } from './commands/type-command';

/**
 * What `vis --json` would print for the everyday words, with no process started. `undefined`, with
 * nothing done, for any other word, for help and for wrong usage: those are the command's to answer.
 */
export async function answerTo(
  argv: readonly string[],
  input: string,
  context: CallerContext,
): Promise<{ value: unknown } | undefined> {
  if (isRunCommand(argv[0], argv[1])) return undefined;
  const { controller } = invocationIn(context, true);
  const { environment } = controller;
  await environment.record.finishPendingChange();
  let answer: CommandOutput | undefined;
  const print = (given: CommandOutput): void => void (answer = given);
  const silent = (): void => undefined;
  const program = new Command()
    .exitOverride()
    .configureOutput({ writeOut: silent, writeErr: silent });
  program.command('status').action(async () => print(await statusOf(controller)));
  program.command('inbox').action(() => print(inboxOf(controller)));
  const type = environment.settings.types.find(({ name }) => name === argv[0]);
  const call = { controller, argv, print, input: () => Readable.from([Buffer.from(input)]) };
  if (type) addTypeCommand(program, type, call);
  try {
    await program.parseAsync(argv, { from: 'user' });
  } catch (error) {
    if (!(error instanceof CommanderError) && !isUsageError(error)) throw error;
  }
  if (!answer) return undefined;
  const value = answer.value();
  return { value: isIterable(value) ? [...value] : value };
}
