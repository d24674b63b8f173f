import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { childEnvironment } from '../../system/programs';
import type { CheckWorktree } from './check-worktree';

const ENDING_SIGNALS = ['SIGHUP', 'SIGTERM'] as const;

/** Runs a shell line, or a program with its arguments, in this process's terminal. Resolves to its exit code. */
export async function runInTerminal(
  command: string | readonly string[],
  { folder, variables }: Pick<CheckWorktree, 'folder' | 'variables'>,
): Promise<number> {
  const [program = '', ...args] = [command].flat();
  const child = spawn(program, args, {
    cwd: folder,
    env: childEnvironment(await variables()),
    shell: typeof command === 'string',
    stdio: 'inherit',
  });
  // The terminal sends Ctrl+C to the child too. This process must live on, to remove the copy.
  const ignore = (): void => undefined;
  const passOn = (signal: NodeJS.Signals): void => void child.kill(signal);
  process.on('SIGINT', ignore);
  for (const signal of ENDING_SIGNALS) process.on(signal, passOn);
  try {
    const [code] = (await once(child, 'exit')) as [number | null];
    return code ?? 1;
  } finally {
    process.off('SIGINT', ignore);
    for (const signal of ENDING_SIGNALS) process.off(signal, passOn);
  }
}
