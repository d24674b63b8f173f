import type { Value } from '../record/resource';
import { now } from '../record/times';
import { messageOf, Refusal } from '../system/errors';
import { commentsText, isObject, type Json, JsonTask, parsed } from './json-task';
import { keepUnresolved, link, linkParent, linksOf } from './links';
import type { OneFile } from './one-file';
import type { ImportItem } from './source';

const PRIORITIES = ['critical', 'high', 'normal', 'low', 'low'];
const HELD = ['blocked', 'deferred', 'pinned'];
/** The kinds of dependency that hold an issue. Any other only relates two. */
const HOLDING = ['blocks', 'waits-for', 'conditional-blocks'];

interface Issue {
  readonly item: ImportItem;
  readonly dependencies: readonly Value[];
}

export function readBeads(from: OneFile): ImportItem[] {
  const { source } = from;
  const issues = new Map<string, Issue>();
  for (const [file, json] of entriesOf(from)) {
    const { id, title, status } = json;
    if (typeof id !== 'string' || typeof title !== 'string')
      source.leave(file, 'it is no issue with an id and a title');
    else if (status === 'tombstone') source.leave(file, `${id} is deleted in Beads`);
    else {
      // A merge leaves two lines for one issue.
      const [issue, other] = [issueOf(from, file, id, json), issues.get(id)];
      const timeOf = ({ item }: Issue): number => Date.parse(item.set.updated as string);
      const [older, newer] =
        other && timeOf(other) > timeOf(issue) ? [issue, other] : [other, issue];
      if (older) source.leave(older.item.file, `${newer.item.file} is a later version of ${id}`);
      issues.set(id, newer);
    }
  }
  const parents: [child: ImportItem, parent: ImportItem][] = [];
  for (const { item, dependencies } of issues.values()) {
    for (const dependency of dependencies) {
      const {
        depends_on_id: id,
        id: other,
        type = 'blocks',
      } = isObject(dependency) ? dependency : ({ id: dependency } as Json);
      const named = id ?? other;
      const target = typeof named === 'string' ? issues.get(named)?.item : undefined;
      if (!target)
        keepUnresolved(
          source,
          item,
          'beads_dependencies',
          typeof named === 'string' ? named : JSON.stringify(dependency),
        );
      else if (type === 'parent-child') parents.push([item, target]);
      else link(item, HOLDING.some((each) => each === type) ? 'after' : 'refs', target);
    }
  }
  // What holds an epic holds its children.
  const parentOf = new Map(parents);
  for (const [child, parent] of parents) {
    for (const earlier of linksOf(parent, 'after'))
      if (parentOf.get(earlier) !== parent) link(child, 'after', earlier);
  }
  for (const [child, parent] of parents) linkParent(child, parent);
  return [...issues.values()].map(({ item }) => item);
}

/** A line for each issue, or the array that `bd list --json` prints. */
function entriesOf(from: OneFile): [file: string, json: Json][] {
  const { name, text, source } = from;
  const entry = (file: string, json: Value): [string, Json][] =>
    isObject(json) ? [[file, json]] : source.leave(file, 'it is no issue');
  if (text.trimStart().startsWith('['))
    return (parsed(from) as Value[]).flatMap((json, at) => entry(`${name}: #${at + 1}`, json));
  return text.split(/\r\n?|\n/).flatMap((line, at) => {
    if (/^<{7}( |$)/.test(line))
      throw new Refusal(
        `Nothing was imported. ${name}, line ${at + 1}: a merge conflict starts here.`,
      );
    try {
      return line.trim() === '' ? [] : entry(`${name}:${at + 1}`, JSON.parse(line) as Value);
    } catch (error) {
      return source.leave(`${name}:${at + 1}`, `it is not JSON: ${messageOf(error)}`);
    }
  });
}

function issueOf(from: OneFile, file: string, id: string, json: Json): Issue {
  const read = new JsonTask(from, 'beads', file, json);
  read.text('id');
  const status = read.status([...HELD, 'open', 'in_progress', 'hooked', 'closed']);
  const [created, updated] = [read.time('created_at'), read.time('updated_at')];
  const level = /^p?([0-4])$/i.exec(read.peek('priority') ?? '')?.[1];
  const isHeld = HELD.includes(status);
  const set = {
    created,
    updated,
    priority: PRIORITIES[Number(level)] ?? null,
    labels: read.list('labels').map(String),
    ...(status === 'closed' && {
      completed: read.time('closed_at') ?? updated ?? now(),
      outcome: read.text('close_reason') ?? null,
    }),
    blocked: isHeld ? `Marked "${status}" in Beads` : null,
  };
  const dependencies = read.list('dependencies');
  // A longer one may be a hash that happens to be all digits.
  const n = Number(/^[^.]*-([1-9]\d?)$/.exec(id)?.[1]) || null;
  const item = read.todo({ origin: `beads/${id}`, n, title: read.text('title') ?? id, set }, [
    ['', read.text('description')],
    ['Design', read.text('design')],
    ['Acceptance criteria', read.text('acceptance_criteria')],
    ['Notes', read.text('notes')],
    ['Comments', commentsText(read.list('comments'))],
  ]);
  return { item, dependencies };
}
