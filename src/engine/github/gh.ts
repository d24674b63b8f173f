import { Refusal } from '../system/errors';
import { resultOf } from '../system/process-result';
import { childEnvironment, findProgram, type Variables } from '../system/programs';
import { spawnManaged } from '../system/managed-process';

const COMMAND_S = 120;
/** An exit code, from `gh help exit-codes`. */
const NEEDS_LOGIN = 4;
const MAX_OUTPUT_CHARACTERS = 64 * 2 ** 20;
const ERROR_CHARACTERS = 2000;
const UNATTENDED = {
  GIT_TERMINAL_PROMPT: '0',
  GH_PROMPT_DISABLED: '1',
  GH_NO_UPDATE_NOTIFIER: '1',
  GH_FORCE_TTY: undefined,
  CLICOLOR_FORCE: undefined,
  NO_COLOR: '1',
};

/** Where `gh` runs, and as whom. */
export interface GhAccess {
  readonly cwd: string;
  readonly env?: Variables;
  readonly signal?: AbortSignal;
}

export interface GhResult {
  readonly ok: boolean;
  readonly needsLogin: boolean;
  readonly stdout: string;
  /** The end of what it printed as an error. */
  readonly stderr: string;
}

/** Runs the user's GitHub CLI. Of a very long output, only the start is kept. */
export async function gh(
  { cwd, env: given = process.env, signal = new AbortController().signal }: GhAccess,
  args: readonly string[],
  input = '',
): Promise<GhResult> {
  const env = { ...childEnvironment(given), ...UNATTENDED };
  const program = findProgram('gh', env);
  if (!program) throw new Refusal('The GitHub CLI, gh, is not installed.');
  const started = spawnManaged(program, args, { cwd, env });
  started.child.stdin?.end(input);
  let [stdout, stderr] = ['', ''];
  const { code } = await resultOf(started, COMMAND_S, signal, (text, stream) => {
    if (stream > 0) stderr = (stderr + text).slice(-ERROR_CHARACTERS);
    else if (stdout.length < MAX_OUTPUT_CHARACTERS) stdout += text;
  });
  const late = code === null ? `It did not answer within ${COMMAND_S} seconds.` : '';
  return {
    ok: code === 0,
    needsLogin: code === NEEDS_LOGIN,
    stdout,
    stderr: stderr.trim() || late,
  };
}
