import { closeSync, fsyncSync, ftruncateSync, openSync, statSync, writeFileSync } from 'node:fs';
import { Refusal } from '../../system/errors';
import { readFrom, writeText } from '../../system/files';
import { RecentMap } from '../../system/recent';
import type { RunEvent } from '../model/events';
import { reduce } from '../model/reduce';
import type { Run } from '../model/run';

// A run's log is JSON lines. The first holds a whole run, and each later one the events of one change.

/** Formats 1 and 2 kept a run as one JSON object. `migrations/` converts them. */
const FORMAT = 3;

interface Header {
  readonly format: number;
  readonly run: Run;
}

/** A run, and how many bytes of which file make it up. */
interface Replayed {
  readonly run: Run;
  readonly file: string;
  readonly bytes: number;
}

export class DamagedLog extends Refusal {
  constructor(
    readonly path: string,
    cause: string,
  ) {
    super(`${path} cannot be read: ${cause}.`);
  }
}

const cache = new RecentMap<Replayed>(64);

/** Reads only what was appended since the last call. `undefined` if there is no such file. */
export function readRunLog(path: string): Run | DamagedLog | undefined {
  try {
    return replay(path)?.run;
  } catch (error) {
    if (error instanceof DamagedLog) return error;
    throw error;
  }
}

/** Replaces the log with one line that holds `run`. */
export function writeRunLog(path: string, run: Run): void {
  const header: Header = { format: FORMAT, run };
  writeText(path, `${JSON.stringify(header)}\n`, { durable: true });
}

/** Appends one change, and returns once the disk has it. If this throws, the log is as it was. */
export function appendToRunLog(path: string, events: readonly RunEvent[]): Run {
  const before = replay(path);
  if (!before) throw new Refusal(`The state of the run has been deleted: ${path}`);
  const line = `${JSON.stringify(events)}\n`;
  const file = openSync(path, 'a');
  try {
    // A power cut or a full disk can leave half a line at the end.
    if (statSync(path).size > before.bytes) ftruncateSync(file, before.bytes);
    writeFileSync(file, line);
    fsyncSync(file);
  } finally {
    closeSync(file);
  }
  // The writer reads its own line as every other process does, so all of them have the same run.
  return replay(path)?.run ?? before.run;
}

function replay(path: string): Replayed | undefined {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) return undefined;
  const file = `${stats.ino} ${stats.birthtimeMs}`;
  const cached = cache.get(path);
  const known = cached?.file === file && cached.bytes <= stats.size ? cached : undefined;
  if (known?.bytes === stats.size) return known;

  const added = readFrom(path, known?.bytes ?? 0);
  if (added.length === 0 && !statSync(path, { throwIfNoEntry: false })) return undefined;
  const whole = added.subarray(0, added.lastIndexOf('\n') + 1);
  const lines = whole.toString().split('\n').slice(0, -1);
  let run = known?.run ?? runIn(parse<Header>(lines.shift() ?? '', path), path);
  for (const line of lines) run = parse<RunEvent[]>(line, path).reduce(reduce, run);

  const replayed = { run, file, bytes: (known?.bytes ?? 0) + whole.length };
  cache.set(path, replayed);
  return replayed;
}

function runIn({ format, run }: Header, path: string): Run {
  if (format === FORMAT) return run;
  throw new DamagedLog(path, `it has format ${format}, and this Vis reads format ${FORMAT}`);
}

function parse<T>(line: string, path: string): T {
  try {
    return JSON.parse(line) as T;
  } catch {
    throw new DamagedLog(path, line === '' ? 'it is empty or cut short' : 'a line is damaged');
  }
}
