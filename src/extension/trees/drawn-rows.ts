/** A row of a tree. Its `item` is what is drawn, and is plain enough to compare as JSON. */
export interface TreeRow {
  readonly item: { readonly id?: string };
}

/**
 * The rows that VS Code has read, so that only those that have changed are drawn again. VS Code forgets
 * every row below one that it redraws until it has read them again, and a menu's click or a drop on
 * such a row is lost. A row with nothing below it is replaced in one step.
 */
export class DrawnRows<Row extends TreeRow> {
  /** By parent. `undefined` is the root. */
  private readonly lists = new Map<Row | undefined, Row[]>();

  constructor(private readonly childrenOf: (parent?: Row) => Row[]) {}

  read(parent?: Row): Row[] {
    this.forgetBelow(parent);
    // If reading fails, the list is known as empty, and so is drawn again once it can be read.
    this.lists.set(parent, []);
    const rows = this.childrenOf(parent).map((row) => ({ ...row }));
    this.lists.set(parent, rows);
    return rows;
  }

  /** Brings the rows up to date, and returns the topmost that must be redrawn. `undefined` is the whole tree. */
  update(parent?: Row): (Row | undefined)[] {
    const drawn = this.lists.get(parent);
    if (!drawn) return [];
    const now = this.childrenOf(parent);
    if (now.length !== drawn.length || now.some((row, at) => keyOf(row) !== keyOf(drawn[at])))
      return this.redraw(parent);
    return drawn.flatMap((row, at) => {
      const isSame = JSON.stringify(row.item) === JSON.stringify(now[at]?.item);
      Object.assign(row, now[at]);
      return isSame ? this.update(row) : this.redraw(row);
    });
  }

  private redraw(row: Row | undefined): [Row | undefined] {
    this.forgetBelow(row);
    return [row];
  }

  private forgetBelow(parent: Row | undefined): void {
    for (const row of this.lists.get(parent) ?? []) this.forgetBelow(row);
    this.lists.delete(parent);
  }
}

function keyOf(row: TreeRow | undefined): string {
  return row?.item.id ?? JSON.stringify(row?.item);
}
