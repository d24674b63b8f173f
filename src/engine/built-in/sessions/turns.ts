import { uptime } from 'node:os';
import type {
  OpenQuestion,
  PromptImage,
  StoredTurn,
  TurnEndStatus,
} from '../../agents/chat/chat-view';
import { Refusal, unless } from '../../system/errors';
import { isRunning } from '../../system/process';
import type { FileEdit } from '../tools/types';
import type { Database } from './database';
import { stepSchema, summaryOf, type TurnStep } from './step';

/** The summary of a step. */
export interface StepLine {
  readonly step: number;
  readonly summary: string;
  readonly heard: string | null;
}

const COLUMNS = `id, kind, status, started, duration_ms AS durationMs, request, prompt, answer, undone,
  json_array_length(images) AS imageCount, coalesce(json_array_length(edits), 0) AS editedFiles`;

/** Setting the clock shifts the apparent boot time. */
const BOOT_SLACK_MS = 60_000;

export class Turns {
  constructor(
    private readonly database: Database,
    private readonly now: () => number,
  ) {}

  /** Claims the session for this process, and returns the new turn's id. */
  begin(session: string, request: string, images: readonly PromptImage[] = []): number {
    return this.database.transaction(() => {
      this.requireIdle(session);
      const touch = 'UPDATE sessions SET updated = ?, closed = 0 WHERE id = ?';
      this.database.run(touch, this.now(), session);
      return this.database.run(
        `INSERT INTO turns (session, kind, status, started, pid, request, prompt, images)
         VALUES (?, 'model', 'running', ?, ?, ?, ?, ?)`,
        session,
        this.now(),
        process.pid,
        request,
        request,
        JSON.stringify(images),
      );
    });
  }

  requireIdle(session: string): void {
    this.sweep();
    const sql = `SELECT pid FROM turns WHERE session = ? AND status = 'running'`;
    const running = this.database.get<{ pid: number }>(sql, session);
    if (!running) return;
    throw new Refusal(
      `This session is in the middle of a turn (process ${running.pid}). Wait for it, or stop it.`,
    );
  }

  /** Stores whether the request was a command, and the prompt that the model got. */
  describe(turn: number, kind: StoredTurn['kind'], prompt: string): void {
    this.database.run('UPDATE turns SET kind = ?, prompt = ? WHERE id = ?', kind, prompt, turn);
  }

  addStep(turn: number, step: TurnStep): void {
    const data = JSON.stringify(stepSchema.parse(step));
    const sql = 'INSERT INTO steps (turn, n, summary, heard, data) VALUES (?, ?, ?, ?, ?)';
    this.database.run(sql, turn, step.step, summaryOf(step), step.heard, data);
  }

  addWarning(turn: number, text: string): void {
    const sql = 'INSERT OR IGNORE INTO warnings SELECT id, ? FROM turns WHERE id = ?';
    this.database.run(sql, text, turn);
  }

  warnings(turn: number): string[] {
    const sql = 'SELECT text FROM warnings WHERE turn = ? ORDER BY rowid';
    return this.database.all<{ text: string }>(sql, turn).map(({ text }) => text);
  }

  /** `options` are the answers that its question offers. */
  end(
    turn: number,
    status: TurnEndStatus | 'interrupted',
    answer: string,
    edits: readonly FileEdit[] = [],
    options: readonly string[] = [],
  ): void {
    this.database.run(
      'UPDATE turns SET status = ?, answer = ?, edits = ?, options = ?, duration_ms = ? - started WHERE id = ?',
      status,
      answer,
      edits.length > 0 ? JSON.stringify(edits) : null,
      JSON.stringify(options),
      this.now(),
      turn,
    );
  }

  /** The question that the model's last turn ended with. */
  openQuestion(session: string): OpenQuestion | undefined {
    const sql = `SELECT id, status, answer FROM turns WHERE session = ? AND kind = 'model' ORDER BY id DESC LIMIT 1`;
    const last = this.database.get<Pick<StoredTurn, 'id' | 'status' | 'answer'>>(sql, session);
    if (last?.status !== 'needs_input') return undefined;
    return { turn: last.id, text: last.answer, options: this.jsonList('options', last.id) };
  }

  /** Marks as interrupted each running turn whose process is gone, and returns how many. */
  sweep(): number {
    // This fails inside a sandbox on macOS.
    const seconds = unless(['ERR_SYSTEM_ERROR', 'EPERM'], uptime) ?? Infinity;
    const booted = this.now() - seconds * 1000 - BOOT_SLACK_MS;
    // In a container, a process often gets the very id that the crashed one had.
    const born = performance.timeOrigin;
    const orphans = this.database
      .all<{ id: number; pid: number; started: number }>(
        `SELECT id, pid, started FROM turns INDEXED BY one_running_turn WHERE status = 'running'`,
      )
      .filter(
        ({ pid, started }) => started < (pid === process.pid ? born : booted) || !isRunning(pid),
      );
    const sql = `UPDATE turns SET status = 'interrupted' WHERE id = ? AND status = 'running'`;
    for (const { id } of orphans) this.database.run(sql, id);
    return orphans.length;
  }

  /** Oldest first. */
  of(session: string): StoredTurn[] {
    return this.database.all(`SELECT ${COLUMNS} FROM turns WHERE session = ? ORDER BY id`, session);
  }

  byId(turn: number): StoredTurn | undefined {
    return this.database.get(`SELECT ${COLUMNS} FROM turns WHERE id = ?`, turn);
  }

  steps(turn: number): TurnStep[] {
    return this.database
      .all<{ data: string }>('SELECT data FROM steps WHERE turn = ? ORDER BY n', turn)
      .map(readStep);
  }

  stepLines(turn: number): StepLine[] {
    const sql = 'SELECT n AS step, summary, heard FROM steps WHERE turn = ? ORDER BY n';
    return this.database.all(sql, turn);
  }

  /** By its number in the session. */
  step(session: string, step: number): TurnStep | undefined {
    const sql = 'SELECT data FROM steps JOIN turns ON id = turn WHERE session = ? AND n = ?';
    return this.database.all<{ data: string }>(sql, session, step).map(readStep)[0];
  }

  images(turn: number): PromptImage[] {
    return this.jsonList('images', turn);
  }

  edits(turn: number): FileEdit[] {
    return this.jsonList('edits', turn);
  }

  /** Each file that the turn changed, and whether all those changes have been undone. */
  editedFiles(turn: number): { path: string; undone: 0 | 1 }[] {
    const sql = `SELECT value ->> 'path' AS path, min(coalesce(value ->> 'undone', undone)) AS undone
      FROM turns, json_each(edits) WHERE turns.id = ? GROUP BY 1 ORDER BY min(key)`;
    return this.database.all(sql, turn);
  }

  /** `taken` are indexes into the turn's edits. The turn is undone once all its edits are. */
  markUndone(turn: number, taken: readonly number[]): void {
    const edits = this.edits(turn).map((edit, at) =>
      taken.includes(at) ? { ...edit, undone: true } : edit,
    );
    const sql = 'UPDATE turns SET edits = ?, undone = ? WHERE id = ?';
    const isAllUndone = edits.every(({ undone }) => undone);
    this.database.run(sql, JSON.stringify(edits), Number(isAllUndone), turn);
  }

  private jsonList<T>(column: 'images' | 'edits' | 'options', turn: number): T[] {
    const sql = `SELECT ${column} AS json FROM turns WHERE id = ?`;
    return JSON.parse(this.database.get<{ json: string | null }>(sql, turn)?.json ?? '[]') as T[];
  }
}

function readStep({ data }: { data: string }): TurnStep {
  return stepSchema.parse(JSON.parse(data));
}
