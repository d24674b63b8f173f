import { createReadStream, statSync } from 'node:fs';
import { type PlanReading, readPlan } from '../../import/plans/read-plan';
import { labelOf, type Resource } from '../../record/resource';
import type { Transaction } from '../../resources/bus';
import { ifExists, Refusal, UsageError } from '../../system/errors';
import { printable } from '../../system/text';
import { outlineText } from '../../workflow/outline/of-plan';
import { isPlanFileName } from '../../workflow/outline/outline';
import { writeOutline } from '../../workflow/outline/write';
import { todosOf } from '../../workflow/phases';
import { offerOutline } from '../ambiguous-plan';
import { canConfirm } from '../confirm';
import { warn } from '../invocation';
import { readAll } from '../text-arguments';
import type { RunCommandContext } from './context';

/** Whether the argument of `vis plan run` is meant as a file, and not as a plan in the record. */
export function isOutlineFile({ environment }: RunCommandContext, argument: string): boolean {
  return isPlanFileName(argument) && !environment.resolve(argument, 'plan');
}

/**
 * Creates a plan from a file, and gives its reference. It is yet to be approved. There is none if
 * the file is ambiguous, and the user has handed it to an agent.
 */
export async function planFromFile(
  context: RunCommandContext,
  file: string,
  isApproved: boolean,
): Promise<string | null> {
  const { environment, controller } = context;
  if (!ifExists(() => statSync(file))?.isFile()) throw new Refusal(`There is no file ${file}.`);
  if (!isApproved && !canConfirm(context))
    throw new UsageError('With no terminal to ask in, a plan from a file needs --approve.');
  const reading = readPlan(await readAll(createReadStream(file)), file);
  const { title, items, doubts } = reading;
  if (doubts.length > 0) {
    await offerOutline(context, { file, doubts, todos: items.length });
    return null;
  }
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
  const plan = await controller.transact((transaction) => writePlan(transaction, reading));
  for (const { line, why } of reading.warnings) warn(`${file}:${line}: ${why}`);
  for (const { line, missing } of items)
    for (const id of missing) warn(`${file}:${line}: Its dependency ${id} was not found.`);
  const out = context.json ? process.stderr : process.stdout;
  // Without --approve, the question that follows shows it.
  if (isApproved) out.write(`${printable(outlineText(environment, plan))}\n`);
  out.write(`Created ${labelOf(plan)} from ${file}.\n`);
  return plan.ref;
}

/** Takes back a plan that the user has declined, so that they can edit its file and run that again. */
export function removePlan({ controller }: RunCommandContext, plan: Resource): Promise<void> {
  return controller.transact(({ act, environment }) => {
    for (const { type, ref } of [...todosOf(environment, plan), plan])
      act({ type, action: 'force-delete', n: ref, note: { quiet: true } });
  });
}

function writePlan(transaction: Transaction, reading: PlanReading): Resource {
  const items = reading.items.map((item) => ({ ...item, name: item.key }));
  const { plan, added } = writeOutline(transaction, { text: { ...reading, items } });
  // An outline has no marks for these two.
  const unclaimed = [...added];
  for (const { title, labels, blocked } of items) {
    const todo = unclaimed[0]?.title === title ? unclaimed.shift() : undefined;
    if (!todo || (labels.length === 0 && blocked === null)) continue;
    const change = { set: { labels, blocked }, note: { outline: true, quiet: true } };
    transaction.act({ type: 'todo', action: 'update', n: todo.ref, ...change }, transaction.caller);
  }
  return plan;
}
