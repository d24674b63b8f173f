import { spawnSync } from 'node:child_process';

/** The NUL-separated answers of a git command that only looks. None where git cannot say. */
export function gitLines(cwd: string, args: readonly string[]): string[] {
  const options = {
    cwd,
    encoding: 'utf8',
    maxBuffer: 64 * 1024 * 1024,
    windowsHide: true,
  } as const;
  const { status, stdout } = spawnSync('git', ['--no-optional-locks', ...args], options);
  return status === 0 ? stdout.split('\0').filter(Boolean) : [];
}
