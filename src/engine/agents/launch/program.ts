import { Refusal } from '../../system/errors';
import { findProgram, systemProgram } from '../../system/programs';
import type { AgentSpec, SeatLaunch } from '../agent';
import { ACP } from '../registry';
import type { ShellVariables } from './shell-environment';

/** Returns how to spawn `file`. A batch file, which npm installs on Windows, needs `cmd.exe`. */
export function invocationOf(
  file: string,
  args: readonly string[],
): { file: string; args: readonly string[] | string } {
  if (!/\.(?:cmd|bat)$/i.test(file)) return { file, args };
  const escaped = (text: string): string => text.replace(/[()%!^"<>&|;, ]/g, '^$&');
  const quoted = (arg: string): string =>
    `"${arg.replace(/(\\*)("|$)/g, '$1$1$2').replaceAll('"', '\\"')}"`;
  // The line is read twice: by `cmd.exe`, and again where the batch file passes it on.
  const line = [escaped(file), ...args.map((arg) => escaped(escaped(quoted(arg))))].join(' ');
  return { file: systemProgram('cmd'), args: `/d /s /c "${line}"` };
}

/** Returns the path of an agent's executable. Throws if it is not installed. */
export function programOf({ name, kind, command }: AgentSpec, variables: ShellVariables): string {
  const program = findProgram(command, variables);
  if (program !== undefined) return program;
  const key = `agents.${name}.${kind === ACP ? 'acp' : 'command'}`;
  const reason = `"${command}" was not found. Install it, or give its full path as ${key} in ~/.vis/config.yml.`;
  const setting = {
    hint: 'The editor also has a setting',
    command: `vis.${kind}.command`,
    isSetting: true,
  };
  throw name === kind && kind !== ACP ? new Refusal(reason, setting) : new Refusal(reason);
}

export function seatVariables({
  seat,
  folder,
  root,
  env,
  forkVariables,
}: SeatLaunch): ShellVariables {
  return {
    ...forkVariables,
    VIS_SEAT: seat,
    VIS_SEAT_FOLDER: folder,
    VIS_ROOT: root,
    VIS_ENV: env,
  };
}
