/** A row as a selection knows it: by its ref, and by the list that it is in. */
export interface ListedRow {
  readonly ref: string;
  readonly list: string;
}

/** By ref, the list in which each row was when the user marked it. */
export type Marks = ReadonlyMap<string, string>;

/** A mark ends when its row is hidden or goes to another list, where the user is no longer looking. */
export function visibleMarks(marks: Marks, shown: readonly ListedRow[]): Map<string, string> {
  const visible = shown.filter(({ ref, list }) => marks.get(ref) === list);
  return new Map(visible.map(({ ref, list }) => [ref, list]));
}

/** Where the keyboard goes when the rows `gone` leave a list: the next that stays, or else the one before. */
export function nextCurrent(
  list: readonly string[],
  current: string,
  gone: readonly string[],
): string | null {
  const at = list.indexOf(current);
  const stays = (ref: string): boolean => !gone.includes(ref);
  return at < 0 ? current : (list.slice(at).find(stays) ?? list.findLast(stays) ?? null);
}
