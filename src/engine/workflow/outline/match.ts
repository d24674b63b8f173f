import { isOpen, labelOf, type Resource, type Summary } from '../../record/resource';
import type { Environment } from '../../resources/environment';
import { Refusal } from '../../system/errors';
import { groupBy } from '../../system/group-by';
import { folded } from '../../system/text';
import { planOf } from '../phases';
import { Readiness } from '../readiness';
import { BadOutline } from './lines';
import type { PlanOutline } from './of-plan';
import type { ReadItem } from './outline';
import { itemText } from './print';

/** The to-do that each item is: the one of its number, or else the one of its title. `present` is what `plan` holds now. */
export function matchItems(
  environment: Environment,
  items: readonly ReadItem[],
  plan?: Summary,
  present: PlanOutline['items'] = [],
): Map<ReadItem, Resource> {
  const matches = new Map<ReadItem, Resource>();
  const left = new Map(present.map((each) => [each.name, each]));
  const lines = new Map<string, number>();
  for (const item of items) {
    if (item.name === null) continue;
    const first = lines.get(item.name);
    if (first)
      throw new BadOutline(
        item.line,
        `#${item.name} is the to-do on line ${first} already. A new one takes no number.`,
      );
    lines.set(item.name, item.line);
    const todo = left.get(item.name)?.todo ?? fromOutside(environment, item, plan);
    if (todo) matches.set(item, todo);
    left.delete(item.name);
  }
  const byTitle = groupBy(left.values(), ({ title }) => folded(title));
  for (const item of items) {
    const todo = matches.has(item) ? undefined : byTitle.get(folded(item.title))?.shift()?.todo;
    if (todo) matches.set(item, todo);
  }
  return matches;
}

/** One that was dropped from this plan comes back, and one of no plan joins if it keeps its title. */
function fromOutside(
  environment: Environment,
  { name, title, line }: ReadItem,
  plan?: Summary,
): Resource | undefined {
  if (!/^\d+$/.test(name ?? '')) return undefined;
  const todo = environment.resolve(name, 'todo');
  const wasDropped = plan && todo?.deleted && planOf(environment, todo)?.ref === plan.ref;
  const joins = todo && isOpen(todo) && !todo.data.plan && folded(todo.title) === folded(title);
  if (todo && (wasDropped || joins)) return environment.read(todo.ref);
  // In a new plan, a number is only a name.
  if (plan)
    throw new BadOutline(
      line,
      `#${name} is no to-do of ${labelOf(plan)}. A new one takes no number.`,
    );
  return undefined;
}

export function refuseToDrop(environment: Environment, dropped: PlanOutline['items']): void {
  const readiness = new Readiness(environment);
  const isStarted = (todo: Summary): boolean =>
    !!readiness.claimOn(todo) || (readiness.runs.on(todo)?.is ?? 'queued') !== 'queued';
  const kept = dropped.filter(({ done, todo }) => done || isStarted(todo));
  if (kept.length === 0) return;
  const which = kept.map(
    ({ done, todo }) => `${labelOf(todo)}, which is ${done ? 'done' : 'started'}`,
  );
  const lines = kept.map((item) => itemText(item.done ? { ...item, body: '' } : item));
  throw new Refusal(
    `Nothing was written. The outline leaves out ${which.join(', and ')}. Keep:\n${lines.join('\n')}`,
  );
}
