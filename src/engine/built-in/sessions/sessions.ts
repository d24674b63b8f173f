import { randomUUID } from 'node:crypto';
import { Refusal } from '../../system/errors';
import type { Database, Parameter } from './database';
import { cleanName } from './name';

export const CHANNELS = ['editor', 'cli'] as const;
export type Channel = (typeof CHANNELS)[number];

/** One conversation with the built-in agent. Times are epoch milliseconds. */
export interface Session {
  readonly id: string;
  readonly title: string | null;
  readonly channel: Channel;
  /** A name of the caller's choosing, unique in its channel. */
  readonly externalId: string | null;
  /** The folder in which it began. */
  readonly root: string;
  /** The session whose sub-loop it is. */
  readonly parent: string | null;
  /** The parent's turn that started it. */
  readonly parentTurn: number | null;
  readonly project: number | null;
  /** The model that the user picked for it. */
  readonly model: string | null;
  readonly closed: boolean;
  readonly created: number;
  readonly updated: number;
}

export type NewSession = Pick<Session, 'channel' | 'root'> &
  Partial<Pick<Session, 'title' | 'externalId' | 'parent' | 'parentTurn' | 'project' | 'model'>>;

export interface SessionFilter {
  readonly channel?: Channel;
  /** A project's sessions come in its manual order. `null` asks for those in no project. */
  readonly project?: number | null;
  /** Each word must occur in the title, or begin a word that the model was sent or answered. */
  readonly search?: string;
  readonly includeClosed?: boolean;
  readonly limit?: number;
}

const MAX_SEARCH_WORDS = 16;

// One JSON column is several times faster to read from JavaScript than a dozen columns.
const AS_JSON = `json_object('id', id, 'title', title, 'channel', channel, 'externalId', external_id,
  'root', root, 'parent', parent, 'parentTurn', parent_turn, 'project', project, 'model', model,
  'closed', json(iif(closed, 'true', 'false')), 'created', created, 'updated', updated)`;

const HAS_WORD = `(id IN (SELECT session FROM turns WHERE id IN (SELECT rowid FROM words(?)))
  OR instr(lowercase(title), ?))`;

export class Sessions {
  constructor(
    private readonly database: Database,
    private readonly now: () => number,
  ) {}

  create(session: NewSession): Session {
    const { channel, root, title, externalId = null, parent, parentTurn, project, model } = session;
    return this.database.transaction(() => {
      if (externalId !== null && this.byExternalId(channel, externalId)) {
        throw new Refusal(`A session already has the external id "${externalId}".`);
      }
      const id = randomUUID();
      this.database.run(
        `INSERT INTO sessions (id, title, channel, external_id, root, parent, parent_turn, project, model, created, updated)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
        id,
        title ? cleanName(title) : null,
        channel,
        externalId,
        root,
        parent ?? null,
        parentTurn ?? null,
        project ?? null,
        model ?? null,
        this.now(),
        this.now(),
      );
      return this.find(id);
    });
  }

  byId(id: string): Session | undefined {
    return this.select('id = ?', [id])[0];
  }

  byExternalId(channel: Channel, externalId: string): Session | undefined {
    return this.select('channel = ? AND external_id = ?', [channel, externalId])[0];
  }

  /** By what a user would type: its id, its external id, or the start of its id. */
  find(name: string): Session {
    const exact = this.select('id = ? OR external_id = ?', [name, name]);
    const start = name.trim().toLowerCase();
    const [session, other] =
      exact.length > 0 || !start ? exact : this.select('instr(id, ?) = 1 LIMIT 2', [start]);
    if (!session) throw new Refusal(`There is no session "${name}". See: vis sessions list --all`);
    if (other) throw new Refusal(`"${name}" could be ${session.id} or ${other.id}. Give the id.`);
    return session;
  }

  /** The latest first. Sub-loops are left out: see `children`. */
  list({ channel, project, search, includeClosed, limit = -1 }: SessionFilter = {}): Session[] {
    const words = search?.toLowerCase().match(/[^\s\0]+/g) ?? [];
    if (words.length > MAX_SEARCH_WORDS) {
      throw new Refusal(`A search takes at most ${MAX_SEARCH_WORDS} words.`);
    }
    const conditions: [string, ...Parameter[]][] = [['parent IS NULL']];
    if (!includeClosed) conditions.push(['NOT closed']);
    if (channel) conditions.push(['channel = ?', channel]);
    if (project !== undefined) conditions.push(['project IS ?', project]);
    for (const word of words) conditions.push([HAS_WORD, `"${word.replaceAll('"', '""')}"*`, word]);
    const order = `${project ? 'position, ' : ''}updated DESC, rowid DESC`;
    return this.select(
      `${conditions.map(([sql]) => sql).join(' AND ')} ORDER BY ${order} LIMIT ?`,
      [...conditions.flatMap(([, ...parameters]) => parameters), limit],
    );
  }

  /** The sub-loops that one of its turns started, oldest first. */
  children(id: string, turn: number): Session[] {
    return this.select('parent = ? AND parent_turn = ? ORDER BY rowid', [id, turn]);
  }

  rename(id: string, title: string): void {
    this.database.run('UPDATE sessions SET title = ? WHERE id = ?', cleanName(title), id);
  }

  setModel(id: string, model: string | null): void {
    this.database.run('UPDATE sessions SET model = ? WHERE id = ?', model, id);
  }

  /** A closed session is only hidden, and its next turn opens it again. */
  close(id: string): void {
    this.database.run('UPDATE sessions SET closed = 1 WHERE id = ?', id);
  }

  /** Also deletes its turns and sub-loops. */
  delete(id: string): void {
    this.database.run('DELETE FROM sessions WHERE id = ?', id);
  }

  private select(where: string, parameters: Parameter[]): Session[] {
    return this.database
      .all<{ json: string }>(
        `SELECT ${AS_JSON} AS json FROM sessions WHERE ${where}`,
        ...parameters,
      )
      .map(({ json }) => JSON.parse(json) as Session);
  }
}
