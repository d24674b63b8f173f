import { accessSync, constants, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, isAbsolute, join } from 'node:path';
import { unless } from '../../system/errors';
import type { Variables } from './shell-environment';

/** Windows spells it `Path`. */
export function pathName(env: Variables): string {
  return Object.keys(env).find((name) => name.toUpperCase() === 'PATH') ?? 'PATH';
}

/** The file that a shell would run for `command`. The workspace itself is never searched. */
export function findProgram(command: string, env: Variables): string | undefined {
  const named = command.replace(/^~(?=[\\/])/, env.HOME ?? homedir());
  const folders = (env[pathName(env)] ?? '').split(delimiter).filter(isAbsolute);
  const endings = process.platform === 'win32' ? ['.exe', '.cmd', '.bat', ''] : [''];
  return (isAbsolute(named) ? [named] : folders.map((folder) => join(folder, named)))
    .flatMap((path) => endings.map((ending) => path + ending))
    .find(isProgram);
}

/** How to start `file`. A batch file, as npm installs on Windows, runs only through `cmd.exe`. */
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
  return { file: 'cmd.exe', args: `/d /s /c "${line}"` };
}

function isProgram(path: string): boolean {
  return !!unless(['ENOENT', 'ENOTDIR', 'EACCES', 'ELOOP', 'ENAMETOOLONG'], () => {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  });
}
