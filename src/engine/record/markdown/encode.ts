import { conflictStart, sectionsStart } from './body';
import { entriesOf, QUOTES_CONFLICT } from './decode';
import { joinFile, splitFile, type FileParts } from './front-matter';
import { headerLine, setKey } from './header';
import { rankOfKey } from './key-order';
import type { Value } from '../resource';
import { now } from '../times';

/** A change to one resource. What it does not name stays byte for byte. */
export interface ResourceEdit {
  /** Header keys to set. `null` and `[]` remove one. */
  readonly set?: Readonly<Record<string, Value>>;
  /** Replaces the whole body. */
  readonly body?: string;
  /** Replaces what stands before the sections, and those too if it brings its own. */
  readonly brief?: string;
  /** A line for the end of the body. */
  readonly append?: string;
}

export function newFile({ set = {}, body = '' }: ResourceEdit): string {
  const lines = Object.entries({ ...set, ...conflictKey(body) })
    .filter(([, value]) => !isUnset(value))
    .sort(([a], [b]) => rankOfKey(a) - rankOfKey(b))
    .map(([key, value]) => `${headerLine(key, value)}\n`);
  return `---\n${lines.join('')}---\n${ended(body)}`;
}

export function editedFile(text: string, edit: ResourceEdit): string {
  const eol = /\r?\n/.exec(text)?.[0] ?? '\n';
  const pieces = withHeader(splitFile(text), eol);
  const body = editedBody(pieces.body, edit, eol);
  // Vis adds no `updated` key, since every merge would conflict on it, but keeps a given one true.
  const isGiven = entriesOf(pieces).some(({ key }) => key.toLowerCase() === 'updated');
  const updated: ResourceEdit['set'] = isGiven ? { updated: now() } : {};
  const keys = Object.entries({ ...updated, ...edit.set, ...conflictKey(body) });
  const header = keys.reduce(
    (source, [key, value]) => setKey(source, key, isUnset(value) ? null : value, eol),
    pieces.header ?? '',
  );
  const closing = body && pieces.closing.endsWith('-') ? pieces.closing + eol : pieces.closing;
  return joinFile({ opening: pieces.opening, header, closing, body });
}

function withHeader(pieces: FileParts, eol: string): FileParts {
  if (pieces.header !== null) return pieces;
  return { ...pieces, opening: `${pieces.opening}---${eol}`, header: '', closing: `---${eol}` };
}

function editedBody(old: string, { body, brief, append }: ResourceEdit, eol: string): string {
  const saved = (text: string): string => (eol === '\n' ? text : text.replace(/\r?\n/g, eol));
  if (body !== undefined) return saved(ended(body));
  if (append !== undefined) return ended(old, eol) + saved(ended(append));
  if (brief === undefined) return old;
  const kept = sectionsStart(brief) < brief.length ? '' : old.slice(sectionsStart(old));
  return saved(ended(brief)) + (kept && eol + kept);
}

function conflictKey(body: string): Record<string, Value> {
  return conflictStart(body) === undefined ? {} : { [QUOTES_CONFLICT]: true };
}

function ended(text: string, eol = '\n'): string {
  return text === '' || text.endsWith('\n') ? text : text + eol;
}

function isUnset(value: Value): boolean {
  return value === null || (Array.isArray(value) && value.length === 0);
}
