import { execFile, spawnSync } from 'node:child_process';
import { systemProgram } from './programs';

const OPTIONS = { encoding: 'utf8', maxBuffer: 64 * 1024 * 1024, windowsHide: true } as const;

/** The NUL-separated answers of a git command that only looks. None where git cannot say. */
export function gitLines(cwd: string, args: readonly string[]): string[] {
  const { status, stdout } = spawnSync(systemProgram('git'), ['--no-optional-locks', ...args], {
    cwd,
    ...OPTIONS,
  });
  return status === 0 ? stdout.split('\0').filter(Boolean) : [];
}

/** The same, without blocking the thread. */
export function gitLinesLater(cwd: string, args: readonly string[]): Promise<string[]> {
  return new Promise((resolve) =>
    execFile(
      systemProgram('git'),
      ['--no-optional-locks', ...args],
      { cwd, ...OPTIONS },
      (error, stdout) => resolve(error ? [] : stdout.split('\0').filter(Boolean)),
    ),
  );
}
