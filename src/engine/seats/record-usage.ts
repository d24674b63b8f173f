import { BUILT_IN } from '../agents/registry';
import { labelOf, type Summary, textField } from '../record/resource';
import type { Environment } from '../resources/environment';
import { appendUsage } from '../spending/ledger';
import { oneLine } from '../system/text';
import { planOf } from '../workflow/phases';
import type { Seat } from './seat-file';

/** Records a seat's usage so far. The increase is attributed to the to-do that it was working on. */
export function recordUsage(
  environment: Environment,
  { id, agent, kind, todo: own, usage, started }: Seat,
): void {
  if (!usage?.tokens) return;
  const { root, state, record } = environment;
  const at = usage.at ?? Date.now();
  // A reply that closes a to-do is counted a moment after its work has ended.
  const work = environment
    .all('work')
    .filter((each) => textField(each, 'seat') === id)
    .findLast(({ completed }) => completed === null || Date.parse(completed) + 1000 >= at);
  const todo = environment.resolve(own ?? (work ? textField(work, 'todo') : null), 'todo');
  const named = (of: Summary | undefined): string | null =>
    of ? `${labelOf(of)}: ${oneLine(of.title, 80)}` : null;
  const whole = {
    requests: 0,
    input: usage.tokens,
    output: 0,
    cacheRead: 0,
    cacheWrite: 0,
    cost: usage.cost,
    undercounted: usage.undercounted,
  };
  appendUsage(record.options.home, state, started, {
    root,
    seat: id,
    at,
    inStore: kind === BUILT_IN,
    todo: named(todo),
    plan: named(todo && planOf(environment, todo)),
    models: usage.models ?? { [agent]: whole },
  });
}
