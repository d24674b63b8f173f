import { isOpen, labelOf, listField, textField } from '../record/resource';
import type { Environment } from '../resources/environment';
import { phaseName, plainHeading } from '../workflow/outline/outline';
import { phaseOf, todosOf } from '../workflow/phases';
import type { ImportItem } from './source';

/**
 * Puts the tasks of a file that was imported before into the plan's own phases, by their headings.
 * Gives what the user should know of each, if it is new.
 */
export function fitToEarlierPlan(
  [read, ...todos]: readonly ImportItem[],
  environment: Environment,
): Map<ImportItem, string> {
  const warnings = new Map<ImportItem, string>();
  const plan = environment
    .all('plan')
    .find((each) => textField(each, 'imported') === read?.origin && each.title === read.title);
  if (!read || !plan) return warnings;
  const last = todosOf(environment, plan).reduce((most, todo) => Math.max(most, phaseOf(todo)), 0);
  const own = listField(plan, 'phases');
  const names = Array.from({ length: Math.max(last, own.length) }, (_, at) =>
    phaseName(own[at] ?? plainHeading(at + 1)),
  );
  const known = names.length;
  for (const todo of todos) {
    const phase = Number(todo.set.phase);
    const heading = (read.set.phases as string[])[phase - 1] ?? plainHeading(phase);
    if (!names.includes(phaseName(heading))) names.push(phaseName(heading));
    const isInPlace = names[phase - 1] === phaseName(heading);
    const now = (todo.set.phase = isInPlace ? phase : names.indexOf(phaseName(heading)) + 1);
    if (!isOpen(plan) && !todo.set.completed) {
      warnings.set(
        todo,
        `It is held, as ${labelOf(plan)} is closed. To go on: vis plan reopen ${plan.n}`,
      );
    } else if (now > known) {
      warnings.set(
        todo,
        `${labelOf(plan)} has no section "${heading}". It is in a new last phase, ${now}, without that heading, its prose or a checkpoint.`,
      );
    }
  }
  return warnings;
}
