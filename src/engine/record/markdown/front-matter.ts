import matter from 'gray-matter';
import { BrokenFile, MAX_HEADER_BYTES } from '../limits';

/** A file cut into pieces that join back into exactly its text. */
export interface FileParts {
  /** A byte-order mark, blank lines, and the opening fence if there is a header. */
  readonly opening: string;
  readonly header: string | null;
  readonly closing: string;
  readonly body: string;
}

/** Only a bare fence opens a header: gray-matter would evaluate one that opens with `---js`. */
const OPENING = /^\uFEFF?\s*?(?<![^\n\uFEFF])---[ \t]*\r?\n/;
const CLOSING = /^---[ \t]*(\r?\n|$)/;
const JSON_ON_ONE_LINE = /^(\uFEFF?--- )(\{.*?\})( ---(?: |\r?\n|$))/;
const UNPARSED = { engines: { yaml: (): object => ({}) } };

export function splitFile(text: string): FileParts {
  if (/^\uFEFF?---\r[^\n]/.test(text))
    throw new BrokenFile('its lines end in CR alone; save it with LF');
  const pieces = fenced(text) ?? onOneLine(text) ?? headerless(text);
  if (Buffer.byteLength(pieces.header ?? '') > MAX_HEADER_BYTES) {
    throw new BrokenFile(`the header is over ${MAX_HEADER_BYTES / 1024} KB`);
  }
  return pieces;
}

export function joinFile({ opening, header, closing, body }: FileParts): string {
  return opening + (header ?? '') + closing + body;
}

function fenced(text: string): FileParts | undefined {
  const opening = OPENING.exec(text)?.[0];
  if (opening === undefined) return undefined;
  const rest = text.slice(opening.length);
  const header = rest.slice(0, matter(`---\n${rest}`, UNPARSED).matter.length);
  const closing = CLOSING.exec(rest.slice(header.length))?.[0];
  if (closing === undefined) throw new BrokenFile('the header has no closing "---" line');
  return { opening, header, closing, body: rest.slice(header.length + closing.length) };
}

function onOneLine(text: string): FileParts | undefined {
  const [whole, opening = '', header = '', closing = ''] = JSON_ON_ONE_LINE.exec(text) ?? [];
  return whole ? { opening, header, closing, body: text.slice(whole.length) } : undefined;
}

/** Read as a text with no header, it would lose all its fields unseen, and a held to-do its hold. */
function hasMalformedOpening(text: string): boolean {
  const start = text.slice(0, MAX_HEADER_BYTES).replace(/^\s*\n/, '');
  const lines = start.split(/\r?\n/);
  const fence = lines.slice(0, 3).findIndex((line) => /^.{0,80}(--|-.-).?[ \t]*$/.test(line));
  const end = lines.findIndex((line, at) => at > fence && CLOSING.test(line));
  const header = lines.slice(fence + 1, end);
  return (
    fence >= 0 &&
    end > fence &&
    !/^\s*(#+ |```|~~~)/.test(start) &&
    /^([a-z][\w-]*:( |$)|\{)/.test(header[0] ?? '') &&
    header.every((line) => /^([\w-]+:( |$)|[\s#{}"-]|$)/.test(line))
  );
}

function headerless(text: string): FileParts {
  if (hasMalformedOpening(text))
    throw new BrokenFile(
      'a header must open with a line that holds "---" alone, and nothing before it',
    );
  const opening = text.startsWith('\uFEFF') ? '\uFEFF' : '';
  return { opening, header: null, closing: '', body: text.slice(opening.length) };
}
