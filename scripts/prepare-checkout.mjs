// What npm's scripts do first. It uses Node alone, as nothing is installed yet.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';

export const project = resolve(import.meta.dirname, '..');

/** Runs a program in the project, and exits as it does if it fails. */
export function run(program, args, options = {}) {
  const { status, error } = spawnSync(program, args, {
    cwd: project,
    stdio: 'inherit',
    ...options,
  });
  if (error) throw error;
  if (status !== 0) process.exit(status ?? 1);
}

export function npm(...args) {
  // `npm run` names npm's own script, which starts on every system without a shell.
  if (!process.env.npm_execpath) throw new Error('Run this through npm, as in: npm test');
  run(process.execPath, [process.env.npm_execpath, ...args]);
}

/** Installs the packages of one of the project's folders, unless they are there. */
export function install(folder, ...more) {
  if (existsSync(join(project, folder, 'node_modules', '.package-lock.json'))) return;
  const where = ['--prefix', join(project, folder), '--global=false', '--include=dev'];
  npm('ci', ...where, '--no-audit', '--no-fund', ...more);
}

/** A missing part is told in one line, with the command that installs it. */
export async function main(work) {
  try {
    await work();
  } catch (error) {
    console.error(error.message);
    process.exit(1);
  }
}
