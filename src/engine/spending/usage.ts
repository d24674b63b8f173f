export interface Tokens {
  /** The whole prompt, including cached tokens. This is also the size of the context. */
  readonly input: number;
  readonly output: number;
  readonly cacheRead: number;
  readonly cacheWrite: number;
}

/** What some requests used. `cost` is in US dollars, and `null` if the price is unknown. */
export interface ModelUsage extends Tokens {
  readonly requests: number;
  readonly cost: number | null;
  /** The agent did not report all its tokens, so their count is a lower bound. */
  readonly undercounted?: boolean;
}

/** A cost in US dollars, of which only a part may be known. */
export interface CostEstimate {
  /** `null` unless all of it is known. */
  readonly cost: number | null;
  /** If `cost` is `null`: the part that is known, and the models that have no price. */
  readonly knownCost?: number;
  readonly unpricedModels?: readonly string[];
}

/** A total. Its `cost` covers the requests that have a price, and is `null` if none does. */
export interface Spending extends ModelUsage {
  /** The number of requests to models with no known price. */
  readonly unpriced: number;
}

export function sumUsage(rows: readonly (ModelUsage & { unpriced?: number })[]): Spending {
  const sum = (of: (row: (typeof rows)[number]) => number): number =>
    rows.reduce((total, row) => total + of(row), 0);
  return {
    requests: sum((row) => row.requests),
    input: sum((row) => row.input),
    output: sum((row) => row.output),
    cacheRead: sum((row) => row.cacheRead),
    cacheWrite: sum((row) => row.cacheWrite),
    cost: rows.some(({ cost }) => cost !== null) ? sum((row) => row.cost ?? 0) : null,
    unpriced: sum((row) => row.unpriced ?? (row.cost === null ? row.requests : 0)),
    ...(rows.some(({ undercounted }) => undercounted) && { undercounted: true }),
  };
}

/** The total for each distinct `key`, together with that key's fields. */
export function sumBy<Row extends ModelUsage, Key extends object>(
  rows: readonly Row[],
  key: (row: Row) => Key,
): (Key & Spending)[] {
  const groups = new Map<string, Key & Spending>();
  for (const row of rows) {
    const id = JSON.stringify(key(row));
    const before = groups.get(id);
    groups.set(id, { ...key(row), ...sumUsage(before ? [before, row] : [row]) });
  }
  return [...groups.values()];
}
