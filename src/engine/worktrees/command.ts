import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { stripVTControlCharacters } from 'node:util';
import { unless } from '../system/errors';
import { unboundVariables } from './git';

const TIME_LIMIT_MS = 30 * 60_000;
const KEPT_CHARACTERS = 6000;

/**
 * Runs `$1` beside a watcher that kills the whole process group when the pipe from Vis closes, so
 * that not even `kill -9` of Vis leaves a test run behind.
 */
const TETHER = 'exec 3<&0 2>&1; (read _ <&3; kill -9 0) & exec /bin/sh -c "$1" </dev/null 3<&-';

export interface CommandResult {
  readonly passed: boolean;
  /** The end of what it printed, and how it ended. */
  readonly output: string;
}

/** Runs one of the user's own shell commands, and ends whatever it leaves running. */
export async function runCommand(
  command: string,
  cwd: string,
  signal?: AbortSignal,
  limitMs = TIME_LIMIT_MS,
): Promise<CommandResult> {
  signal?.throwIfAborted();
  const { ELECTRON_RUN_AS_NODE, ...variables } = unboundVariables();
  const options = { cwd, env: { CI: '1', ...variables }, windowsHide: true };
  const child =
    process.platform === 'win32'
      ? spawn(command, { ...options, shell: true, stdio: ['ignore', 'pipe', 'pipe'] })
      : spawn('/bin/sh', ['-c', TETHER, 'vis', command], { ...options, detached: true });
  let printed = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (text: string) => {
      printed = (printed + text).slice(-KEPT_CHARACTERS);
    });
  }
  const timeout = AbortSignal.timeout(limitMs);
  const stop = (): void => endTree(child);
  for (const each of [timeout, signal]) each?.addEventListener('abort', stop);
  // A process that left the group may hold the pipes for ever.
  child.on('exit', () => setTimeout(() => child.stdio.forEach((s) => s?.destroy()), 1000).unref());
  try {
    const [code, killedBy] = (await once(child, 'close')) as [number | null, string | null];
    signal?.throwIfAborted();
    const end = timeout.aborted ? `stopped after ${limitMs / 1000} s` : `exit ${code ?? killedBy}`;
    const output = `${stripVTControlCharacters(printed).trim()}\n(${end})`.trimStart();
    return { passed: code === 0, output };
  } finally {
    for (const each of [timeout, signal]) each?.removeEventListener('abort', stop);
  }
}

function endTree({ pid }: ChildProcess): void {
  if (pid === undefined) return;
  if (process.platform !== 'win32') unless(['ESRCH', 'EPERM'], () => process.kill(-pid, 'SIGKILL'));
  else execFile('taskkill', ['/pid', String(pid), '/t', '/f'], { windowsHide: true });
}
