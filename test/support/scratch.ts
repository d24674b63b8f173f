import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';

export const project = resolve(__dirname, '../..');
export const installation = { dist: join(project, 'dist'), node: process.execPath };

/** A new folder, and the function that removes it. In a test, prefer `scratch` in fixtures.ts. */
export function makeScratch() {
  const path = realpathSync(mkdtempSync(join(tmpdir(), 'vis-')));
  return { path, remove: () => removeFolder(path) };
}

/** A hook may outlive its agent and add a file, which the retries of `rmSync` do not look for. */
function removeFolder(path: string, attempts = 10) {
  try {
    rmSync(path, { recursive: true, force: true, maxRetries: 2 });
  } catch (error) {
    if (attempts === 1) throw error;
    removeFolder(path, attempts - 1);
  }
}

export function writeFiles(folder: string, files: Record<string, string | Buffer>) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
}

/** Runs real git with a made-up identity and none of the machine's configuration. */
export function git(cwd: string, ...args: string[]) {
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
  return execFileSync('git', [...identity, '-c', 'init.defaultBranch=main', ...args], {
    cwd,
    env: { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1' },
    encoding: 'utf8',
    stdio: 'pipe',
  }).trimEnd();
}
