// Fetches the GitHub CLI, and a git that is new enough for reftable repositories, for the tests.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { onPath } from './editors.mjs';

const PACKAGES = ['gh=2.102.0', 'git=2.56.0'];
const FOLDER = join(homedir(), '.cache', 'vis', PACKAGES.join('-').replaceAll('=', '-'));
const CREATE = ['create', '-y', '-q', '-p', FOLDER, '-c', 'conda-forge', ...PACKAGES];

/** The folder of both programs. With `fetch`, they are installed if they are missing. */
export function gitTools({ fetch = false } = {}) {
  const bin = join(FOLDER, process.platform === 'win32' ? 'Library/bin' : 'bin');
  const conda = onPath('micromamba', 'mamba', 'conda');
  if (fetch && conda && !existsSync(bin)) spawnSync(conda, CREATE, { stdio: 'inherit' });
  if (existsSync(bin)) return bin;
  throw new Error(`gh is missing. Install it: micromamba ${CREATE.join(' ')}`);
}
