import type { UsageEntry } from '../../spending/ledger';
import { type SessionUsage, type UsageReport, usageReport } from '../../spending/report';
import type { Spending } from '../../spending/usage';
import type { ModelReply } from '../router/types';
import type { Database } from './database';

const SUMS = `count(*) AS requests, total(input) AS input, total(output) AS output,
  total(cache_read) AS cacheRead, total(cache_write) AS cacheWrite, sum(cost) AS cost,
  count(*) - count(cost) AS unpriced`;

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
      session,
      this.now(),
      model.id,
      tokens.input,
      tokens.output,
      tokens.cacheRead,
      tokens.cacheWrite,
      cost?.total ?? null,
    );
  }

  /** A session's spending, with that of its sub-loops. */
  of(session: string): Spending {
    const sql = `${family('id = ?')} SELECT ${SUMS} FROM usage WHERE session IN (SELECT member FROM family)`;
    return this.database.get(sql, session) as Spending;
  }

  /** `seats` adds what the other agents used. `turns` counts the model's turns by how they ended. */
  report(
    since: number,
    seats: readonly UsageEntry[] = [],
  ): UsageReport & { turns: Record<string, number> } {
    const sessions = this.database.all<SessionUsage>(
      `${family('parent IS NULL')}
       SELECT date(at / 1000, 'unixepoch', 'localtime') AS day, usage.model, top AS session,
         iif(top IS NULL, 'Deleted sessions', coalesce(title, 'Untitled')) AS title, ${SUMS}
       FROM usage LEFT JOIN family ON member = session LEFT JOIN sessions ON id = top
       WHERE at >= ? GROUP BY 1, 2, 3`,
      since,
    );
    const counts = this.database.all<{ status: string; count: number }>(
      `SELECT status, count(*) AS count FROM (
         SELECT started, status FROM turns WHERE kind = 'model'
         UNION ALL SELECT started, status FROM deleted_turns)
       WHERE started >= ? GROUP BY 1`,
      since,
    );
    const turns = Object.fromEntries(counts.map(({ status, count }) => [status, count]));
    return { ...usageReport(sessions, seats), turns };
  }
}
