import { closeSync, existsSync, mkdirSync, openSync } from 'node:fs';
import { dirname } from 'node:path';
import {
  DatabaseSync,
  type DatabaseSyncInstance,
  type StatementSyncInstance,
} from '@photostructure/sqlite';
import { messageOf, Refusal } from '../../system/errors';
import { MIGRATIONS } from './schema';

export const IN_MEMORY = ':memory:';

export type Parameter = string | number | null;

const BUSY_TIMEOUT_MS = 10_000;
const SQLITE_BUSY = 5;

/** One connection, at the latest schema. Any number of processes may share the file. */
export class Database {
  private readonly connection: DatabaseSyncInstance;
  private readonly statements = new Map<string, StatementSyncInstance>();

  constructor(readonly path: string) {
    try {
      if (path !== IN_MEMORY) createPrivately(path);
      this.connection = new DatabaseSync(path, { timeout: BUSY_TIMEOUT_MS });
      this.useWriteAheadLog();
      this.connection.function('lowercase', (text: string | null) => text?.toLowerCase() ?? '');
      if (this.version !== MIGRATIONS.length) this.transaction(() => this.migrate());
    } catch (error) {
      if (error instanceof Refusal) throw error;
      throw new Refusal(
        `Cannot open the sessions in ${path}: ${messageOf(error)}. Move that file away, or set "database" in ~/.vis/config.yml.`,
      );
    }
  }

  all<Row>(sql: string, ...parameters: Parameter[]): Row[] {
    return this.prepared(sql).all(...parameters) as Row[];
  }

  get<Row>(sql: string, ...parameters: Parameter[]): Row | undefined {
    return this.all<Row>(sql, ...parameters)[0];
  }

  /** Returns the id of the row that it inserted, if it inserted one. */
  run(sql: string, ...parameters: Parameter[]): number {
    return Number(this.prepared(sql).run(...parameters).lastInsertRowid);
  }

  /** All of `work` or none of it, with no other process writing in between. */
  transaction<T>(work: () => T): T {
    if (this.connection.isTransaction) return work();
    this.connection.exec('BEGIN IMMEDIATE');
    try {
      const result = work();
      this.connection.exec('COMMIT');
      return result;
    } finally {
      if (this.connection.isTransaction) this.connection.exec('ROLLBACK');
    }
  }

  close(): void {
    if (this.connection.isOpen) this.connection.close();
  }

  private get version(): number {
    return this.get<{ user_version: number }>('PRAGMA user_version')?.user_version ?? 0;
  }

  /** SQLite's busy timeout does not apply to this change, so concurrent processes must retry. */
  private useWriteAheadLog(): void {
    for (const deadline = performance.now() + BUSY_TIMEOUT_MS; ;) {
      try {
        return this.connection.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL');
      } catch (error) {
        if ((error as { errcode?: number }).errcode !== SQLITE_BUSY || performance.now() > deadline)
          throw error;
        this.transaction(() => undefined);
      }
    }
  }

  private migrate(): void {
    if (this.version > MIGRATIONS.length) {
      throw new Refusal(`A newer Vis wrote ${this.path}. Update Vis to open these sessions.`);
    }
    for (const migration of MIGRATIONS.slice(this.version)) this.connection.exec(migration);
    this.connection.exec(`PRAGMA user_version = ${MIGRATIONS.length}`);
  }

  private prepared(sql: string): StatementSyncInstance {
    const statement = this.statements.get(sql) ?? this.connection.prepare(sql);
    this.statements.set(sql, statement);
    return statement;
  }
}

/** Transcripts contain the user's code, so only the user may read the file. */
function createPrivately(path: string): void {
  if (existsSync(path)) return;
  mkdirSync(dirname(path), { recursive: true });
  closeSync(openSync(path, 'a', 0o600));
}
