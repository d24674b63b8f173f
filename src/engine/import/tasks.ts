import { now } from '../record/times';
import { sha256 } from '../system/hash';
import { folded } from '../system/text';
import { phaseFields } from '../workflow/outline/write';
import { keepUnresolved, link, withPlan } from './links';
import { type OneFile, PIPED } from './one-file';
import { TASK_ID } from './plans/order';
import { readPlan } from './plans/read-plan';
import type { ImportItem } from './source';

/** A plan, a `tasks.md` or a `TODO.md` becomes one proposed plan. */
export function readTasks(from: OneFile): ImportItem[] {
  const { name, env, source } = from;
  const outline = readPlan(from.text, from.origin);
  source.doubts.push(...outline.doubts);
  for (const { line, why } of outline.warnings) source.warn(`${name}:${line}`, why);
  for (const line of outline.emptyBoxes)
    source.leave(`${name}:${line}`, 'it is a checkbox with no words');
  // What is piped in has no name, so its title tells one list from another.
  const origin = from.origin === PIPED ? `${PIPED}/${outline.title}` : from.origin;
  if (outline.items.length === 0) return source.leave(name, 'it has no checkbox and no list');
  const counts = new Map<string, number>();
  const todos = outline.items.map((item): ImportItem => {
    const { title, body, line, phase, priority, agent, above, done, box, labels, blocked } = item;
    // Tasks are numbered anew when one is put between them, so only its words tell which it is.
    const key = sha256(folded(title.replace(TASK_ID, ''))).slice(0, 12);
    counts.set(key, (counts.get(key) ?? 0) + 1);
    return {
      file: `${name}:${line}`,
      origin: `${origin}#${key}-${counts.get(key)}`,
      env,
      type: 'todo',
      n: null,
      title,
      body,
      set: {
        phase: phase + 1,
        priority,
        agent,
        above,
        labels,
        blocked,
        completed: done ? now() : null,
        tasks_name: item.name,
        tasks_mark: done || !box ? null : box,
      },
      links: {},
    };
  });
  const { title, body } = outline;
  const items = withPlan(
    { file: name, origin, env, title, body, set: phaseFields(outline) },
    todos,
  );
  const byKey = new Map(outline.items.map(({ key }, at) => [key, todos[at]]));
  for (const [at, { after, missing }] of outline.items.entries()) {
    const todo = todos[at] as ImportItem;
    for (const key of [...(after ?? []), ...missing]) {
      const earlier = byKey.get(key);
      if (earlier) link(todo, 'after', earlier);
      else keepUnresolved(source, todo, 'tasks_after', key);
    }
  }
  return items;
}
