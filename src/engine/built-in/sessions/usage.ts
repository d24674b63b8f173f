import type { ModelReply } from '../router/router';
import type { Database } from './database';

export interface Spending {
  readonly requests: number;
  readonly input: number;
  readonly output: number;
  readonly cacheRead: number;
  readonly cacheWrite: number;
  /** US dollars for the requests whose price is known; `null` where none is. */
  readonly cost: number | null;
  /** Requests to models with no known price. */
  readonly unpriced: number;
}

export interface UsageReport {
  readonly total: Spending;
  /** Local days as `YYYY-MM-DD`, oldest first. Days with no request are left out. */
  readonly byDay: (Spending & { readonly day: string })[];
  readonly byModel: (Spending & { readonly model: string })[];
  /** The costliest, each with its sub-loops. Deleted sessions stand together, with no id. */
  readonly bySession: (Spending & { readonly session: string | null; readonly title: string })[];
  /** How many of the model's turns ended in each way. */
  readonly turns: Readonly<Record<string, number>>;
}

const SUMS = `count(*) AS requests, total(input) AS input, total(output) AS output,
  total(cache_read) AS cacheRead, total(cache_write) AS cacheWrite, sum(cost) AS cost,
  count(*) - count(cost) AS unpriced`;
const COSTLIEST = 'ORDER BY sum(cost) DESC, total(input) DESC';
const SESSIONS_SHOWN = 20;

/** Every session that matches `where`, and all below it, each with the `top` that it is under. */
const family = (where: string): string => `WITH RECURSIVE family (member, top) AS (
  SELECT id, id FROM sessions WHERE ${where}
  UNION ALL SELECT id, top FROM sessions JOIN family ON parent = member)`;

/** What each request to a model has cost. */
export class UsageTable {
  constructor(
    private readonly database: Database,
    private readonly now: () => number,
  ) {}

  add(
    session: string,
    { model, tokens, cost }: Pick<ModelReply, 'model' | 'tokens' | 'cost'>,
  ): void {
    this.database.run(
      'INSERT INTO usage VALUES ((SELECT id FROM sessions WHERE id = ?), ?, ?, ?, ?, ?, ?, ?)',
      ...[session, this.now(), model.id, tokens.input, tokens.output],
      ...[tokens.cacheRead, tokens.cacheWrite, cost?.total ?? null],
    );
  }

  /** A session's spending, with that of its sub-loops. */
  of(session: string): Spending {
    const sql = `${family('id = ?')} SELECT ${SUMS} FROM usage WHERE session IN (SELECT member FROM family)`;
    return this.database.get(sql, session) as Spending;
  }

  report(since: number): UsageReport {
    const all = <Row>(sql: string): Row[] => this.database.all<Row>(sql, since);
    const turns = all<{ status: string; count: number }>(
      `SELECT status, count(*) AS count FROM turns WHERE started >= ? AND kind = 'model' GROUP BY 1`,
    );
    return {
      total: all(`SELECT ${SUMS} FROM usage WHERE at >= ?`)[0] as Spending,
      byDay: all(`SELECT date(at / 1000, 'unixepoch', 'localtime') AS day, ${SUMS}
        FROM usage WHERE at >= ? GROUP BY 1 ORDER BY 1`),
      byModel: all(`SELECT model, ${SUMS} FROM usage WHERE at >= ? GROUP BY 1 ${COSTLIEST}`),
      bySession: all(`${family('parent IS NULL')}
        SELECT top AS session, iif(top IS NULL, 'Deleted sessions', coalesce(title, 'Untitled')) AS title, ${SUMS}
        FROM usage LEFT JOIN family ON member = session LEFT JOIN sessions ON id = top
        WHERE at >= ? GROUP BY top ${COSTLIEST} LIMIT ${SESSIONS_SHOWN}`),
      turns: Object.fromEntries(turns.map(({ status, count }) => [status, count])),
    };
  }
}
