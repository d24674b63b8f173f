import { isObject, type Value } from '../record/resource';
import { now } from '../record/times';
import { Refusal } from '../system/errors';
import { priorityNamed } from '../workflow/outline/outline';
import { type Json, JsonTask, parsed } from './json-task';
import { keepUnresolved, link, linkParent, linksOf, withPlan } from './links';
import type { OneFile } from './one-file';
import type { ImportItem } from './source';

const MAIN_TAG = 'master';
const MAX_DEPTH = 10;
const OVER = ['done', 'completed', 'cancelled'];
const HELD = ['deferred', 'blocked'];

interface Task {
  readonly id: string;
  readonly item: ImportItem;
  readonly parent?: Task;
  readonly dependencies: readonly string[];
}

/** Each tag is a list of its own. The main one is the backlog, and any other a proposed plan. */
export function readTaskmaster(from: OneFile): ImportItem[] {
  const json = parsed(from);
  if (!isObject(json)) throw new Refusal(`${from.name} holds no "tasks", and no tags with them.`);
  // Before there were tags, the tasks stood at the top.
  const tags = Array.isArray(json.tasks) ? { [MAIN_TAG]: json } : json;
  const others = Object.entries(json).filter(
    ([, value]) => tags !== json && isObject(value) && Array.isArray(value.tasks),
  );
  return [...Object.entries(tags), ...others.filter(([tag]) => tag !== MAIN_TAG)].flatMap(
    ([tag, list]) =>
      isObject(list) && Array.isArray(list.tasks)
        ? readTag(from, tag, list, list.tasks)
        : from.source.leave(`${from.name}: ${tag}`, 'it is no tag with tasks'),
  );
}

function readTag(from: OneFile, tag: string, { metadata }: Json, given: Value[]): ImportItem[] {
  const tasks = given.flatMap((each, at) => readTask(from, tag, each, at));
  const byId = new Map(tasks.toReversed().map((task) => [task.id, task.item]));
  for (const { id, item, parent, dependencies } of tasks) {
    if (byId.get(id) !== item)
      from.source.warn(item.file, 'An earlier task has this id. Dependencies mean that one.');
    for (const named of dependencies) {
      // In a subtask, a bare number means a sibling first.
      const sibling = parent && byId.get(`${parent.id}.${named}`);
      const earlier = sibling && sibling !== item ? sibling : byId.get(named);
      if (earlier) link(item, earlier === parent?.item ? 'refs' : 'after', earlier);
      else keepUnresolved(from.source, item, 'taskmaster_dependencies', named);
    }
    for (const earlier of parent ? linksOf(parent.item, 'after') : []) link(item, 'after', earlier);
  }
  for (const { item, parent } of tasks) if (parent) linkParent(item, parent.item);
  const todos = tasks.map(({ item }) => item);
  if (tag === MAIN_TAG || todos.length === 0) return todos;

  const body =
    isObject(metadata) && typeof metadata.description === 'string' ? metadata.description : '';
  const [file, origin] = [`${from.name}: ${tag}`, `taskmaster/${from.origin}/${tag}`];
  return withPlan({ file, origin, env: from.env, title: tag, body, set: {} }, todos);
}

function readTask(
  from: OneFile,
  tag: string,
  json: Value,
  at: number,
  parent?: Task,
  depth = 0,
): Task[] {
  const place = `${from.name}: ${tag} ${parent ? `${parent.id}.` : ''}`;
  if (!isObject(json) || depth > MAX_DEPTH)
    return from.source.leave(`${place}#${at + 1}`, 'it is no task, or lies too deep');
  const own = new JsonTask(from, '', '', json).peek('id') ?? String(at + 1);
  const id = parent && !own.startsWith(`${parent.id}.`) ? `${parent.id}.${own}` : own;
  const read = new JsonTask(from, 'taskmaster', `${from.name}: ${tag} ${id}`, json);
  read.text('id');
  const status = read.status([...OVER, ...HELD, 'pending', 'todo', 'in-progress', 'review']);
  const priority = priorityNamed(read.peek('priority')?.trim() ?? '');
  if (priority) read.text('priority');
  const isOver = OVER.includes(status);
  const held = HELD.includes(status)
    ? `Marked "${status}" in Task Master`
    : parent?.item.set.blocked;
  const subtasks = read.list('subtasks');
  const dependencies = read
    .list('dependencies')
    .map((each) => (typeof each === 'string' ? each : JSON.stringify(each)));
  const updated = read.time('updatedAt');
  const set = {
    updated,
    labels: tag === MAIN_TAG ? [] : [tag],
    priority: priority ?? parent?.item.set.priority ?? null,
    ...(isOver ? { completed: updated ?? now() } : { blocked: held ?? null }),
    ...(status === 'cancelled' && { outcome: 'Cancelled in Task Master' }),
  };
  const n = !parent && tag === MAIN_TAG && /^[1-9]\d{0,5}$/.test(id) ? Number(id) : null;
  const origin = `taskmaster/${from.origin}/${tag}/${id}`;
  const item = read.todo({ origin, n, title: read.text('title') ?? `Task ${id}`, set }, [
    ['', read.text('description')],
    ['Details', read.text('details')],
    ['Test strategy', read.text('testStrategy')],
  ]);
  const task = { id, item, parent, dependencies };
  return [
    task,
    ...subtasks.flatMap((each, index) => readTask(from, tag, each, index, task, depth + 1)),
  ];
}
