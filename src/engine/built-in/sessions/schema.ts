/**
 * Each entry takes the database from one version to the next. A released entry never changes: add
 * another, and a fixture of the version that it leaves behind.
 */
export const MIGRATIONS: readonly string[] = [
  `
  CREATE TABLE projects (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    root TEXT UNIQUE,
    archived INTEGER NOT NULL DEFAULT 0
  ) STRICT;

  CREATE TABLE sessions (
    id TEXT PRIMARY KEY,
    title TEXT,
    channel TEXT NOT NULL,
    external_id TEXT,
    root TEXT NOT NULL,
    parent TEXT REFERENCES sessions ON DELETE CASCADE,
    parent_turn INTEGER,
    project INTEGER REFERENCES projects ON DELETE SET NULL,
    position INTEGER,
    model TEXT,
    closed INTEGER NOT NULL DEFAULT 0,
    created INTEGER NOT NULL,
    updated INTEGER NOT NULL,
    UNIQUE (external_id, channel)
  ) STRICT;
  CREATE INDEX sessions_by_parent ON sessions (parent, updated);
  CREATE INDEX sessions_by_project ON sessions (project);

  CREATE TABLE turns (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    kind TEXT NOT NULL,
    status TEXT NOT NULL,
    started INTEGER NOT NULL,
    duration_ms INTEGER NOT NULL DEFAULT 0,
    pid INTEGER NOT NULL,
    request TEXT NOT NULL,
    answer TEXT NOT NULL DEFAULT '',
    prompt TEXT NOT NULL,
    images TEXT NOT NULL,
    edits TEXT,
    undone INTEGER NOT NULL DEFAULT 0
  ) STRICT;
  CREATE INDEX turns_by_session ON turns (session);
  CREATE UNIQUE INDEX one_running_turn ON turns (session) WHERE status = 'running';

  CREATE TABLE steps (
    turn INTEGER NOT NULL REFERENCES turns ON DELETE CASCADE,
    n INTEGER NOT NULL,
    summary TEXT NOT NULL,
    heard TEXT,
    data TEXT NOT NULL,
    PRIMARY KEY (turn, n)
  ) STRICT;

  -- What was spent stays on the books when its session is deleted.
  CREATE TABLE usage (
    session TEXT REFERENCES sessions ON DELETE SET NULL,
    at INTEGER NOT NULL,
    model TEXT NOT NULL,
    input INTEGER NOT NULL,
    output INTEGER NOT NULL,
    cache_read INTEGER NOT NULL,
    cache_write INTEGER NOT NULL,
    cost REAL
  ) STRICT;
  CREATE INDEX usage_by_session ON usage (session);
  CREATE INDEX usage_by_time ON usage (at);

  CREATE VIRTUAL TABLE words USING fts5 (request, answer, content = turns, content_rowid = id);
  CREATE TRIGGER turn_added AFTER INSERT ON turns BEGIN
    INSERT INTO words (rowid, request, answer) VALUES (new.id, new.request, new.answer);
  END;
  CREATE TRIGGER turn_answered AFTER UPDATE OF answer ON turns BEGIN
    INSERT INTO words (words, rowid, request, answer) VALUES ('delete', old.id, old.request, old.answer);
    INSERT INTO words (rowid, request, answer) VALUES (new.id, new.request, new.answer);
  END;
  CREATE TRIGGER turn_removed AFTER DELETE ON turns BEGIN
    INSERT INTO words (words, rowid, request, answer) VALUES ('delete', old.id, old.request, old.answer);
  END;
  `,
  `
  -- The answers that a turn's question offers, and all that the user said during the turn.
  ALTER TABLE turns ADD COLUMN options TEXT NOT NULL DEFAULT '[]';
  ALTER TABLE turns ADD COLUMN heard TEXT NOT NULL DEFAULT '';
  UPDATE turns SET heard = coalesce((SELECT group_concat(heard, ' ') FROM steps WHERE turn = id), '');
  CREATE TRIGGER step_heard AFTER INSERT ON steps WHEN new.heard IS NOT NULL BEGIN
    UPDATE turns SET heard = heard || ' ' || new.heard WHERE id = new.turn;
  END;

  DROP TRIGGER turn_added;
  DROP TRIGGER turn_answered;
  DROP TRIGGER turn_removed;
  DROP TABLE words;
  CREATE VIRTUAL TABLE words USING fts5 (request, prompt, heard, answer, content = turns, content_rowid = id);
  INSERT INTO words (words) VALUES ('rebuild');
  CREATE TRIGGER turn_added AFTER INSERT ON turns BEGIN
    INSERT INTO words (rowid, request, prompt, heard, answer)
      VALUES (new.id, new.request, new.prompt, new.heard, new.answer);
  END;
  CREATE TRIGGER turn_changed AFTER UPDATE OF prompt, heard, answer ON turns BEGIN
    INSERT INTO words (words, rowid, request, prompt, heard, answer)
      VALUES ('delete', old.id, old.request, old.prompt, old.heard, old.answer);
    INSERT INTO words (rowid, request, prompt, heard, answer)
      VALUES (new.id, new.request, new.prompt, new.heard, new.answer);
  END;
  CREATE TRIGGER turn_removed AFTER DELETE ON turns BEGIN
    INSERT INTO words (words, rowid, request, prompt, heard, answer)
      VALUES ('delete', old.id, old.request, old.prompt, old.heard, old.answer);
  END;
  `,
  `
  -- The notices that the chat showed with a turn, such as a fallback to another model.
  CREATE TABLE warnings (
    turn INTEGER NOT NULL REFERENCES turns ON DELETE CASCADE,
    text TEXT NOT NULL,
    UNIQUE (turn, text)
  ) STRICT;

  -- Like its cost, a turn still counts once its session is deleted.
  CREATE TABLE deleted_turns (started INTEGER NOT NULL, status TEXT NOT NULL) STRICT;
  CREATE TRIGGER turn_counted AFTER DELETE ON turns WHEN old.kind = 'model' BEGIN
    INSERT INTO deleted_turns VALUES (old.started, iif(old.status = 'running', 'cancelled', old.status));
  END;
  `,
];
