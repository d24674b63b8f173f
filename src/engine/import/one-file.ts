import { isUtf8 } from 'node:buffer';
import { createReadStream, existsSync, statSync } from 'node:fs';
import { basename, join, relative, sep } from 'node:path';
import { ifExists, Refusal } from '../system/errors';
import { isInside } from '../system/paths';
import { readAtMost } from '../system/streams';
import { type FileFormat, type Format, USUAL_FILES } from './formats';
import { ImportSource } from './source';

const MAX_BYTES = 100 * 1024 * 1024;

/** The origin of standard input. */
export const PIPED = 'input';

/** The one file that an import reads. */
export interface OneFile {
  readonly source: ImportSource;
  /** What the report calls it. */
  readonly name: string;
  /** Tells it from another project's file of that name, in the same way in every clone. */
  readonly origin: string;
  readonly text: string;
  readonly env: string;
}

/** `given` is the file, a folder that holds it in a usual place, or `-` for standard input. */
export async function openFile(
  format: FileFormat,
  given: string,
  root: string,
  env: string,
): Promise<OneFile> {
  const path = await fileIn(format, given);
  const name = path === '-' ? 'standard input' : basename(path);
  const text = await textOf(path);
  const meant = formatOfText(text);
  if (meant && meant !== format)
    throw new Refusal(`${name} is not in the format "${format}".${advice(meant, given)}`);
  const origin = (
    isInside(root, path) ? relative(root, path).split(sep) : path.split(sep).slice(-2)
  ).join('/');
  return { source: new ImportSource(path), name, origin: path === '-' ? PIPED : origin, text, env };
}

/** The file that `given` means, which exists, or `-`. */
export async function fileIn(format: FileFormat, given: string): Promise<string> {
  if (given !== '-' && !existsSync(given)) throw new Refusal(`There is no file ${given}.`);
  if (!isFolder(given)) return given;
  const path = USUAL_FILES[format].map((each) => join(given, each)).find(existsSync);
  if (path) return path;
  throw new Refusal(
    `${given} holds no ${USUAL_FILES[format][0]}. Name the file.${await rightImporter(given, format)}`,
  );
}

/** A sentence that names the importer for a path which `tried` could not read, if there is one. */
export async function rightImporter(path: string, tried: Format): Promise<string> {
  const isFile = ifExists(() => statSync(path))?.isFile();
  const meant = isFile ? formatOfText(await textOf(path)) : formatOfFolder(path, tried);
  return meant && meant !== tried ? advice(meant, path) : '';
}

export function isFolder(path: string): boolean {
  return ifExists(() => statSync(path))?.isDirectory() ?? false;
}

function advice(format: Format, path: string): string {
  const isOfFolder = (format === 'backlog' || format === 'journal') && !isFolder(path);
  return ` Use: vis import ${format} ${isOfFolder ? 'FOLDER' : /^[\w./\\:-]+$/.test(path) ? path : JSON.stringify(path)}`;
}

function formatOfFolder(folder: string, tried: Format): Format | undefined {
  const signs = {
    backlog: ['backlog/tasks', 'backlog/config.yml', 'backlog.config.yml', 'config.yml'],
    journal: ['environments'],
    ...USUAL_FILES,
  };
  const found = Object.entries(signs).find(
    ([format, files]) => format !== tried && files.some((each) => existsSync(join(folder, each))),
  );
  return found?.[0] as Format | undefined;
}

/** By the first words alone, so that a damaged file still goes to its own reader. */
function formatOfText(text: string): Format | undefined {
  const start = text.slice(0, 20_000).trimStart();
  if (/^(\[\s*)?\{\s*"/.test(start)) {
    const key = /"(tasks|number|issue_type|created_at)"\s*:/.exec(start)?.[1];
    if (key === 'tasks') return 'taskmaster';
    return /"number"\s*:/.test(start) && !start.includes('"issue_type"')
      ? 'github'
      : (key && 'beads') || undefined;
  }
  if (/^\d+\t(OPEN|CLOSED)\t/.test(start)) return 'github';
  if (/^---\s*\{\s*"/.test(start)) return 'journal';
  if (/^---\s*\nid: ['"]?[a-z]+-\d/i.test(start)) return 'backlog';
  return /^\s*(?:[-*+] |#+ )/m.test(start) ? 'tasks' : undefined;
}

async function textOf(path: string): Promise<string> {
  if (path === '-' && process.stdin.isTTY) throw new Refusal('Name a file, or pipe one in.');
  const bytes = await readAtMost(path === '-' ? process.stdin : createReadStream(path), MAX_BYTES);
  if (!bytes) throw new Refusal(`${path} is over 100 MB. Import it in parts.`);
  if (!isUtf8(bytes) || bytes.includes(0))
    throw new Refusal(`${path} is not UTF-8. Save it as UTF-8.`);
  return new TextDecoder().decode(bytes);
}
