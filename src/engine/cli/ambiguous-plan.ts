import { relative, resolve } from 'node:path';
import { labelOf, type Resource } from '../record/resource';
import type { Controller } from '../resources/controller';
import { Refusal } from '../system/errors';
import { isInside } from '../system/paths';
import { printable, shQuoted } from '../system/text';
import { canConfirm, confirm } from './confirm';
import type { Invocation } from './invocation';

/** A file whose tasks Vis is not sure of. */
export interface AmbiguousPlan {
  /** As the user typed it, or `-`. */
  readonly file: string;
  readonly doubts: readonly string[];
  /** How many to-dos the likeliest reading has. */
  readonly todos: number;
}

/** Leaves a message for whichever agent is free. The plan that it writes still needs approval. */
export function askForOutline(controller: Controller, file: string): Promise<Resource> {
  const [{ root }, path] = [controller.environment, resolve(file)];
  return controller.run({
    type: 'message',
    action: 'create',
    text: 'Turn a plan of mine into an outline.',
    brief: [
      `Read the file ${JSON.stringify(isInside(root, path) ? relative(root, path) : path)}.`,
      'Give its plan to `vis plan write --propose`, with one to-do for each task that its author meant.',
      "Keep each task's steps, code and text under it, and use `after` where the order matters.",
      'Do not change the file, and do not start on the work.',
    ].join('\n'),
  });
}

export function askedText(message: Resource): string {
  return [
    `The next free agent gets ${labelOf(message)}, and will propose the plan to you.`,
    'If none is running: vis seats start AGENT',
  ].join('\n');
}

/** Offers an agent's help in a terminal. Unless that is accepted, it throws the ways to go on. */
export async function offerOutline(
  invocation: Invocation,
  { file, doubts, todos }: AmbiguousPlan,
  mayAsk = true,
): Promise<void> {
  const name = file === '-' ? 'The text' : file;
  const problem = todos > 0 ? 'is ambiguous' : 'has no open to-do';
  const why = `${name} ${problem}. ${doubts.join(' ')}`;
  const isAsked = mayAsk && file !== '-' && canConfirm(invocation);
  if (isAsked) {
    process.stdout.write(`${printable(why)}\n`);
    if (await confirm('Have an agent turn it into an outline?')) {
      process.stdout.write(`${askedText(await askForOutline(invocation.controller, file))}\n`);
      return;
    }
  }
  const word = file === '-' ? 'FILE' : /^[\w./\\:-]+$/.test(file) ? file : shQuoted(file);
  const command = `vis import tasks ${word}`;
  throw new Refusal(
    isAsked ? 'No plan was made.' : `No plan was made. ${why}`,
    { hint: 'To have an agent turn it into an outline', command: `${command} --ask-agent` },
    ...(todos > 0 ? [{ hint: 'To take it as Vis reads it', command: `${command} --anyway` }] : []),
  );
}
