import { realpathSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { ifExists, Refusal } from '../../system/errors';
import type { Database, Parameter } from './database';
import { cleanName } from './name';

/** A group of sessions. One with a root collects the sessions that begin in that folder. */
export interface Project {
  readonly id: number;
  readonly name: string;
  readonly root: string | null;
  readonly archived: boolean;
  /** Not counting closed ones. */
  readonly sessionCount: number;
}

export class Projects {
  constructor(private readonly database: Database) {}

  list({ includeArchived = false } = {}): Project[] {
    return this.select('archived <= ?', Number(includeArchived));
  }

  byRoot(root: string): Project | undefined {
    return this.select('root = ?', canonical(root))[0];
  }

  /** By its number or its name. */
  find(name: string | number): Project {
    const numbered = this.select('id = ?', name);
    const [project, other] =
      numbered.length > 0 ? numbered : this.select('lowercase(name) = lowercase(?)', String(name));
    if (!project) throw new Refusal(`There is no project "${name}". See: vis projects list --all`);
    if (other) throw new Refusal(`Projects ${project.id} and ${other.id} are both "${name}".`);
    return project;
  }

  create(name: string, root?: string): Project {
    return this.database.transaction(() => {
      const taken = root === undefined ? undefined : this.byRoot(root);
      if (taken)
        throw new Refusal(`Project ${taken.id}, "${taken.name}", already has that folder.`);
      const sql = 'INSERT INTO projects (name, root) VALUES (?, ?)';
      return this.find(this.database.run(sql, cleanName(name), root ? canonical(root) : null));
    });
  }

  /** Finds or creates this folder's project, safely across processes. */
  ensure(root: string): Project {
    return this.database.transaction(
      () => this.byRoot(root) ?? this.create(basename(root).trim() || root, root),
    );
  }

  rename(id: number, name: string): void {
    this.database.run('UPDATE projects SET name = ? WHERE id = ?', cleanName(name), id);
  }

  archive(id: number, archived = true): void {
    this.database.run('UPDATE projects SET archived = ? WHERE id = ?', Number(archived), id);
  }

  /** Its sessions stay, in no project. */
  delete(id: number): void {
    this.database.run('DELETE FROM projects WHERE id = ?', id);
  }

  assign(session: string, project: number | null): void {
    const sql = 'UPDATE sessions SET project = ?, position = NULL WHERE id = ?';
    this.database.run(sql, project, session);
  }

  /** Puts `sessions` first, in that order. It adds unassigned ones, but none from another project. */
  reorder(project: number, sessions: readonly string[]): void {
    this.database.transaction(() => {
      const members = this.database.all<{ id: string }>(
        'SELECT id FROM sessions WHERE project = ? ORDER BY position, updated DESC, rowid DESC',
        project,
      );
      const order = new Set([...sessions, ...members.map(({ id }) => id)]);
      for (const [position, id] of [...order].entries()) {
        this.database.run(
          'UPDATE sessions SET project = ?, position = ? WHERE id = ? AND coalesce(project = ?, 1)',
          project,
          position,
          id,
          project,
        );
      }
    });
  }

  private select(where: string, parameter: Parameter): Project[] {
    return this.database
      .all<Omit<Project, 'archived'> & { archived: number }>(
        `SELECT id, name, root, archived,
           (SELECT count(*) FROM sessions WHERE project = projects.id AND NOT closed) AS sessionCount
         FROM projects WHERE ${where} ORDER BY name COLLATE NOCASE, id`,
        parameter,
      )
      .map((row) => ({ ...row, archived: row.archived === 1 }));
  }
}

function canonical(root: string): string {
  const real = ifExists(() => realpathSync.native(root));
  if (real === undefined || !statSync(real).isDirectory())
    throw new Refusal(`There is no folder ${root}.`);
  return real;
}
