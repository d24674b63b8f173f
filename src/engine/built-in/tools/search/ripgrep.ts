import { execFile } from 'node:child_process';
import { dirname, join } from 'node:path';
import type { ConfigVariables } from '../../../config/variables';
import { findProgram } from '../../../system/programs';
import { isIgnoredFolder, isInRepository } from './walk';

const MAX_LIST_BYTES = 64 * 2 ** 20;

/**
 * The files below `folder` that may hold `pattern`, and the folders on the way to them. `undefined`
 * where ripgrep cannot tell: it is not installed, lacks look-around, or met a file that it may not read.
 */
export async function likelyPaths(
  folder: string,
  pattern: RegExp,
  env: ConfigVariables,
  signal: AbortSignal,
): Promise<Set<string> | undefined> {
  const program = findProgram('rg', env);
  if (!program) return undefined;
  // To ripgrep `\<` and `\>` are the edges of a word, and `\/` is a mistake.
  const source = pattern.source.replace(/\\(.)/g, (whole, next: string) =>
    '<>/'.includes(next) ? next : whole,
  );
  const args = [
    '--no-config',
    '--files-with-matches',
    '--null',
    '--hidden',
    '--glob=!.git',
    '--no-ignore-dot',
    '--no-ignore-global',
    ...(isInRepository(folder) ? [] : ['--no-require-git']),
    ...(isIgnoredFolder(folder) ? ['--no-ignore-parent'] : []),
    ...(pattern.ignoreCase ? ['--ignore-case'] : []),
    `--regexp=${source}`,
    // Its lines end only at a line feed.
    ...(/[$^]/.test(source) ? ['--regexp=\\r'] : []),
    '.',
  ];
  const listed = await new Promise<string | undefined>((resolve) => {
    const options = { cwd: folder, env: {}, signal, maxBuffer: MAX_LIST_BYTES };
    execFile(program, args, options, (error, output) =>
      resolve(!error || error.code === 1 ? output : undefined),
    );
  });
  signal.throwIfAborted();
  if (listed === undefined) return undefined;
  const paths = new Set([folder]);
  for (const name of listed.split('\0'))
    for (let path = join(folder, name); !paths.has(path); path = dirname(path)) paths.add(path);
  return paths;
}
