import type { BacklogFile } from './backlog-file';
import type { ImportItem, ImportSource } from './source';

/** A file of Backlog.md beside the item that it becomes. */
export interface Entity {
  readonly item: ImportItem;
  readonly id: string;
  readonly read: BacklogFile;
  readonly folder: string;
  readonly archived: boolean;
}

/** Turns dependencies, parents and milestones into references. One that finds nothing stays text. */
export function linkTasks(entities: readonly Entity[], source: ImportSource): void {
  const ofType = (type: string): Entity[] => entities.filter(({ item }) => item.type === type);
  const tasks = lookup(ofType('todo'), ({ id, folder }) =>
    folder === 'drafts' ? [plainId(id)] : [plainId(id), numberIn(id)],
  );
  const milestones = lookup(ofType('plan'), ({ id, item }) => [plainId(id), plainId(item.title)]);
  const taskNamed = (id: string): Entity[] => {
    const exact = tasks(plainId(id));
    // A project that changed its prefix keeps the old one in its links.
    return exact.length > 0 || /^draft/i.test(id) ? exact : tasks(numberIn(id));
  };

  for (const { item, read } of ofType('todo')) {
    const follow = (key: string, find: (id: string) => Entity[]): Entity[] => {
      const found = read.list(key).map((id) => {
        const meant = find(id).filter((other) => other.item !== item);
        if (meant.length === 0)
          source.warn(item.file, `${key}: ${id} was not found. It is kept as text.`);
        if (meant.length > 1)
          source.warn(item.file, `${key}: ${id} is the id of several. All are linked.`);
        return meant;
      });
      if (found.every((meant) => meant.length > 0)) read.take(key);
      return [...new Set(found.flat())];
    };
    item.links.after = follow('dependencies', taskNamed).map((other) => other.item);
    const parents = follow('parent_task_id', taskNamed);
    const goals = follow('milestone', (id) => milestones(plainId(id)));
    // A closed plan would hold its open to-dos for ever.
    const plan = goals.find(({ archived }) => !archived);
    if (plan) item.links.plan = plan.item;
    item.links.refs = [...parents, ...goals.filter((goal) => goal !== plan)].map(
      (other) => other.item,
    );
  }
}

/** Backlog.md gives an archived id out again, so those in use come first. */
function lookup(
  entities: readonly Entity[],
  namesOf: (entity: Entity) => string[],
): (name: string) => Entity[] {
  const byName = new Map<string, Entity[]>();
  for (const entity of entities) {
    for (const name of new Set(namesOf(entity)))
      byName.set(name, [...(byName.get(name) ?? []), entity]);
  }
  return (name) => {
    const named = byName.get(name) ?? [];
    const inUse = named.filter(({ archived }) => !archived);
    return inUse.length > 0 ? inUse : named;
  };
}

/** `TASK-007.01` is `task-7.1`. */
function plainId(id: string): string {
  return id
    .trim()
    .toLowerCase()
    .replace(/\b0+(?=\d)/g, '');
}

function numberIn(id: string): string {
  return plainId(id).replace(/^[a-z]+-/, '');
}
