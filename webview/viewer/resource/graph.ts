import type { Row } from '../../../src/engine/overview/page-data';
import { listField, stemOf } from '../../../src/engine/record/resource';

export interface Placed {
  readonly row: Row;
  readonly column: number;
  readonly slot: number;
  /** Those that it comes after. */
  readonly after: readonly Placed[];
}

export function phaseOf({ resource: { data } }: Row): number {
  return typeof data.phase === 'number' ? data.phase : 1;
}

/** Puts each row to the right of those that it comes after, and of every earlier phase. */
export function layOut(rows: readonly Row[]): Placed[] {
  const placed = new Map<Row, Placed | null>();
  const slots: number[] = [];
  const named = (ref: string): Row | undefined =>
    rows.find(({ resource }) => resource.ref === ref) ??
    rows.find(({ resource }) => resource.n === Number.parseInt(stemOf(ref)));

  function place(row: Row, least: number): Placed | null {
    const known = placed.get(row);
    // A cycle, which only an edit by hand can make, ends at the row that is being placed.
    if (known !== undefined) return known;
    placed.set(row, null);
    const after = listField(row.resource, 'after').flatMap((ref) => {
      const earlier = named(ref);
      return (earlier && place(earlier, least)) ?? [];
    });
    const column = Math.max(least, ...after.map((each) => each.column + 1));
    const slot = slots[column] ?? 0;
    slots[column] = slot + 1;
    placed.set(row, { row, column, slot, after });
    return placed.get(row) ?? null;
  }

  for (const phase of [...new Set(rows.map(phaseOf))].sort((a, b) => a - b)) {
    const least = slots.length;
    for (const row of rows.filter((each) => phaseOf(each) === phase)) place(row, least);
  }
  return [...placed.values()].filter((each) => each !== null);
}
