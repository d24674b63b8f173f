import { createWriteStream } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import { finished } from 'node:stream/promises';
import { spawnManaged } from '../../system/managed-process';
import { resultOf } from '../../system/process-result';
import { childEnvironment } from '../../system/programs';
import type { CheckOptions, CheckResult, ForkSettings } from '../fork';
import { FailureSummary } from './failure-summary';

const TIME_LIMIT_S = 30 * 60;
const MAX_LOG_CHARACTERS = 100 * 2 ** 20;

/** A line for the shell, or a program and its arguments. */
export type ShellCommand = string | readonly [program: string, ...args: string[]];

/** Runs one of the user's own commands, and ends whatever it leaves running. */
export async function runCommand(
  command: ShellCommand,
  cwd: string,
  settings: Pick<ForkSettings, 'secrets' | 'env' | 'confine'>,
  options: CheckOptions = {},
): Promise<CheckResult> {
  const { secrets = [], env: given = process.env, confine } = settings;
  const { signal = new AbortController().signal, log, timeoutSeconds = TIME_LIMIT_S } = options;
  signal.throwIfAborted();
  const inherited = Object.entries(childEnvironment(given)).filter(
    ([name]) => !secrets.includes(name),
  );
  const env = { CI: '1', ...Object.fromEntries(inherited) };
  const shell = typeof command === 'string';
  const [program, ...args] = shell ? [command] : command;
  const failures = new FailureSummary();
  return logging(log, async (write) => {
    const child = confine
      ? await confine(command, { cwd, env })
      : spawnManaged(program, args, {
          cwd,
          env,
          shell,
          daemons: true,
          stdio: ['ignore', 'pipe', 'pipe'],
        });
    options.onStart?.();
    const { code, output } = await resultOf(child, timeoutSeconds, signal, (text, stream) => {
      write(text);
      failures.add(text, stream);
    });
    const end = code === null ? '' : `\n(exit ${code})`;
    return {
      passed: code === 0,
      output: (failures.summary(output.trim()) + end).trim(),
      failedIn: code === 0 ? null : 'command',
      exitCode: code,
    };
  });
}

async function logging<T>(
  path: string | undefined,
  work: (write: (text: string) => void) => Promise<T>,
): Promise<T> {
  if (path === undefined) return work(() => undefined);
  await mkdir(dirname(path), { recursive: true });
  const file = createWriteStream(path, { mode: 0o600 });
  const written = finished(file);
  // It is awaited once the command has ended.
  written.catch(() => undefined);
  let room = MAX_LOG_CHARACTERS;
  try {
    return await work((text) => {
      if (room > 0) file.write((room -= text.length) > 0 ? text : '\n[The rest is left out.]\n');
    });
  } finally {
    file.end();
    await written;
  }
}
