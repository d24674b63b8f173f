import { basename } from 'node:path';
import { firstHeading } from '../record/markdown/body';
import { COMMON } from '../record/markdown/decode';
import type { Value } from '../record/resource';
import { now } from '../record/times';
import type { Environment } from '../resources/environment';
import { BacklogFile } from './backlog-file';
import { linkTasks, type Entity } from './backlog-links';
import { findBacklog, type BacklogProject } from './backlog-project';
import { ImportSource, type ImportItem } from './source';

/** What each of Backlog.md's folders becomes. */
const TYPES = new Map([
  ['tasks', 'todo'],
  ['completed', 'todo'],
  ['drafts', 'todo'],
  ['docs', 'doc'],
  ['decisions', 'doc'],
  ['milestones', 'plan'],
]);

const PRIORITIES = new Map([
  ['low', 'low'],
  ['medium', 'normal'],
  ['high', 'high'],
  ['critical', 'critical'],
]);

export function readBacklog(
  given: string,
  into: Environment,
): { source: ImportSource; items: ImportItem[] } {
  const project = findBacklog(given);
  const source = new ImportSource(project.folder);
  const entities: Entity[] = [];
  const items = source.read((file, text) => {
    const [, archived, folder = ''] = /^(archive\/)?([^/]*)/.exec(file) ?? [];
    const type = TYPES.get(folder);
    if (!file.endsWith('.md')) return 'it is no markdown file';
    if (type === undefined) return 'it lies in no folder of tasks, docs, decisions or milestones';
    const read = new BacklogFile(text());
    const [givenId] = read.take('id');
    const [, namedId, namedTitle] = /^([a-z]+-[\d.]+) - (.*)\.md$/i.exec(basename(file)) ?? [];
    const id = givenId ?? namedId ?? (type === 'doc' ? file : undefined);
    if (id === undefined) return 'it has no id';

    const title = read.take('title').join(', ') || (namedTitle ?? firstHeading(read.body) ?? id);
    const numbered = !['drafts', 'decisions'].includes(folder) && /^(?:\D+-)?(\d{1,6})$/.exec(id);
    const item: ImportItem = {
      file,
      type,
      title,
      body: read.body,
      env: into.name,
      links: {},
      origin: `${project.name}/${id}`,
      n: (numbered && Number(numbered[1])) || null,
      set: {},
    };
    const entity = { item, id, read, folder, archived: archived !== undefined };
    Object.assign(item.set, fieldsOf(entity, project, source));
    entities.push(entity);
    return item;
  });
  linkTasks(entities, source);
  for (const { item, read } of entities) {
    const own = Object.keys({ ...COMMON, ...into.type(item.type).fields });
    Object.assign(item.set, read.rest([...own, 'n', 'type', 'status', 'data', 'seen', 'imported']));
  }
  // Of two with one id, the one still in use keeps the number.
  const inUse = ({ file }: ImportItem): number => Number(!file.startsWith('archive/'));
  return { source, items: items.sort((a, b) => inUse(b) - inUse(a)) };
}

function fieldsOf(
  entity: Entity,
  project: BacklogProject,
  source: ImportSource,
): Record<string, Value> {
  const { item, read, folder, archived } = entity;
  const time = (key: string): string | null =>
    read.takeTime(key, (why) => source.warn(item.file, why));
  const [created, updated] = [time('created_date') ?? time('date'), time('updated_date')];
  const ended = time('completed_date') ?? updated ?? created ?? now();
  const closing = archived && { completed: ended, outcome: 'Archived in Backlog.md' };
  const common = { created, updated, ...closing };
  if (item.type === 'plan') return { ...common, status: archived ? 'done' : 'proposed' };
  if (item.type === 'doc')
    return { ...common, ...(folder === 'decisions' && { kind: 'decision' }) };

  const status = read.text('status')?.toLowerCase() ?? '';
  const done = folder === 'completed' || ['done', project.doneStatus].includes(status);
  const priority = PRIORITIES.get(read.text('priority')?.toLowerCase() ?? '') ?? null;
  if (priority !== null) read.take('priority');
  const held = folder === 'drafts' ? 'draft' : ['draft', 'blocked'].find((word) => word === status);
  return {
    ...common,
    ...(done && { completed: ended }),
    priority,
    labels: read.take('labels'),
    blocked: held && !done && !archived ? `Marked "${held}" in Backlog.md` : null,
  };
}
