import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { basename } from 'node:path';
import type { Log } from '../../system/log';
import { shQuoted } from '../../system/text';

export type ShellVariables = Readonly<Record<string, string>>;

const TIMEOUT_MS = 10_000;
const MARK = '__vis_environment__';
/** Variables of the editor and of the probing shell, which agents must not inherit. */
const NOT_INHERITED = /^(?:ELECTRON_|VSCODE_(?!GIT_|IPC_HOOK_CLI))|^(?:SHLVL|PWD|OLDPWD|_)$/;

interface Shell {
  /** `null` where there is no start-up file to run, as on Windows. */
  readonly shell: string | null;
  readonly node: string;
  readonly cwd: string;
  readonly base: NodeJS.ProcessEnv;
}

/** The variables that the user has in a terminal of their own, once their start-up files have run. */
export async function shellEnvironment(shell: Shell, log: Log): Promise<ShellVariables> {
  const printed = shell.shell === null ? null : await readFromShell(shell.shell, shell);
  if (printed === undefined) {
    log.error(`${shell.shell} did not give its environment, so the editor's own is used.`);
  }
  const all = printed ? (JSON.parse(printed) as NodeJS.ProcessEnv) : shell.base;
  const kept = Object.entries(all).filter(([name, value]) => value && !NOT_INHERITED.test(name));
  return Object.fromEntries(kept) as ShellVariables;
}

async function readFromShell(
  shell: string,
  { node, cwd, base }: Shell,
): Promise<string | undefined> {
  const script = `"${MARK}" + JSON.stringify(process.env) + "${MARK}"`;
  const command = `env ELECTRON_RUN_AS_NODE=1 ${shQuoted(node)} -p ${shQuoted(script)}`;
  // The C shells take `-l` only as their one flag.
  const flags = basename(shell).endsWith('csh') ? ['-i', '-c'] : ['-i', '-l', '-c'];
  const child = spawn(shell, [...flags, command], {
    cwd,
    env: base,
    detached: true,
    stdio: ['ignore', 'pipe', 'ignore'],
    timeout: TIMEOUT_MS,
    killSignal: 'SIGKILL',
  });
  let output = '';
  child.stdout.setEncoding('utf8').on('data', (text: string) => (output += text));
  // A daemon that a start-up file began may hold the pipe open for ever.
  child.on('exit', () => setTimeout(() => child.stdout.destroy(), 200));
  await Promise.allSettled([once(child, 'close')]);
  const [, printed, after] = output.split(MARK);
  return after === undefined ? undefined : printed;
}
