import { readFileSync, realpathSync, statSync } from 'node:fs';
import { extname } from 'node:path';
import { InvalidArgumentError } from 'commander';
import type { PromptImage } from '../../agents/chat/chat-view';
import { IMAGE_TYPES, MAX_IMAGE_BYTES } from '../../agents/chat/check-prompt';
import { ifExists, messageOf } from '../../system/errors';

export function positiveInteger(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError('Give a whole number above 0.');
  return Number(text);
}

/** An empty one, as from a script's unset variable, would join unrelated runs in one session. */
export function nonEmpty(text: string): string {
  if (text.trim() === '') throw new InvalidArgumentError('It cannot be empty.');
  return text;
}

export function repeated<T>(read: (text: string) => T): (text: string, earlier?: T[]) => T[] {
  return (text, earlier = []) => [...earlier, read(text)];
}

/** Parses inline JSON, or the JSON file of that name. */
export function json(text: string): unknown {
  const source = /^\s*[{[]/.test(text) ? text : new TextDecoder().decode(readFile(text));
  try {
    return JSON.parse(source);
  } catch (error) {
    throw new InvalidArgumentError(`It is not JSON in UTF-8: ${messageOf(error)}`);
  }
}

export function jsonObject(text: string): Record<string, unknown> {
  const value = json(text);
  if (value?.constructor !== Object) throw new InvalidArgumentError('It is not a JSON object.');
  return value as Record<string, unknown>;
}

export function header(text: string): [string, string] {
  const [, name, value] = /^([\w-]+):\s*([ -~]+)$/.exec(text.trim()) ?? [];
  if (!name || !value) throw new InvalidArgumentError('Write it as "Name: value", in ASCII.');
  return [name.toLowerCase(), value];
}

/** The real path of a folder that exists. */
export function folder(path: string): string {
  if (ifExists(() => statSync(path))?.isDirectory()) return realpathSync.native(path);
  throw new InvalidArgumentError('There is no such folder.');
}

export function image(path: string): PromptImage {
  const mediaType = IMAGE_TYPES[extname(path).slice(1).toLowerCase()];
  if (!mediaType) throw new InvalidArgumentError('Give a PNG, a JPEG, a GIF or a WebP.');
  return { mediaType, data: readFile(path).toString('base64') };
}

function readFile(path: string): Buffer {
  try {
    const stats = statSync(path);
    if (stats.isCharacterDevice()) throw new Error('It is not a file.');
    if (stats.size <= MAX_IMAGE_BYTES) return readFileSync(path);
  } catch (error) {
    throw new InvalidArgumentError(messageOf(error));
  }
  throw new InvalidArgumentError(`The file is over ${MAX_IMAGE_BYTES / 1e6} MB.`);
}
