import { isObject, type Value } from '../record/resource';
import { type Json } from './json-task';
import { keepUnresolved, link, linkParent, linksOf } from './links';
import type { ImportItem, ImportSource } from './source';

export interface BeadsIssue {
  readonly item: ImportItem;
  readonly dependencies: readonly Value[];
  /** Its children wait with it. */
  readonly isDeferred: boolean;
  /** It is a standing note, which never closes and so holds nothing. */
  readonly isPinned: boolean;
}

interface Dependency {
  readonly item: ImportItem;
  readonly id: string;
  readonly type: Value;
  readonly target?: BeadsIssue;
  /** For `waits-for`: one closed child is enough. */
  readonly isAnyEnough: boolean;
}

/** The kinds of dependency that hold an issue. Any other only relates two. */
const HOLDING: readonly Value[] = ['blocks', 'waits-for', 'conditional-blocks'];
/** Beads tells a failure by the words of the reason for closing. */
const FAILURE = /fail|reject|won'?t ?fix|cancel|abandon|abort|blocked|error|timeout/i;

/** `mayBeLost` tells whether an issue that is not there may be in a damaged part of the export. */
export function linkIssues(
  source: ImportSource,
  issues: ReadonlyMap<string, BeadsIssue>,
  mayBeLost: (id: string) => boolean,
): void {
  const all = [...issues.values()].flatMap(({ item, dependencies }) =>
    dependencies.map((given) => dependencyOf(item, given, issues)),
  );
  const children = new Map<BeadsIssue, ImportItem[]>();
  const parentOf = new Map<ImportItem, BeadsIssue>();
  for (const { item, type, target } of all) {
    if (!target || type !== 'parent-child') continue;
    parentOf.set(item, target);
    children.set(target, [...(children.get(target) ?? []), item]);
  }
  for (const dependency of all) {
    const { item, id, type, target } = dependency;
    if (target && type !== 'parent-child') follow(dependency, target, children.get(target) ?? []);
    if (target) continue;
    keepUnresolved(source, item, 'beads_dependencies', id);
    if (HOLDING.includes(type) && mayBeLost(id))
      block(item, `It waits for ${id}, which the damaged export lacks`);
  }
  // What holds an epic holds all that is under it.
  for (const child of parentOf.keys()) {
    const above = new Set<BeadsIssue>();
    for (let at = parentOf.get(child); at && !above.has(at); at = parentOf.get(at.item))
      above.add(at);
    for (const parent of above) {
      if (parent.isDeferred) block(child, `"${parent.item.title}" is deferred in Beads`);
      for (const earlier of linksOf(parent.item, 'after'))
        if (parentOf.get(earlier) !== parent) link(child, 'after', earlier);
    }
  }
  for (const [parent, own] of children) for (const child of own) linkParent(child, parent.item);
}

function dependencyOf(
  item: ImportItem,
  given: Value,
  issues: ReadonlyMap<string, BeadsIssue>,
): Dependency {
  const json: Json = isObject(given) ? given : { id: given };
  const named = json.depends_on_id ?? json.id;
  const id = typeof named === 'string' ? named : JSON.stringify(given);
  const type = json.type ?? json.dependency_type ?? 'blocks';
  const isAnyEnough = JSON.stringify(json.metadata ?? '').includes('any-children');
  return { item, id, type, target: issues.get(id), isAnyEnough };
}

function follow(
  { item, id, type, isAnyEnough }: Dependency,
  target: BeadsIssue,
  children: readonly ImportItem[],
): void {
  link(item, type === 'blocks' && !target.isPinned ? 'after' : 'refs', target.item);
  if (type === 'waits-for' && !(isAnyEnough && children.some(({ set }) => set.completed)))
    for (const child of children) link(item, 'after', child);
  const { outcome } = target.item.set;
  if (type === 'conditional-blocks' && !(typeof outcome === 'string' && FAILURE.test(outcome)))
    block(item, `In Beads it is only needed if ${id} fails`);
}

function block({ set }: ImportItem, why: string): void {
  if (!set.completed) set.blocked ??= why;
}
