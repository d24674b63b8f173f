import { join, resolve } from 'node:path';
import type { Config } from '../../config/config';
import { Database, IN_MEMORY } from './database';
import { followMovedFolders } from './moved-folders';
import { Projects } from './projects';
import { Sessions } from './sessions';
import { Turns } from './turns';
import { UsageTable } from './usage';

/** The built-in agent's sessions, projects, turns and usage, over one connection. */
export class SessionStore {
  readonly sessions: Sessions;
  readonly projects: Projects;
  readonly turns: Turns;
  readonly usage: UsageTable;
  /** False where the user wants no database: a session then lasts only until it is closed. */
  readonly keepsHistory: boolean;
  private readonly database: Database;

  /** `home` is `~/.vis`, and `setting` is the config's `database`. */
  constructor(home: string, setting?: Config['database'], now: () => number = Date.now) {
    this.keepsHistory = setting !== false;
    this.database = new Database(pathOf(home, setting));
    this.sessions = new Sessions(this.database, now);
    this.projects = new Projects(this.database);
    this.turns = new Turns(this.database, now);
    this.usage = new UsageTable(this.database, now);
    followMovedFolders(this.database, home);
    this.turns.sweep();
  }

  transaction<T>(work: () => T): T {
    return this.database.transaction(work);
  }

  close(): void {
    this.database.close();
  }
}

function pathOf(home: string, setting: Config['database']): string {
  if (setting === false || setting === IN_MEMORY) return IN_MEMORY;
  return setting === undefined ? join(home, 'sessions.db') : resolve(home, setting);
}
