import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { readText } from '../../system/files';
import { childEnvironment, systemProgram } from '../../system/programs';
import type { SeatLaunch } from '../agent';

/**
 * Whether the fork has a version of one of these files that is neither in the user's checkout nor
 * in their last commit. An agent may have written it, and the hooks and servers that such a file
 * names run outside the sandbox.
 */
export function differsInFork({ root, cwd }: SeatLaunch, files: readonly string[]): boolean {
  return files.some((file) => {
    const text = readText(join(cwd, file));
    if (!text || text === readText(join(root, file))) return false;
    const show = ['cat-file', '--filters', `HEAD:./${file}`];
    const options = { cwd: root, env: childEnvironment(process.env), encoding: 'utf8' } as const;
    return text !== spawnSync(systemProgram('git'), show, options).stdout;
  });
}
