import { createReadStream, statSync } from 'node:fs';
import { labelOf } from '../../record/resource';
import { ifExists, Refusal, UsageError } from '../../system/errors';
import { printable } from '../../system/text';
import { outlineText } from '../../workflow/outline/of-plan';
import { readOutline } from '../../workflow/outline/read';
import { writeOutline } from '../../workflow/outline/write';
import { canConfirm } from '../confirm';
import { TextArguments } from '../text-arguments';
import type { RunCommandContext } from './context';

/** Whether the argument of `vis plan run` is meant as a file, and not as a plan in the record. */
export function isOutlineFile({ environment }: RunCommandContext, argument: string): boolean {
  return /\.(md|markdown|txt)$/i.test(argument) && !environment.resolve(argument, 'plan');
}

/** Creates a plan from the outline in a file, and gives its reference. It is yet to be approved. */
export async function planFromFile(
  context: RunCommandContext,
  file: string,
  isApproved: boolean,
): Promise<string> {
  const { environment, controller } = context;
  if (!ifExists(() => statSync(file))?.isFile()) throw new Refusal(`There is no file ${file}.`);
  if (!isApproved && !canConfirm(context))
    throw new UsageError('With no terminal to ask in, a plan from a file needs --approve.');
  const text = await new TextArguments(() => createReadStream(file)).brief('-', true);
  const { title, items } = readOutline(text);
  if (items.every(({ done }) => done))
    throw new Refusal(`${file} has no open to-do. Write each as a line: - [ ] Its title`);
  // The same command is often typed again, as after Ctrl+C, and must not do the work twice.
  const earlier = environment.open('plan').find((plan) => plan.title === title);
  if (earlier) {
    const n = environment.handle(earlier);
    throw new Refusal(
      `${labelOf(earlier)} has this title already, and is still open.`,
      { hint: 'To run it', command: `vis plan run ${n}` },
      { hint: 'To update it', command: `vis plan write ${n} < FILE` },
    );
  }
  const { plan } = await controller.transact((transaction) => writeOutline(transaction, { text }));
  const out = context.json ? process.stderr : process.stdout;
  // Without --approve, the question that follows shows it.
  if (isApproved) out.write(`${printable(outlineText(environment, plan))}\n`);
  out.write(`Created ${labelOf(plan)} from ${file}.\n`);
  return plan.ref;
}
