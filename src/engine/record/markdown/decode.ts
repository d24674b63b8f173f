import { Refusal } from '../../system/errors';
import { conflictStart, firstHeading, viewsOf } from './body';
import { parseField, unsetValue, type FieldShape, type Shapes } from '../fields';
import { splitFile, type FileParts } from './front-matter';
import { readHeader } from './header';
import { BrokenFile, lineAt, MAX_FILE_BYTES } from '../limits';
import { numberOf } from '../names';
import { readPlainHeader, type HeaderEntry } from './plain-header';
import type { Problem, Resource, Summary, Value } from '../resource';
import { isoTime } from '../times';

/** What is known of a file before it is read. */
export interface FileLocation {
  readonly type: string;
  readonly stem: string;
  readonly path: string;
  readonly modified: number;
}

export interface Decoded {
  readonly summary: Summary;
  /** With LF line ends and no final one, however the file was saved. */
  readonly body: string;
  readonly problems: Problem[];
  /** For each problem with a value, its key as the file spells it. */
  readonly badKeys: ReadonlyMap<Problem, string>;
}

/** Set by Vis on a body that was given with merge markers in it, which are then only text. */
export const QUOTES_CONFLICT = 'quotes_conflict';

/** The keys that every type has. */
export const COMMON: Shapes = {
  title: { kind: 'text' },
  abstract: { kind: 'text' },
  refs: { kind: 'refs' },
  created: { kind: 'time' },
  updated: { kind: 'time' },
  deleted: { kind: 'time' },
  completed: { kind: 'time' },
  outcome: { kind: 'text' },
};

/** The file's place decides these, whatever its header says. */
const IGNORED = ['n', 'type', QUOTES_CONFLICT];

/** Reads a resource. Throws `BrokenFile` where it cannot; a bad value is only a problem. */
export function decode(text: string, place: FileLocation, shapes: Shapes): Decoded {
  const conflict = conflictStart(text);
  const pieces = splitFile(text);
  if (conflict !== undefined && !isQuoted(conflict, pieces, text)) {
    throw new BrokenFile('it holds unresolved merge markers', lineAt(text, conflict));
  }
  const modified = isoTime(Math.floor(place.modified));
  const problems: Problem[] = [];
  const badKeys = new Map<Problem, string>();
  const common: Record<string, Value> = {};
  const data = new Map(Object.entries(shapes).map(([name, shape]) => [name, unsetValue(shape)]));

  const report = ({ offset }: HeaderEntry, cause: string): Problem => {
    const line = lineAt(text, pieces.opening.length + offset);
    const problem = { path: place.path, line, cause, broken: false };
    problems.push(problem);
    return problem;
  };
  const read = (name: string, shape: FieldShape, entry: HeaderEntry): Value => {
    const ends = name === 'completed' || name === 'deleted';
    if (ends && /^(true|yes|false|no)$/i.test(String(entry.typed))) {
      return /^[ty]/i.test(String(entry.typed)) ? modified : null;
    }
    if (shape.reason && entry.plain && /^(false|no)$/i.test(String(entry.typed))) return null;
    if (entry.value === null && name !== 'title') return null;
    try {
      return parseField(name, shape, entry.typed);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      badKeys.set(report(entry, `${name}: ${error.message}`), entry.key);
      // An unreadable date still says that the resource has ended.
      return ends ? modified : null;
    }
  };

  const seen: string[] = [];
  for (const entry of entriesOf(pieces)) {
    const name = entry.key.toLowerCase();
    const shared = Object.hasOwn(COMMON, name) ? COMMON[name] : undefined;
    const own = Object.hasOwn(shapes, name) ? shapes[name] : undefined;
    if (seen.includes(name)) report(entry, `${name} is given twice, and only the first counts`);
    else if (shared) common[name] = read(name, shared, entry);
    else if (own) data.set(name, read(name, own, entry) ?? unsetValue(own));
    else if (!IGNORED.includes(name)) data.set(entry.key, entry.value);
    if (shared ?? own) seen.push(name);
  }

  const body = pieces.body.replaceAll('\r\n', '\n').replace(/\n$/, '');
  const given = common as Partial<Summary>;
  const summary: Summary = {
    type: place.type,
    n: numberOf(place.stem),
    ref: `${place.type}/${place.stem}`,
    title: given.title ?? firstHeading(body) ?? place.stem,
    abstract: given.abstract ?? null,
    refs: given.refs ?? [],
    data: Object.fromEntries(data),
    created: given.created ?? null,
    updated: given.updated ?? modified,
    deleted: given.deleted ?? null,
    completed: given.completed ?? null,
    outcome: given.outcome ?? null,
    path: place.path,
  };
  return { summary, body, problems, badKeys };
}

/** Decodes what is about to be written, so that Vis never writes a file that it would refuse. */
export function readBack(
  text: string,
  place: Omit<FileLocation, 'modified'> & Partial<FileLocation>,
  shapes: Shapes,
): Decoded {
  if (Buffer.byteLength(text) > MAX_FILE_BYTES) throw new BrokenFile('it is over 5 MB');
  return decode(text, { modified: Date.now(), ...place }, shapes);
}

export function resourceOf({ summary, body }: Decoded): Resource {
  return { ...summary, body, ...viewsOf(body) };
}

function isQuoted(conflict: number, { header, body }: FileParts, text: string): boolean {
  return conflict >= text.length - body.length && (header ?? '').includes(QUOTES_CONFLICT);
}

/** The keys of a file's header. A `BrokenFile` from here counts its line in the file. */
export function entriesOf({ opening, header }: FileParts): HeaderEntry[] {
  try {
    // A copy, as V8 keeps a whole file in memory for as long as any slice of it lives.
    const source = Buffer.from(header ?? '').toString();
    return readPlainHeader(source) ?? readHeader(source);
  } catch (error) {
    if (!(error instanceof BrokenFile)) throw error;
    throw new BrokenFile(error.message, error.line + lineAt(opening, opening.length) - 1);
  }
}
