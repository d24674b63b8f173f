/** Typical heights, in pixels. A wrong guess only makes the list scroll, or leaves room over. */
const CAPTION = 24;
const CONVERSATION_BAR = 30;
const NEED = { folded: 26, open: 140 };
const BRANCH = { folded: 40, open: 130 };

export interface Counts {
  readonly needs: number;
  readonly branches: number;
}

/** How many needs and branches start unfolded in an Inbox of this height. The first item always does. */
export function unfoldedIn(height: number, { needs, branches }: Counts): Counts {
  const captions = CAPTION * (Number(needs > 0) + Number(branches > 0));
  const spare =
    height - CONVERSATION_BAR - captions - needs * NEED.folded - branches * BRANCH.folded;
  const fitting = (room: number, { open, folded }: typeof NEED, least: number): number =>
    Math.max(Math.floor(room / (open - folded)), least);
  const openNeeds = Math.min(needs, fitting(spare, NEED, 1));
  const left = spare - openNeeds * (NEED.open - NEED.folded);
  return {
    needs: openNeeds,
    branches: Math.min(branches, fitting(left, BRANCH, needs === 0 ? 1 : 0)),
  };
}

/** The first `count` keys. One that the user has chosen takes the place of the last of them. */
export function unfoldedKeys(
  keys: readonly string[],
  count: number,
  chosen: string | undefined,
): string[] {
  if (chosen === undefined || !keys.includes(chosen)) return keys.slice(0, count);
  return [chosen, ...keys.filter((key) => key !== chosen).slice(0, Math.max(count - 1, 0))];
}
