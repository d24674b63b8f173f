import { isUtf8 } from 'node:buffer';
import { readFileSync, statSync } from 'node:fs';
import { ifExists, Refusal } from '../../system/errors';

export const MAX_FILE_BYTES = 32 * 2 ** 20;

const BOM = '\uFEFF';

export interface TextLine {
  readonly text: string;
  /** Empty on a last line that has none. */
  readonly end: string;
}

/** A text file, in pieces that join back into exactly its bytes. */
export interface TextFile {
  readonly bom: string;
  readonly lines: readonly TextLine[];
  /** Its commonest line end, which new lines get. */
  readonly end: string;
}

/** `null` where there is no file. `name` is for messages. */
export function readBytes(real: string, name: string): Buffer | null {
  const stats = ifExists(() => statSync(real));
  if (!stats) return null;
  if (stats.isDirectory()) throw new Refusal(`${name} is a folder. Use ls().`);
  if (!stats.isFile()) throw new Refusal(`${name} is not a regular file.`);
  if (stats.size > MAX_FILE_BYTES) {
    throw new Refusal(`${name} is over the limit of ${MAX_FILE_BYTES / 2 ** 20} MB. Use shell().`);
  }
  return readFileSync(real);
}

export function isText(bytes: Buffer): boolean {
  return !bytes.includes(0) && isUtf8(bytes);
}

export function parseText(bytes: Buffer | null, name: string): TextFile {
  if (!bytes) throw new Refusal(`${name} does not exist.`);
  if (!isText(bytes)) {
    throw new Refusal(
      `${name} is not UTF-8 text: it is binary, or in an encoding such as UTF-16 or Latin-1. ` +
        'Use open(path, encoding=…) or open(path, "rb").',
    );
  }
  const text = bytes.toString();
  const bom = text.startsWith(BOM) ? BOM : '';
  const lines = splitLines(text.slice(bom.length));
  const count = (end: string): number =>
    lines.reduce((sum, line) => sum + Number(line.end === end), 0);
  const end = ['\r\n', '\r'].reduce(
    (best, each) => (count(each) > count(best) ? each : best),
    '\n',
  );
  return { bom, lines, end };
}

export function splitLines(text: string): TextLine[] {
  const parts = text.split(/(\r\n|\n|\r)/);
  const lines: TextLine[] = [];
  for (let at = 0; at < parts.length; at += 2) {
    const line = { text: parts[at] ?? '', end: parts[at + 1] ?? '' };
    if (line.text || line.end) lines.push(line);
  }
  return lines;
}

export function bytesOf({ bom, lines }: Pick<TextFile, 'bom' | 'lines'>): Buffer {
  return Buffer.from(bom + lines.map(({ text, end }) => text + end).join(''));
}

/** `text` with the byte-order mark and the line ends of the file that it replaces. */
export function inStyleOf(old: Buffer | null, text: string, name: string): Buffer {
  if (!old) return Buffer.from(text);
  const { bom, end } = parseText(old, name);
  const body = end === '\n' ? text : text.replace(/\r?\n/g, end);
  return Buffer.from(body.startsWith(BOM) ? body : bom + body);
}
