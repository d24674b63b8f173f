import { allStates } from '../../system/state-folder';
import type { Database } from './database';

/** Points sessions, and their project, at the folder's new place. Later ones at the old place stay. */
export function followMovedFolders(database: Database, home: string): void {
  const earlier = 'FROM sessions WHERE root = ? AND created <= ?';
  for (const { root, moves } of allStates(home).map(({ info }) => info)) {
    for (const { from, at } of moves) {
      if (from === root || !database.get(`SELECT 1 ${earlier}`, from, at)) continue;
      database.transaction(() => {
        database.run('UPDATE OR IGNORE projects SET root = ? WHERE root = ?', root, from);
        const update = `UPDATE sessions SET root = ? WHERE id IN (SELECT id ${earlier})`;
        database.run(update, root, from, at);
      });
    }
  }
}
