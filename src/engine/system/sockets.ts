import { randomBytes } from 'node:crypto';
import { lstatSync, mkdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Refusal } from './errors';

/** A socket's whole path must fit in about 100 bytes, so it cannot lie in the workspace. */
const MAX_FOLDER_BYTES = 64;

/** A new address that only this user can connect to. */
export function newAddress(platform = process.platform): string {
  const name = randomBytes(8).toString('hex');
  if (platform === 'win32') return `\\\\.\\pipe\\vis-${name}`;
  const base = Buffer.byteLength(tmpdir()) <= MAX_FOLDER_BYTES ? tmpdir() : '/tmp';
  const user = process.getuid?.();
  const folder = join(base, `vis-${user}`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const stats = lstatSync(folder);
  if (!stats.isDirectory() || stats.uid !== user || (stats.mode & 0o077) !== 0) {
    throw new Refusal(
      `${folder} must be a folder that only you can open. Remove it, and try again.`,
    );
  }
  return join(folder, `${name}.sock`);
}
