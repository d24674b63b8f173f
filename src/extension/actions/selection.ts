import { Refusal } from '../../engine/system/errors';

type Row = { readonly root?: string; readonly ref?: string; readonly refs?: readonly string[] };

/** Every resource that a command was invoked on. It refuses where it could name only some of them. */
export function selectionOf(
  given: Row | undefined,
  selected?: readonly (Row | undefined)[],
): { root: string; refs: string[] } | undefined {
  if (selected) refuseLostRows(selected);
  const named = (selected ?? [given]).filter((each) => each?.ref ?? each?.refs);
  const [root, another] = new Set(named.map((each) => each?.root));
  if (another) throw new Refusal('The selection is in several folders. Select in one at a time.');
  const refs = named.flatMap((each) => each?.refs ?? each?.ref ?? []);
  return root && refs.length > 0 ? { root, refs: [...new Set(refs)] } : undefined;
}

/** For an instant after rows have come or gone, VS Code gives `undefined` for them and their siblings. */
export function refuseLostRows(rows: readonly unknown[]): void {
  if (rows.some((row) => !row))
    throw new Refusal('The list changed in that instant, so nothing was done. Choose it again.');
}
