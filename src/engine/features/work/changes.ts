import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { listField, textField, type Summary } from '../../record/resource';
import type { Transaction } from '../../resources/bus';
import { ifExists } from '../../system/errors';
import { gitLines } from '../../system/git';

/** As many as a header has room for. The diff against `base` still shows every file. */
const MAX_FILES = 200;
const MAX_COMMITS = 200;

export function withFiles(work: Summary, files: readonly string[]): string[] {
  const all = new Set([...listField(work, 'files'), ...files]);
  return [...all]
    .filter((file) => !file.startsWith('.vis/') && file.length < 250)
    .slice(0, MAX_FILES);
}

/** The commit that `cwd` is at, if any. */
export function baseIn({ lookups }: Transaction, cwd: string): string | null {
  const find = (): Promise<string[]> => gitLines(cwd, ['log', '-z', '-1', '--format=%H']);
  return lookups.get(`head of ${cwd}`, find)?.[0] ?? null;
}

/** What git shows to have changed in `cwd` since the work began, whichever tool did it. */
export function changesSince(
  { lookups }: Transaction,
  cwd: string,
  work: Summary,
): { files: string[]; commits: string[] } {
  const base = /^[\da-f]{40,64}$/.exec(textField(work, 'base') ?? '')?.[0];
  const [changed = [], others = [], commits = []] =
    lookups.get(`changes since ${base} in ${cwd}`, () => askGit(cwd, base)) ?? [];
  const began = Date.parse(work.created ?? '');
  const fresh = [...changed, ...others].filter(
    (file) => (ifExists(() => lstatSync(join(cwd, file)).ctimeMs) ?? began) >= began,
  );
  return { files: withFiles(work, fresh), commits: [...commits].reverse() };
}

function askGit(cwd: string, base: string | undefined): Promise<string[][]> {
  const untracked = ['ls-files', '-z', '--others', '--exclude-standard'];
  const changed = base
    ? ['diff', '-z', '--name-only', '--relative', '--no-renames', base]
    : ['ls-files', '-z', '--cached'];
  const log = ['log', '-z', '--format=%H', `-${MAX_COMMITS}`, base ? `${base}..HEAD` : 'HEAD'];
  return Promise.all([changed, untracked, log].map((args) => gitLines(cwd, args)));
}
