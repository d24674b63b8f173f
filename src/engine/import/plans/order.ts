import type { ReadItem } from '../../workflow/outline/outline';
import { enclosing, type PlanDocument, type PlanSection } from './document';

/** What a task's title starts with: spec-kit's `T001`, Kiro's `2.` and `2.1`, or `Task 3:`. */
export const TASK_ID =
  /^\**(?:(?:Task|Step|Phase)\s(?=\d))?(T\d+[a-z]?|\d+(?:\.\d+)*[a-z]?)\b\.?\**:?\s+/;

const IN_TITLE = /\bdepends on:? ((?:T\d+[a-z]?(?:, and |, | and )?)+)/i;
const IN_BODY = /^\W*(?:depends on|dependencies|blocked by)[*_]*:(.*)/im;
const STATED =
  /^[\s*_]*(?:none\W*|(?:(?:tasks?|steps?|phases?|and|T?\d+(?:\.\d+)*[a-z]?)\b[\s,&]*)+\.?\s*)$/i;

/** `Task 2`, `T012`, a bare number, or `Phase 1 Task 2`. */
const REFERENCE =
  /(?:phase (\d+) (?=task|step))?(?:(task|step|phase)s?\s*)?(T?\d+(?:\.\d+)*[a-z]?)/gi;

export interface TaskOrder {
  readonly after: readonly ReadItem[];
  /** The ids that it says it depends on, and that no task has. */
  readonly missing: readonly string[];
  readonly doubts: readonly string[];
}

/** What a dependency can name: a task, or a heading with the tasks under it. */
interface Target {
  readonly kind: string | undefined;
  readonly items: ReadItem[];
  /** The headings above it, from the inside out. */
  readonly above: readonly PlanSection[];
}

/**
 * Numbered tasks, and those that are headings, are meant to be done in turn. Neighbours that are
 * marked `[P]`, or that list their own dependencies, run side by side, but not across a subheading.
 * What a task states wins over its place in the file.
 */
export function orderOf(document: PlanDocument, items: readonly ReadItem[]): TaskOrder[] {
  const targets = targetsById(document, items);
  const tasks = items.map((item) => ({ item, ...statedOrder(document, item, targets) }));
  const byName = new Map(items.map((item) => [item.name, item]));
  const waiters = new Map<ReadItem, ReadItem[]>(items.map((item) => [item, []]));
  let hasForwardLink = false;
  for (const { item, after } of tasks)
    for (const each of [
      ...after,
      ...(item.after ?? []).flatMap((name) => byName.get(name) ?? []),
    ]) {
      waiters.get(each)?.push(item);
      hasForwardLink ||= each.line > item.line;
    }

  const impliedOf = new Map<ReadItem, ReadItem[]>();
  let [before, beside]: [ReadItem[], ReadItem[]] = [[], []];
  let group: unknown;
  return tasks.map(({ item, isListed, ...stated }, at) => {
    const { title, line, phase, optional } = item;
    const section = document.lines[line - 1]?.section;
    const isHeading = section?.at === line - 1;
    if (phase !== items[at - 1]?.phase) [before, beside] = [[], []];
    if (!isHeading && (!TASK_ID.test(title) || /^\d+[a-z]? /.test(title))) return stated;

    const isParallel = title.includes('[P]') || isListed;
    const ownGroup = isHeading ? section.parent : section;
    if ((!isParallel || ownGroup !== group) && beside.length > 0) [before, beside] = [beside, []];
    group = ownGroup;
    // It goes ahead of the tasks that wait for it, and so follows what they follow.
    const waiting = reachable(hasForwardLink ? [item] : [], (each) => waiters.get(each));
    const overtaken = before.filter((each) => waiting.has(each));
    const earlier = reachable(before, (each) => (waiting.has(each) ? impliedOf.get(each) : []));
    const implied = [...earlier].filter((each) => !waiting.has(each));
    impliedOf.set(item, implied);
    for (const each of implied) waiters.get(each)?.push(item);
    if (isParallel) beside.push(item, ...overtaken);
    else if (!optional) before = [item, ...overtaken];
    return { ...stated, after: [...new Set([...stated.after, ...implied])] };
  });
}

function reachable(
  from: readonly ReadItem[],
  next: (item: ReadItem) => readonly ReadItem[] | undefined,
): Set<ReadItem> {
  const found = new Set(from);
  for (const item of found) for (const each of next(item) ?? []) found.add(each);
  return found;
}

function headingsAbove({ lines }: PlanDocument, { line }: ReadItem): PlanSection[] {
  return enclosing(lines[line - 1]?.section).filter(({ at }) => at !== line - 1);
}

function targetsById(document: PlanDocument, items: readonly ReadItem[]): Map<string, Target[]> {
  const targets = new Map<string, Target[]>();
  const add = (title: string, items: ReadItem[], above: PlanSection[]): void => {
    const id = TASK_ID.exec(`${title} `)?.[1];
    const kind = /^\**(task|step|phase)\b/i.exec(title)?.[1]?.toLowerCase();
    if (id) targets.set(id, [...(targets.get(id) ?? []), { kind, items, above }]);
  };
  const under = new Map<PlanSection, ReadItem[]>();
  for (const item of items) {
    const above = headingsAbove(document, item);
    const section = document.lines[item.line - 1]?.section;
    add(section?.at === item.line - 1 ? section.words : item.title, [item], above);
    for (const each of above) {
      if (!under.has(each)) under.set(each, []);
      under.get(each)?.push(item);
    }
  }
  for (const [{ words, parent }, held] of under) add(words, held, enclosing(parent));
  return targets;
}

/** Numbering may restart in each phase, so an id means the task under the nearest shared heading. */
function statedOrder(
  document: PlanDocument,
  item: ReadItem,
  targets: ReadonlyMap<string, Target[]>,
): TaskOrder & { isListed: boolean } {
  const above = headingsAbove(document, item);
  const isHeading = document.lines[item.line - 1]?.section?.at === item.line - 1;
  const listed = isHeading ? STATED.exec(IN_BODY.exec(item.body)?.[1] ?? '')?.[0] : undefined;
  const references = (listed ?? IN_TITLE.exec(item.title)?.[1] ?? '').matchAll(REFERENCE);
  const [after, missing, doubts]: [ReadItem[], string[], string[]] = [[], [], []];
  // In "Tasks 1 and 2" the word holds for both numbers.
  let kind = 'task';
  for (const [words, phase, typedKind, id = ''] of references) {
    kind = typedKind?.toLowerCase() ?? kind;
    const all = (targets.get(id) ?? []).filter(
      (each) =>
        !each.items.includes(item) &&
        (!phase || each.above.some(({ words }) => TASK_ID.exec(`${words} `)?.[1] === phase)) &&
        (each.kind !== 'phase' || kind === 'phase' || !typedKind),
    );
    const ofKind = narrowed(all, (each) => each.kind === kind);
    const nearest = above.find((section) => ofKind.some((each) => each.above.includes(section)));
    const near = ofKind.filter((each) => !nearest || each.above.includes(nearest));
    const likely = narrowed(near, ({ items }) => items.every(({ line }) => line < item.line));
    const found = likely.at(-1)?.items ?? [];
    after.push(...found);
    const subject = `The task on line ${item.line} depends on "${words}"`;
    if (found.length === 0) missing.push(id);
    else if (likely.length > 1) doubts.push(`${subject}, and several tasks have that number.`);
    else if (!item.done && found.some((each) => !each.done && each.phase > item.phase))
      doubts.push(`${subject}, which is in a later phase.`);
  }
  return { after, missing, doubts, isListed: listed !== undefined };
}

/** Those that pass, or all of them if none does. */
function narrowed(targets: Target[], passes: (target: Target) => boolean): Target[] {
  return targets.some(passes) ? targets.filter(passes) : targets;
}
