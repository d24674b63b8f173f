import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { listField, textField, type Summary } from '../../record/resource';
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

/** What git shows to have changed in `cwd` since the work began, whichever tool did it. */
export function changesSince(cwd: string, work: Summary): { files: string[]; commits: string[] } {
  const base = /^[\da-f]{40,64}$/.exec(textField(work, 'base') ?? '')?.[0];
  const touched = [
    ...(base
      ? gitLines(cwd, ['diff', '-z', '--name-only', '--relative', '--no-renames', base])
      : []),
    ...gitLines(cwd, [
      'ls-files',
      '-z',
      '--others',
      '--exclude-standard',
      ...(base ? [] : ['--cached']),
    ]),
  ];
  const began = Date.parse(work.created ?? '');
  const fresh = touched.filter(
    (file) => (ifExists(() => lstatSync(join(cwd, file)).ctimeMs) ?? began) >= began,
  );
  const commits = gitLines(cwd, [
    'log',
    '-z',
    '--format=%H',
    `-${MAX_COMMITS}`,
    base ? `${base}..HEAD` : 'HEAD',
  ]);
  return { files: withFiles(work, fresh), commits: commits.reverse() };
}
