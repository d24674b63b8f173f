import { systemProgram } from '../../system/programs';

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
  return { file: systemProgram('cmd'), args: `/d /s /c "${line}"` };
}
