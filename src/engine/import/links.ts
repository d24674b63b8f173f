import { now } from '../record/times';
import type { ImportItem, ImportSource } from './source';

export function linksOf(item: ImportItem, field: 'after' | 'refs'): ImportItem[] {
  return (item.links[field] ??= []) as ImportItem[];
}

export function link(item: ImportItem, field: 'after' | 'refs', to: ImportItem): void {
  if (to !== item && !linksOf(item, field).includes(to)) linksOf(item, field).push(to);
}

/** A subtask refers to its parent, which comes after it, unless it comes after the parent itself. */
export function linkParent(child: ImportItem, parent: ImportItem): void {
  link(child, 'refs', parent);
  if (!linksOf(child, 'after').includes(parent)) link(parent, 'after', child);
}

/** The to-dos after a plan that holds them. It is proposed, unless all of them are done. */
export function withPlan(
  given: Omit<ImportItem, 'type' | 'n' | 'links'>,
  todos: readonly ImportItem[],
): ImportItem[] {
  const isDone = todos.every(({ set }) => set.completed);
  const set = {
    ...given.set,
    status: isDone ? 'done' : 'proposed',
    completed: isDone ? now() : null,
  };
  const plan = { ...given, type: 'plan', n: null, set, links: {} };
  for (const todo of todos) todo.links.plan = plan;
  return [plan, ...todos];
}

/** One that finds nothing holds nothing, and stays in the header under `key`. */
export function keepUnresolved(
  source: ImportSource,
  item: ImportItem,
  key: string,
  id: string,
): void {
  item.set[key] = [...[item.set[key] ?? []].flat(), id];
  source.warn(item.file, `Its dependency ${id} was not found. It is kept as text.`);
}

/** To-dos in a circle would wait for ever, so the link that closes one becomes a plain reference. */
export function breakCycles(source: ImportSource, items: readonly ImportItem[]): void {
  const state = new Map<ImportItem, 'open' | 'done'>();
  for (const first of items) {
    const way = state.has(first) ? [] : [{ item: first, next: 0 }];
    for (let at = way.at(-1); at; at = way.at(-1)) {
      const after = linksOf(at.item, 'after');
      const earlier = after[at.next];
      state.set(at.item, earlier ? 'open' : 'done');
      if (!earlier) way.pop();
      else if (state.get(earlier) === 'open' || isInLaterPhase(earlier, at.item)) {
        after.splice(at.next, 1);
        link(at.item, 'refs', earlier);
        source.warn(
          at.item.file,
          `To come after "${earlier.title}" would make a cycle. It only refers to it.`,
        );
      } else {
        at.next++;
        if (!state.has(earlier)) way.push({ item: earlier, next: 0 });
      }
    }
  }
}

/** A later phase waits for all of the earlier ones, so to come after a to-do in it closes a circle too. */
function isInLaterPhase(other: ImportItem, item: ImportItem): boolean {
  return other.links.plan === item.links.plan && Number(other.set.phase) > Number(item.set.phase);
}
