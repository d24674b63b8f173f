import { writeText } from '../system/files';
import { resultOf } from '../system/process-result';
import { unbound } from '../system/programs';
import { spawnTethered } from '../system/tether';
import type { CheckOptions, CheckResult, ForkSettings } from './fork';

const TIME_LIMIT_S = 30 * 60;
const KEPT_CHARACTERS = 6000;

/** Runs one of the user's own shell commands, and ends whatever it leaves running. */
export async function runCommand(
  command: string,
  cwd: string,
  { secrets = [] }: Pick<ForkSettings, 'secrets'>,
  { signal = new AbortController().signal, log }: CheckOptions = {},
  seconds = TIME_LIMIT_S,
): Promise<CheckResult> {
  signal.throwIfAborted();
  const inherited = Object.entries(unbound(process.env)).filter(
    ([name]) => !secrets.includes(name),
  );
  const env = { CI: '1', ...Object.fromEntries(inherited) };
  const child = spawnTethered(command, [], {
    cwd,
    env,
    shell: true,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const { code, output } = await resultOf(child, seconds, signal);
  if (log) writeText(log, output);
  const end = code === null ? '' : `\n(exit ${code})`;
  return { passed: code === 0, output: (output.trim().slice(-KEPT_CHARACTERS) + end).trim() };
}
