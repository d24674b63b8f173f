import type { Dirent, Stats } from 'node:fs';
import { chmod, readFile, readlink, rm, stat, symlink, writeFile } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { isInside } from '../../system/paths';
import { entriesOf, statOf } from '../worktrees/disk';

/** Files in which installers record the project's path: launchers, and editable installs. */
const LAUNCHERS = new Set(['bin', '.bin', 'Scripts']);
const EDITABLE = /\.(pth|egg-link)$|^(__editable__|_editable_).*\.py$|_editable(_loader)?\.py$/;
/** If the paths in these files are wrong, pnpm reinstalls everything before it runs a script. */
const PNPM_STATE = /^\.(pnpm-workspace-state.*\.json|modules\.yaml)$/;
const MAX_TEXT_BYTES = 256 * 1024;

/** The links and files at or below `path` that may contain the project's path. */
export async function pointersIn(path: string, kind: Stats | Dirent): Promise<string[]> {
  if (!kind.isDirectory()) return mayPoint(dirname(path), basename(path), kind) ? [path] : [];
  const found: string[] = [];
  const folders = [path];
  for (const folder of folders) {
    for (const entry of await entriesOf(folder)) {
      if (entry.isDirectory()) folders.push(join(folder, entry.name));
      else if (mayPoint(folder, entry.name, entry)) found.push(join(folder, entry.name));
    }
  }
  return found;
}

function mayPoint(folder: string, name: string, kind: Stats | Dirent): boolean {
  if (kind.isSymbolicLink()) return true;
  return (
    kind.isFile() &&
    (EDITABLE.test(name) || PNPM_STATE.test(name) || LAUNCHERS.has(basename(folder)))
  );
}

/** Makes the copy of `source` in the tree `to` lead to that tree's files, and not to `from`'s. */
export async function repoint(source: string, from: string, to: string): Promise<void> {
  const copy = join(to, relative(from, source));
  const stats = await statOf(copy);
  if (stats?.isSymbolicLink()) return relink(source, copy, from, to);
  if (!stats || stats.size > MAX_TEXT_BYTES) return;
  // As Latin-1, every byte comes back as it was.
  const text = await readFile(copy, 'latin1');
  if (text.includes('\0')) return;
  let changed = text;
  for (const spell of SPELLINGS) {
    const [old = '', now = ''] = [from, to].map((top) =>
      Buffer.from(spell(top)).toString('latin1'),
    );
    const whole = new RegExp(`(?<![\\w.-])${old.replace(/\W/g, '\\$&')}(?![\\w.-]| \\w)`, 'g');
    if (text.includes(old)) changed = text.replace(whole, () => now);
  }
  if (changed === text) return;
  await chmod(copy, stats.mode | 0o200);
  await writeFile(copy, changed, 'latin1');
}

/** A path as it is, and as a string in Python has it on Windows. */
const SPELLINGS = [(path: string) => path, (path: string) => path.replaceAll('\\', '\\\\')];

/** A relative link that leaves the repository would lead nowhere from the fork. */
async function relink(source: string, copy: string, from: string, to: string): Promise<void> {
  const link = await readlink(copy);
  const target = resolve(dirname(source), link);
  const inside = isInside(from, target);
  if (inside !== isAbsolute(link)) return;
  const isFolder = await stat(source).then(
    (stats) => stats.isDirectory(),
    () => false,
  );
  await rm(copy);
  await symlink(
    inside ? join(to, relative(from, target)) : target,
    copy,
    isFolder ? 'junction' : 'file',
  );
}
