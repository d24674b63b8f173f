import { counted } from '../../system/text';
import type { ReadItem } from '../../workflow/outline/outline';
import { hasOpenBox, type PlanDocument, type PlanLine, type PlanSection } from './document';
import { LIST_ITEM } from './find-tasks';
import { isInSeries, WORK } from './headings';

export interface PlanWarning {
  readonly line: number;
  readonly why: string;
}

/** Names what may be work and is in no to-do, once for each section. */
export function leftOut({ lines }: PlanDocument, items: readonly ReadItem[]): PlanWarning[] {
  const taken = new Set(items.flatMap(({ line, lastLine }) => lines.slice(line - 1, lastLine)));
  const withTasks = new Set(items.map(({ line }) => lines[line - 1]?.section));
  const holders = new Set([...withTasks].map((section) => section?.parent));
  const mayBeWork = (line: PlanLine): boolean => {
    const { section, text, literal, box, n } = line;
    if (box !== undefined) return hasOpenBox(line);
    if (!section || literal) return false;
    if (section.isOutOfScope)
      return section.at === n - 1 ? isInSeries(section.words) : LIST_ITEM.test(text);
    const isUnused = !withTasks.has(section) && !holders.has(section);
    return isUnused && WORK.test(section.words) && LIST_ITEM.test(text);
  };
  const found = new Map<PlanSection | undefined, { line: number; count: number }>();
  for (const { section, n } of lines.filter((line) => !taken.has(line) && mayBeWork(line))) {
    const heading = outermostExcluded(section);
    const { line, count } = found.get(heading) ?? { line: n, count: 0 };
    found.set(heading, { line, count: count + 1 });
  }
  return [...found].map(([section, { line, count }]) => {
    const under = section ? ` under "${section.words}"` : '';
    const what = section?.isOutOfScope ? 'what is' : counted(count, 'open item');
    return { line, why: `No to-do was made of ${what}${under}. It stays in the plan's text.` };
  });
}

/** An out-of-scope section is named by the heading that makes it so. */
function outermostExcluded(section: PlanSection | undefined): PlanSection | undefined {
  return section?.parent?.isOutOfScope ? outermostExcluded(section.parent) : section;
}
