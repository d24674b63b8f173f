import type { ReadItem } from '../../workflow/outline/outline';
import type { PlanDocument } from './document';

/** What a task's title starts with: spec-kit's `T001`, Kiro's `2.` and `2.1`, or `Task 3:`. */
export const TASK_ID =
  /^\**(?:(?:Task|Step|Phase)\s(?=\d))?(T\d+[a-z]?|\d+(?:\.\d+)*[a-z]?)\b\.?\**:?\s+/;

const IN_TITLE = /\bdepends on:? ((?:T\d+[a-z]?(?:, and |, | and )?)+)/i;
const IN_BODY = /^\W*(?:depends on|dependencies|blocked by)[*_]*:(.*)/im;
const STATED =
  /^[\s*_]*(?:none\W*|(?:(?:tasks?|steps?|phases?|and|T?\d+(?:\.\d+)*[a-z]?)\b[\s,&]*)+\.?\s*)$/i;

export interface TaskOrder {
  readonly after: readonly ReadItem[];
  /** The ids that it says it depends on, and that no task has. */
  readonly missing: readonly string[];
}

/**
 * Numbered tasks, and those that are headings, are meant to be done in turn. Neighbours that are
 * marked `[P]`, or that list their own dependencies, run side by side, but not across a subheading.
 */
export function orderOf({ lines }: PlanDocument, items: readonly ReadItem[]): TaskOrder[] {
  const byId = new Map(items.map((item) => [TASK_ID.exec(item.title)?.[1], item]));
  let [before, beside]: [ReadItem[], ReadItem[]] = [[], []];
  let group: unknown;
  return items.map((item, at) => {
    const { title, body, line, phase, optional } = item;
    const section = lines[line - 1]?.section;
    const isHeading = section?.at === line - 1;
    const listed = isHeading ? STATED.exec(IN_BODY.exec(body)?.[1] ?? '')?.[0] : undefined;
    const ids = (listed ?? IN_TITLE.exec(title)?.[1])?.match(/T?\d+(?:\.\d+)*[a-z]?/g) ?? [];
    const stated = ids.flatMap((id) => byId.get(id) ?? []);
    const missing = ids.filter((id) => !byId.has(id));
    if (phase !== items[at - 1]?.phase) [before, beside] = [[], []];
    if (!isHeading && (!TASK_ID.test(title) || /^\d+[a-z]? /.test(title)))
      return { after: stated, missing };

    const isParallel = title.includes('[P]') || listed !== undefined;
    const ownGroup = isHeading ? section.parent : section;
    if ((!isParallel || ownGroup !== group) && beside.length > 0) [before, beside] = [beside, []];
    group = ownGroup;
    const after = [...new Set([...stated, ...before])].filter((each) => each !== item);
    if (isParallel) beside.push(item);
    else if (!optional) before = [item];
    return { after, missing };
  });
}
